package io.sluice.verbs.ibverbs;

import io.sluice.verbs.AsyncEvent;
import io.sluice.verbs.ibverbs.VerbsAbi.Async;
import io.sluice.verbs.ibverbs.VerbsAbi.Context;
import java.lang.foreign.Arena;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Routes a context's async events. They come through one descriptor for the whole process, so
 * whichever fabric reads one hands it to the fabric that it concerns.
 */
final class AsyncEvents {
  final int descriptor;
  private final Libraries libraries;
  private final long context;
  private final Map<Long, Resource> objects = new ConcurrentHashMap<>();
  private final Nic nic;

  AsyncEvents(Nic nic) {
    this.nic = nic;
    libraries = nic.libraries;
    context = nic.context;
    descriptor = Context.ASYNC_FD.get(context);
    libraries.setNonBlocking(descriptor);
  }

  void watch(Resource object) {
    objects.put(object.pointer, object);
  }

  /** Leaves alone another thread's object that has since been given the same address. */
  void forget(Resource object) {
    objects.remove(object.pointer, object);
  }

  /**
   * Reads and routes all that is waiting. One reader at a time, so that events keep their order.
   */
  synchronized void drain() {
    try (Arena arena = Arena.ofConfined()) {
      long event = Struct.allocate(arena, Async.SIZE);
      while (libraries.attempt(NativeFunction.IBV_GET_ASYNC_EVENT, context, event) == 0) {
        try {
          AsyncEvent.Type type = Codes.asyncEvent(Async.EVENT_TYPE.get(event));
          if (type != null) {
            route(type, event);
          }
        } finally {
          // Destroying an object waits for this acknowledgement, so the address that was just
          // routed cannot have been reused.
          libraries.call(NativeFunction.IBV_ACK_ASYNC_EVENT, event);
        }
      }
    }
  }

  private void route(AsyncEvent.Type type, long event) {
    switch (type) {
      case DEVICE_FATAL -> nic.broadcast(type, 0);
      case PORT_ACTIVE,
          PORT_ERR,
          LID_CHANGE,
          PKEY_CHANGE,
          SM_CHANGE,
          CLIENT_REREGISTER,
          GID_CHANGE ->
          nic.broadcast(type, Async.PORT_NUM.get(event));
      default -> {
        Resource object = objects.get(Async.OBJECT.get(event));
        if (object != null) {
          object.fabric.raise(new AsyncEvent(type, object, 0));
        }
      }
    }
  }
}
