package io.sluice.verbs.ibverbs;

import io.sluice.verbs.Completion;
import io.sluice.verbs.CompletionQueue;
import io.sluice.verbs.ibverbs.VerbsAbi.Context;
import io.sluice.verbs.ibverbs.VerbsAbi.Cq;
import io.sluice.verbs.ibverbs.VerbsAbi.Wc;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An {@code ibv_cq}. */
final class HardwareCompletionQueue extends Resource implements CompletionQueue {
  private static final int ENTRIES_PER_CALL = 64;

  final HardwareDevice device;
  private final int capacity;
  private final Verb poll;
  private final Verb notify;
  private final @Nullable ExtendedPoll extended;
  private final long entries;
  private final CompletionView view;
  // Fields, so that entries already taken from the device outlive a handler that throws.
  private int delivered;
  private int fetched;
  private boolean ruined;

  HardwareCompletionQueue(HardwareDevice device, long pointer, boolean isExtended) {
    super(device.fabric, "completion queue", pointer, List.of());
    this.device = device;
    Nic nic = device.nic;
    capacity = Cq.CQE.get(pointer);
    poll = nic.verb(Context.POLL_CQ, nic.context);
    notify = nic.verb(Context.REQ_NOTIFY_CQ, nic.context);
    extended = isExtended ? new ExtendedPoll(nic, pointer) : null;
    MemorySegment memory = Arena.ofAuto().allocate((long) ENTRIES_PER_CALL * Wc.SIZE, 64);
    entries = memory.address();
    view = new CompletionView(memory, nic.provider);
    nic.asyncEvents.watch(this);
  }

  @Override
  public int capacity() {
    return capacity;
  }

  @Override
  public int poll(Consumer<Completion> handler, int limit) {
    int handled = 0;
    boolean drained = false;
    while (handled < limit) {
      if (delivered == fetched) {
        if (drained) {
          break;
        }
        int wanted = Math.min(limit - handled, ENTRIES_PER_CALL);
        int count = fetch(wanted);
        if (count <= 0) {
          return handled > 0 ? handled : count;
        }
        delivered = 0;
        fetched = count;
        drained = count < wanted;
      }
      handled++;
      handler.accept(view.moveTo(delivered++));
    }
    return handled;
  }

  private int fetch(int wanted) {
    if (ruined) {
      return -1;
    }
    int count =
        extended == null ? poll.call(pointer, wanted, entries) : extended.poll(wanted, entries);
    return Math.max(count, -1);
  }

  /** The device has reported an overrun. */
  void ruin() {
    ruined = true;
  }

  @Override
  public void arm() {
    arm(0);
  }

  private void arm(int solicitedOnly) {
    int result = notify.call(live(), solicitedOnly, 0);
    if (result != 0) {
      throw libraries.failure("arm a completion queue", "ibv_req_notify_cq", Math.abs(result));
    }
  }

  @Override
  public void armSolicited() {
    arm(device.nic.provider.hasSolicitedEvents() ? 1 : 0);
  }

  @Override
  void destroy() {
    destroyWith(Call.IBV_DESTROY_CQ);
    ruined = true;
    delivered = fetched;
    device.forget(this);
    device.nic.asyncEvents.forget(this);
  }
}
