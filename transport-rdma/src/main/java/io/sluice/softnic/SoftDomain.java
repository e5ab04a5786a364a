package io.sluice.softnic;

import io.sluice.verbs.Access;
import io.sluice.verbs.AddressHandle;
import io.sluice.verbs.AddressHandleAttributes;
import io.sluice.verbs.Feature;
import io.sluice.verbs.MemoryRegion;
import io.sluice.verbs.MemoryWindow;
import io.sluice.verbs.ProtectionDomain;
import io.sluice.verbs.QueuePair;
import io.sluice.verbs.QueuePairSpec;
import io.sluice.verbs.ServiceType;
import io.sluice.verbs.SharedReceiveQueue;
import io.sluice.verbs.Verb;
import java.lang.foreign.MemorySegment;
import java.util.Set;
import java.util.function.IntFunction;

/** A protection domain. */
final class SoftDomain extends SoftResource implements ProtectionDomain {
  private final long firstSerial;

  SoftDomain(SoftFabric fabric) {
    super(fabric, "protection domain");
    firstSerial = fabric.device.keys.serial();
    open();
  }

  Grant grant(IntFunction<Grant> withKey) {
    synchronized (fabric.lock) {
      return fabric.device.keys.add(firstSerial, withKey);
    }
  }

  @Override
  public MemoryRegion register(MemorySegment memory, Set<Access> access) {
    int rights = Rights.of(access);
    if (!memory.isNative() || !memory.scope().isAlive() || memory.byteSize() == 0) {
      throw SoftFabric.invalid(
          "Only native memory that is alive and not empty can be registered. Allocate it from an"
              + " open Arena.");
    }
    if (Rights.exceed(rights, rights)) {
      throw SoftFabric.invalid("REMOTE_WRITE and REMOTE_ATOMIC need LOCAL_WRITE. Add it.");
    }
    if (memory.isReadOnly() && access.contains(Access.LOCAL_WRITE)) {
      throw SoftFabric.invalid("The memory is read-only. Register it without LOCAL_WRITE.");
    }
    for (Access refused : Access.values()) {
      if (access.contains(refused) && fabric.device.model.refusedAccess.contains(refused)) {
        throw SoftFabric.invalid(
            "This device refuses " + refused + " (EINVAL). Register without it.");
      }
    }
    return call(Verb.REGISTER, () -> new SoftRegion(this, memory, rights));
  }

  @Override
  public MemoryRegion registerDmaBuf(
      int descriptor, long offset, long length, long address, Set<Access> access) {
    require(Feature.DMA_BUF);
    throw new AssertionError("The software NIC never has " + Feature.DMA_BUF);
  }

  @Override
  public MemoryWindow allocateWindow(MemoryWindow.Type type) {
    require(type == MemoryWindow.Type.ONE ? Feature.WINDOW_TYPE_1 : Feature.WINDOW_TYPE_2);
    return call(Verb.ALLOCATE_WINDOW, () -> new SoftWindow(this, type));
  }

  @Override
  public QueuePair createQueuePair(ServiceType type, QueuePairSpec spec) {
    require(type == ServiceType.DATAGRAM ? Feature.DATAGRAM : Feature.MANUAL_CONNECTION);
    return call(Verb.CREATE_QUEUE_PAIR, () -> new SoftQueuePair(this, type, spec, null));
  }

  @Override
  public SharedReceiveQueue createSharedReceiveQueue(int depth, int maxBuffers) {
    require(Feature.SHARED_RECEIVE_QUEUE);
    return call(
        Verb.CREATE_SHARED_RECEIVE_QUEUE, () -> new SoftSharedQueue(this, depth, maxBuffers));
  }

  @Override
  public AddressHandle createAddressHandle(AddressHandleAttributes route) {
    require(Feature.DATAGRAM);
    return call(Verb.CREATE_ADDRESS_HANDLE, () -> new SoftAddressHandle(this, route));
  }
}
