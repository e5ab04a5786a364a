package io.sluice.verbs.ibverbs;

import io.sluice.verbs.Address;
import io.sluice.verbs.ConnectionEvent;
import io.sluice.verbs.Endpoint;
import io.sluice.verbs.Listener;
import io.sluice.verbs.Scheme;
import io.sluice.verbs.ServiceType;
import io.sluice.verbs.VerbsException;
import io.sluice.verbs.VerbsException.Reason;
import io.sluice.verbs.ibverbs.CmAbi.CmChannel;
import io.sluice.verbs.ibverbs.CmAbi.CmEvent;
import io.sluice.verbs.ibverbs.CmAbi.CmId;
import java.lang.foreign.Arena;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A fabric's {@code rdma_event_channel}, and the ids on it. */
final class ConnectionManager {
  final IbverbsFabric fabric;
  private final Libraries libraries;
  private final long channel;

  /** A channel that is never read, on which ids wait while other threads use them. */
  private final long siding;

  // Another thread may close an endpoint, or raise its event.
  private final Map<Long, HardwareEndpoint> endpoints = new ConcurrentHashMap<>();
  private final Map<Long, HardwareListener> listeners = new ConcurrentHashMap<>();
  // Results that librdmacm returned from the call itself. They are reported as events, so that
  // callers see one way for a step to end. At most one per endpoint.
  private final Queue<ConnectionEvent> pending = new ConcurrentLinkedQueue<>();

  ConnectionManager(IbverbsFabric fabric) {
    this.fabric = fabric;
    libraries = fabric.libraries;
    channel = libraries.call(NativeFunction.RDMA_CREATE_EVENT_CHANNEL);
    if (channel == 0) {
      int errno = Downcall.errno();
      throw errno == Errno.ENODEV || errno == Errno.ENOENT
          ? new VerbsException(
              Reason.NO_DEVICE,
              "The RDMA connection manager is missing. Load it (modprobe rdma_ucm), and give this"
                  + " process access to /dev/infiniband/rdma_cm.")
          : libraries.failure("open the connection manager", "rdma_create_event_channel", errno);
    }
    libraries.setNonBlocking(descriptor());
    try {
      siding =
          libraries.create("open the connection manager", NativeFunction.RDMA_CREATE_EVENT_CHANNEL);
    } catch (VerbsException e) {
      libraries.call(NativeFunction.RDMA_DESTROY_EVENT_CHANNEL, channel);
      throw e;
    }
  }

  int descriptor() {
    return CmChannel.FD.get(channel);
  }

  static InetSocketAddress socketOf(Address address) {
    if (address.scheme() != Scheme.RDMA) {
      throw new VerbsException(
          Reason.INVALID, address + " is not for an RDMA device. Write rdma://host:port.");
    }
    return address.socket();
  }

  Listener listen(Address address, int backlog, ServiceType type) {
    InetSocketAddress socket = socketOf(address);
    HardwareEndpoint endpoint = track(createId(type), type, address, 0);
    try (Arena arena = Arena.ofConfined()) {
      endpoint.setTrafficClass();
      String what = "listen on " + address;
      libraries.run(
          what, NativeFunction.RDMA_BIND_ADDR, endpoint.pointer, Marshal.socket(arena, socket));
      libraries.run(what, NativeFunction.RDMA_LISTEN, endpoint.pointer, backlog);
    } catch (VerbsException e) {
      endpoint.close();
      throw e;
    }
    int port = endpoint.localAddress().port();
    HardwareListener listener =
        new HardwareListener(
            endpoint, Address.of(Scheme.RDMA, new InetSocketAddress(socket.getAddress(), port)));
    listeners.put(endpoint.pointer, listener);
    return listener;
  }

  Endpoint resolve(Address peer, Duration timeout, ServiceType type) {
    InetSocketAddress socket = socketOf(peer);
    int millis = Math.clamp(TimeUnit.MILLISECONDS.convert(timeout), 1, Integer.MAX_VALUE);
    HardwareEndpoint endpoint =
        track(createId(type), type, Address.of(Scheme.RDMA, socket), millis);
    try (Arena arena = Arena.ofConfined()) {
      endpoint.setTrafficClass();
      fabric.options.localAddress().ifPresent(local -> bind(endpoint, local, arena));
      long to = Marshal.socket(arena, socket);
      int errno =
          libraries.attempt(NativeFunction.RDMA_RESOLVE_ADDR, endpoint.pointer, 0, to, millis);
      if (errno != 0) {
        raise(endpoint, ConnectionEvent.Type.ADDR_ERROR, errno);
      }
    } catch (VerbsException e) {
      endpoint.close();
      throw e;
    }
    return endpoint;
  }

  private void bind(HardwareEndpoint endpoint, InetAddress local, Arena arena) {
    String what = "connect from the localAddress " + local.getHostAddress();
    if (local.getAddress().length
        != endpoint.peerAddress().socket().getAddress().getAddress().length) {
      throw new VerbsException(
          Reason.ADDRESS_UNAVAILABLE,
          "Could not "
              + what
              + " to "
              + endpoint.peerAddress()
              + ". Use IPv4 for both, or IPv6 for both.");
    }
    libraries.run(
        what,
        NativeFunction.RDMA_BIND_ADDR,
        endpoint.pointer,
        Marshal.socket(arena, new InetSocketAddress(local, 0)));
  }

  Endpoint adopt(DetachedEndpoint detached) {
    return track(detached.moveTo(channel), detached.type, null, 0);
  }

  /** Creates the id that joins groups for {@code endpoint}, which its events will name. */
  MulticastMemberships openMemberships(HardwareEndpoint endpoint) {
    InetAddress local = endpoint.localAddress().socket().getAddress();
    MulticastMemberships groups =
        new MulticastMemberships(libraries, createId(ServiceType.DATAGRAM), local);
    endpoints.put(groups.id, endpoint);
    return groups;
  }

  private long createId(ServiceType type) {
    try (Arena arena = Arena.ofConfined()) {
      long out = Struct.allocate(arena, Struct.POINTER_SIZE);
      int space = type == ServiceType.RELIABLE ? CmId.PS_TCP : CmId.PS_UDP;
      libraries.run("create an endpoint", NativeFunction.RDMA_CREATE_ID, channel, out, 0, space);
      return Struct.POINTER.get(out);
    }
  }

  private HardwareEndpoint track(long id, ServiceType type, @Nullable Address peer, int millis) {
    HardwareEndpoint endpoint = new HardwareEndpoint(this, id, type, peer, millis);
    endpoints.put(id, endpoint);
    return endpoint;
  }

  /**
   * Moves an id, with its unread events, to the siding or back. librdmacm touches the queue pair as
   * it reads an event, so holding them back any later would not do.
   */
  void move(HardwareEndpoint endpoint, boolean aside) {
    int errno =
        libraries.attempt(
            NativeFunction.RDMA_MIGRATE_ID, endpoint.live(), aside ? siding : channel);
    if (errno != 0) {
      // Only an id that the kernel has destroyed, with its device, cannot be moved.
      raise(endpoint, ConnectionEvent.Type.DEVICE_REMOVAL, errno);
    }
  }

  void forget(HardwareEndpoint endpoint) {
    endpoints.remove(endpoint.pointer);
    listeners.remove(endpoint.pointer);
    pending.removeIf(event -> event.endpoint().equals(endpoint));
  }

  void raise(HardwareEndpoint endpoint, ConnectionEvent.Type type, int errno) {
    pending.add(ConnectionEvents.of(type, endpoint, -errno));
    fabric.wakeUp();
  }

  /** The next event, already acknowledged; null if there is none. */
  @Nullable ConnectionEvent next(boolean readable) {
    ConnectionEvent event = pending.poll();
    if (event == null && readable) {
      event = read();
    }
    if (event != null) {
      ((HardwareEndpoint) event.endpoint()).onEvent(event.type());
    }
    return event;
  }

  private @Nullable ConnectionEvent read() {
    try (Arena arena = Arena.ofConfined()) {
      long out = Struct.allocate(arena, Struct.POINTER_SIZE);
      if (libraries.attempt(NativeFunction.RDMA_GET_CM_EVENT, channel, out) != 0) {
        return null;
      }
      long event = Struct.POINTER.get(out);
      try {
        return translate(event);
      } finally {
        libraries.call(NativeFunction.RDMA_ACK_CM_EVENT, event);
      }
    }
  }

  private @Nullable ConnectionEvent translate(long event) {
    ConnectionEvent.Type type = Codes.connectionEvent(CmEvent.EVENT.get(event));
    if (type == null) {
      return null;
    }
    long id = CmEvent.ID.get(event);
    boolean request = type == ConnectionEvent.Type.CONNECT_REQUEST;
    long known = request ? CmEvent.LISTEN_ID.get(event) : id;
    HardwareEndpoint endpoint = endpoints.get(known);
    if (endpoint == null) {
      // Its device is gone, so it could not be moved aside, and another thread is closing it.
      return null;
    }
    return ConnectionEvents.read(
        event, type, request ? track(id, endpoint.type, null, 0) : endpoint, listeners.get(known));
  }

  void close(MulticastMemberships groups) {
    endpoints.remove(groups.id);
    groups.close();
  }

  void close() {
    libraries.call(NativeFunction.RDMA_DESTROY_EVENT_CHANNEL, channel);
    libraries.call(NativeFunction.RDMA_DESTROY_EVENT_CHANNEL, siding);
  }
}
