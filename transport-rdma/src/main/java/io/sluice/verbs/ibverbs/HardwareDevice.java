package io.sluice.verbs.ibverbs;

import io.sluice.verbs.Capabilities;
import io.sluice.verbs.CompletionQueue;
import io.sluice.verbs.Device;
import io.sluice.verbs.Feature;
import io.sluice.verbs.Port;
import io.sluice.verbs.ProtectionDomain;
import io.sluice.verbs.VerbsException;
import io.sluice.verbs.VerbsException.Reason;
import io.sluice.verbs.ibverbs.VerbsAbi.CompChannel;
import io.sluice.verbs.ibverbs.VerbsAbi.ContextEx;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** One fabric's view of a {@link Nic}, with a completion channel of its own. */
final class HardwareDevice implements Device {
  final IbverbsFabric fabric;
  final Nic nic;
  private final Libraries libraries;
  private final long channel;
  private final int vector;
  private final FastCall getEvent;
  private final FastCall acknowledge;
  private final Long2ObjectHashMap<HardwareCompletionQueue> queues = new Long2ObjectHashMap<>();
  private final MemorySegment results = Arena.ofAuto().allocate(ValueLayout.JAVA_LONG, 2);

  HardwareDevice(IbverbsFabric fabric, Nic nic) {
    this.fabric = fabric;
    this.nic = nic;
    libraries = nic.libraries;
    vector = nic.nextCompletionVector();
    getEvent = libraries.withoutErrno(NativeFunction.IBV_GET_CQ_EVENT);
    acknowledge = libraries.withoutErrno(NativeFunction.IBV_ACK_CQ_EVENTS);
    channel =
        libraries.create("open " + nic.name, NativeFunction.IBV_CREATE_COMP_CHANNEL, nic.context);
    libraries.setNonBlocking(completionDescriptor());
    nic.asyncEvents.watch(this);
  }

  @Override
  public String name() {
    return nic.name;
  }

  @Override
  public Capabilities capabilities() {
    return nic.capabilities;
  }

  @Override
  public List<Port> ports() {
    fabric.checkOpen();
    return nic.ports();
  }

  @Override
  public ForkSafety forkSafety() {
    return libraries.has(NativeFunction.IBV_IS_FORK_INITIALIZED)
        ? Codes.forkSafety((int) libraries.call(NativeFunction.IBV_IS_FORK_INITIALIZED))
        : ForkSafety.DISABLED;
  }

  @Override
  public ProtectionDomain allocateDomain() {
    fabric.checkOpen();
    return new HardwareDomain(
        this,
        libraries.create("allocate a protection domain", NativeFunction.IBV_ALLOC_PD, nic.context));
  }

  @Override
  public CompletionQueue createCompletionQueue(int capacity) {
    String what = checkQueue(capacity);
    return track(
        libraries.create(
            what, NativeFunction.IBV_CREATE_CQ, nic.context, capacity, 0, channel, vector),
        false);
  }

  @Override
  public CompletionQueue createExtendedCompletionQueue(int capacity) {
    capabilities().require(Feature.EXTENDED_POLL);
    String what = checkQueue(capacity);
    try (Arena arena = Arena.ofConfined()) {
      long init = ExtendedPoll.attributes(arena, capabilities().linkLayer(), capacity, channel);
      VerbsAbi.CqInit.COMP_VECTOR.set(init, vector);
      long queue = nic.createExtended(ContextEx.CREATE_CQ_EX, init);
      return track(libraries.created(what, "ibv_create_cq_ex", queue), true);
    }
  }

  private String checkQueue(int capacity) {
    fabric.checkOpen();
    checkSize("completions in a queue", capacity, 1, capabilities().maxCompletions());
    return "create a queue of " + capacity + " completions";
  }

  private CompletionQueue track(long pointer, boolean extended) {
    HardwareCompletionQueue queue = new HardwareCompletionQueue(this, pointer, extended);
    queues.put(pointer, queue);
    return queue;
  }

  /** Refuses, with the limit, what the driver would refuse with a bare EINVAL. */
  void checkSize(String what, long size, long min, long max) {
    if (size < min || size > max) {
      throw new VerbsException(
          size < min ? Reason.INVALID : Reason.LIMIT_REACHED,
          "%s cannot have %d %s. Ask for %d to %d.".formatted(nic.name, size, what, min, max));
    }
  }

  /** Refuses an object that belongs to {@code owner}, unless that is this device. */
  void checkOwns(HardwareDevice owner) {
    if (!equals(owner)) {
      throw new VerbsException(
          Reason.INVALID,
          "That object is from another device or fabric. Make it from this fabric's "
              + nic.name
              + ".");
    }
  }

  void forget(HardwareCompletionQueue queue) {
    queues.remove(queue.pointer);
  }

  int completionDescriptor() {
    return CompChannel.FD.get(channel);
  }

  /** The next queue that has raised an event, now acknowledged; null if there is none. */
  @Nullable CompletionQueue nextCompletionEvent() {
    long out = results.address();
    if (getEvent.call(channel, out, out + Struct.POINTER_SIZE) != 0) {
      return null;
    }
    long queue = Struct.POINTER.get(out);
    acknowledge.call(queue, 1, 0);
    return queues.get(queue);
  }

  void close() {
    nic.asyncEvents.forget(this);
    libraries.call(NativeFunction.IBV_DESTROY_COMP_CHANNEL, channel);
  }

  @Override
  public String toString() {
    return nic.name;
  }
}
