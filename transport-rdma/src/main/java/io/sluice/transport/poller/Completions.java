package io.sluice.transport.poller;

import io.sluice.verbs.Completion;
import io.sluice.verbs.CompletionQueue;
import io.sluice.verbs.Device;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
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

    void onQueueRuined();
  }

  private static final class SharedQueue {
    final Device device;
    final CompletionQueue queue;
    int free;
    // Places of destroyed queue pairs, which stale completions may fill until the queue runs empty.
    int released;
    boolean armed;
    boolean ruined;

    SharedQueue(Device device, int capacity) {
      this.device = device;
      queue = device.createCompletionQueue(capacity);
      free = capacity;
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

    public CompletionQueue queue() {
      return shared.queue;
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
    }
  }

  public Reservation reserve(Device device, int places, Owner owner) {
    SharedQueue shared = queueWithRoom(device, places);
    shared.free -= places;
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
    if (shared.ruined) {
      return 0;
    }
    int count = shared.queue.poll(router, limit);
    if (inBurst != null) {
      budget.spend(Math.max(count, 0));
      endBurst(inBurst, null);
    }
    if (count < 0) {
      ruin(shared);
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
      int left = shared.queue.capacity();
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

  private void ruin(SharedQueue shared) {
    shared.ruined = true;
    for (Reservation reservation : reservations) {
      if (reservation != null && reservation.shared.equals(shared)) {
        reservation.owner.onQueueRuined();
      }
    }
  }

  void arm() {
    for (SharedQueue shared : queues) {
      if (!shared.armed && !shared.ruined) {
        shared.queue.arm();
        shared.armed = true;
      }
    }
  }

  void onEvent(CompletionQueue queue) {
    for (SharedQueue shared : queues) {
      if (shared.queue.equals(queue)) {
        shared.armed = false;
      }
    }
  }

  void onOverrun(Object queue) {
    Arrays.stream(queues).filter(shared -> shared.queue.equals(queue)).forEach(this::ruin);
  }
}
