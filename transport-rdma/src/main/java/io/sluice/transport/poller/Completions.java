package io.sluice.transport.poller;

import io.sluice.verbs.Completion;
import io.sluice.verbs.CompletionQueue;
import io.sluice.verbs.Device;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A poller's completion queues. Each queue pair reserves its places before it exists, so no queue
 * can overrun, and gets a range of work request ids, by which alone its completions are routed.
 */
public final class Completions {
  /** The low bits of a work request id, which are its owner's to fill. */
  public static final int OWNER_BITS = 20;

  private static final int INDEX_BITS = 20;
  // Queues are pinned, so a poller's first is small. Each size is one less than a power of two,
  // since mlx5 adds an entry and then rounds up.
  private static final int[] QUEUE_CAPACITIES = {511, 2047, 8191};

  private static final int POLL_LIMIT = 32;
  private static final String QUEUE_FAILED = "The device's completion queue failed. Reconnect.";

  private final Consumer<Completion> router = this::route;
  private SharedQueue[] queues = {};
  private final List<@Nullable Reservation> reservations = new ArrayList<>();
  private final ArrayDeque<Integer> freeIndexes = new ArrayDeque<>();
  private final TurnBudget budget;
  private long generation;

  /** Who had the latest completion of the poll that is under way. */
  private @Nullable Owner inBurst;

  Completions(TurnBudget budget) {
    this.budget = budget;
  }

  /** Takes one queue pair's completions. */
  public interface Owner {
    void onCompletion(Completion completion);

    /** No more of its completions follow at once. */
    void onBurstEnd();

    /** Its device or its completion queue has failed, so no completion will come again. */
    void onDeviceFailed(String why);

    /** A port of its device has gone down, which it may outlast. */
    void onPortDown();
  }

  private static final class SharedQueue {
    final Device device;
    final int capacity;

    /** Made when first needed, which is slow and so perhaps on another thread. */
    volatile @Nullable CompletionQueue queue;

    int users;
    int free;
    // Places of destroyed queue pairs, which stale completions may fill until the queue runs empty.
    int released;
    boolean armed;
    boolean ruined;

    SharedQueue(Device device, int capacity) {
      this.device = device;
      this.capacity = capacity;
      free = capacity;
    }

    synchronized CompletionQueue create() {
      CompletionQueue made = queue != null ? queue : device.createCompletionQueue(capacity);
      queue = made;
      return made;
    }
  }

  /** Places in one completion queue. */
  public final class Reservation {
    private final SharedQueue shared;
    private final int places;
    private final int index;
    private final long tag;
    private final Owner owner;

    private Reservation(SharedQueue shared, int places, int index, Owner owner) {
      this.shared = shared;
      this.places = places;
      this.index = index;
      this.owner = owner;
      tag = (++generation << (INDEX_BITS + OWNER_BITS) | (long) index << OWNER_BITS) >>> OWNER_BITS;
    }

    /** A slow verb. */
    public CompletionQueue queue() {
      return shared.create();
    }

    /** The high bits of every work request id of the owner. */
    public long idBase() {
      return tag << OWNER_BITS;
    }

    /** Call once the queue pair is destroyed. */
    public void release() {
      reservations.set(index, null);
      freeIndexes.add(index);
      shared.released += places;
      shared.users--;
      closeIfUseless(shared);
    }
  }

  public Reservation reserve(Device device, int places, Owner owner) {
    SharedQueue shared = queueWithRoom(device, places);
    shared.free -= places;
    shared.users++;
    if (freeIndexes.isEmpty()) {
      freeIndexes.add(reservations.size());
      reservations.add(null);
    }
    Reservation reservation = new Reservation(shared, places, freeIndexes.remove(), owner);
    reservations.set(reservation.index, reservation);
    return reservation;
  }

  private SharedQueue queueWithRoom(Device device, int places) {
    for (SharedQueue shared : queues) {
      if (shared.device.equals(device) && !shared.ruined && shared.free >= places) {
        return shared;
      }
    }
    int usual = QUEUE_CAPACITIES[Math.min(queues.length, QUEUE_CAPACITIES.length - 1)];
    int capacity = Math.max(places, Math.min(usual, device.capabilities().maxCompletions()));
    SharedQueue added = new SharedQueue(device, capacity);
    queues = Arrays.copyOf(queues, queues.length + 1);
    queues[queues.length - 1] = added;
    return added;
  }

  int poll() {
    int total = 0;
    for (SharedQueue shared : queues) {
      total += poll(shared, Math.min(POLL_LIMIT, budget.stride()));
    }
    return total;
  }

  private int poll(SharedQueue shared, int limit) {
    CompletionQueue queue = shared.queue;
    if (queue == null || shared.ruined) {
      return 0;
    }
    int count = queue.poll(router, limit);
    if (inBurst != null) {
      budget.spend(Math.max(count, 0));
      endBurst(inBurst, null);
    }
    if (count < 0) {
      ruin(shared, QUEUE_FAILED);
      return 1;
    }
    if (count < limit && shared.released > 0) {
      shared.free += shared.released;
      shared.released = 0;
    }
    return count;
  }

  /** Handles every completion that is waiting now. Not to be called from a completion's handler. */
  public void drain() {
    for (SharedQueue shared : queues) {
      int left = shared.capacity;
      while (poll(shared, POLL_LIMIT) == POLL_LIMIT && left > 0) {
        left -= POLL_LIMIT;
      }
    }
  }

  private void route(Completion completion) {
    long tag = completion.id() >>> OWNER_BITS;
    int index = (int) tag & ((1 << INDEX_BITS) - 1);
    Reservation reservation = index < reservations.size() ? reservations.get(index) : null;
    if (reservation != null && reservation.tag == tag) {
      if (!reservation.owner.equals(inBurst)) {
        endBurst(inBurst, reservation.owner);
      }
      reservation.owner.onCompletion(completion);
    }
  }

  private void endBurst(@Nullable Owner last, @Nullable Owner next) {
    inBurst = next;
    if (last != null) {
      last.onBurstEnd();
    }
  }

  private void ruin(SharedQueue shared, String why) {
    if (!shared.ruined) {
      shared.ruined = true;
      tellOwners(shared, owner -> owner.onDeviceFailed(why));
      closeIfUseless(shared);
    }
  }

  private void tellOwners(SharedQueue shared, Consumer<Owner> news) {
    for (Reservation reservation : reservations) {
      if (reservation != null && reservation.shared.equals(shared)) {
        news.accept(reservation.owner);
      }
    }
  }

  /** A device that is being removed waits for its queues to close. */
  private void closeIfUseless(SharedQueue shared) {
    CompletionQueue queue = shared.queue;
    if (shared.users == 0 && (shared.ruined || queue == null)) {
      queues =
          Arrays.stream(queues).filter(other -> !other.equals(shared)).toArray(SharedQueue[]::new);
      if (queue != null) {
        queue.close();
      }
    }
  }

  void arm() {
    for (SharedQueue shared : queues) {
      CompletionQueue queue = shared.queue;
      if (queue != null && !shared.armed && !shared.ruined) {
        queue.arm();
        shared.armed = true;
      }
    }
  }

  void onEvent(CompletionQueue queue) {
    for (SharedQueue shared : queues) {
      if (queue.equals(shared.queue)) {
        shared.armed = false;
      }
    }
  }

  void onOverrun(Object queue) {
    Arrays.stream(queues)
        .filter(shared -> queue.equals(shared.queue))
        .forEach(shared -> ruin(shared, QUEUE_FAILED));
  }

  /** Delivers what has arrived and ends the device's connections. Later ones get new queues. */
  void onDeviceFailed(Object device) {
    drain();
    String why =
        "The RDMA device "
            + device
            + " failed or was removed. See the kernel's log (dmesg), then reconnect.";
    queuesOf(device).forEach(shared -> ruin(shared, why));
  }

  void onPortDown(Object device) {
    queuesOf(device).forEach(shared -> tellOwners(shared, Owner::onPortDown));
  }

  private Stream<SharedQueue> queuesOf(Object device) {
    return Arrays.stream(queues).filter(shared -> shared.device.equals(device));
  }
}
