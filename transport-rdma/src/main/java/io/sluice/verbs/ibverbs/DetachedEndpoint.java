package io.sluice.verbs.ibverbs;

import io.sluice.verbs.Endpoint;
import io.sluice.verbs.ServiceType;
import io.sluice.verbs.VerbsException;
import io.sluice.verbs.VerbsException.Reason;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * An incoming id, parked on a channel of its own so that it outlives the fabric that gave it up.
 */
final class DetachedEndpoint implements Endpoint.Detached {
  final ServiceType type;
  private final Libraries libraries;
  private final long id;
  private final long channel;
  private final AtomicBoolean taken = new AtomicBoolean();

  DetachedEndpoint(Libraries libraries, long id, ServiceType type) {
    this.libraries = libraries;
    this.id = id;
    this.type = type;
    channel = libraries.create("detach an endpoint", NativeFunction.RDMA_CREATE_EVENT_CHANNEL);
    int errno = libraries.attempt(NativeFunction.RDMA_MIGRATE_ID, id, channel);
    if (errno != 0) {
      libraries.call(NativeFunction.RDMA_DESTROY_EVENT_CHANNEL, channel);
      throw libraries.failure("detach an endpoint", NativeFunction.RDMA_MIGRATE_ID.symbol, errno);
    }
  }

  /** Moves the id, and any events that it has had, to {@code destination}, and returns it. */
  long moveTo(long destination) {
    if (taken.getAndSet(true)) {
      throw new VerbsException(
          Reason.INVALID, "The endpoint was already adopted or discarded. Adopt it only once.");
    }
    int errno = libraries.attempt(NativeFunction.RDMA_MIGRATE_ID, id, destination);
    if (errno != 0) {
      destroy();
      throw libraries.failure("adopt an endpoint", NativeFunction.RDMA_MIGRATE_ID.symbol, errno);
    }
    libraries.call(NativeFunction.RDMA_DESTROY_EVENT_CHANNEL, channel);
    return id;
  }

  @Override
  public void discard() {
    if (!taken.getAndSet(true)) {
      destroy();
    }
  }

  private void destroy() {
    libraries.call(NativeFunction.RDMA_DESTROY_ID, id);
    libraries.call(NativeFunction.RDMA_DESTROY_EVENT_CHANNEL, channel);
  }
}
