package io.sluice.verbs;

import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * One thread's view of the devices of one {@link Scheme}: their connection manager and their
 * events. A driving loop calls {@link #progress} and polls its completion queues on every turn,
 * calls {@link #pollEvents} now and then, and calls {@link #await} when it has nothing to do.
 */
public interface Fabric extends AutoCloseable {
  /** The devices present. Each stays open until the fabric closes, or it is removed and unused. */
  List<Device> devices();

  /**
   * The devices that are left out of {@link #devices} because they do not work: each name, and why.
   */
  default Map<String, String> unusableDevices() {
    return Map.of();
  }

  /** Listens for connections, each announced by {@link ConnectionEvent.Type#CONNECT_REQUEST}. */
  Listener listen(Address address, int backlog, ServiceType type);

  /**
   * The same, where a software NIC gives a peer {@code handshakeTimeout} to make its request, and
   * as long to confirm the answer, rather than 10 s. On hardware the kernel times those steps.
   */
  default Listener listen(
      Address address, int backlog, ServiceType type, Duration handshakeTimeout) {
    return listen(address, backlog, type);
  }

  /**
   * Starts finding the device and route to {@code peer}. {@link ConnectionEvent.Type#ADDR_RESOLVED}
   * and then {@link ConnectionEvent.Type#ROUTE_RESOLVED} follow, or the error of either step. A
   * software NIC has nothing to find, and gives {@code timeout} to the connect instead.
   */
  Endpoint resolve(Address peer, Duration timeout, ServiceType type);

  /**
   * Takes over an incoming endpoint that another fabric of this scheme {@linkplain Endpoint#detach
   * gave up}.
   */
  Endpoint adopt(Endpoint.Detached endpoint);

  /**
   * Whether making and closing objects, connecting and accepting can take milliseconds or more. If
   * so, other threads may call those verbs for this fabric's, on objects that no other thread is
   * using. {@link Endpoint#holdEvents} frees an endpoint for that.
   */
  default boolean hasSlowVerbs() {
    return false;
  }

  /**
   * Lets a software NIC move packets, and does nothing on hardware. Never blocks, and costs nothing
   * for connections that have long been idle. Returns the amount of work done.
   */
  int progress();

  /**
   * Hands waiting events to {@code handler}, already acknowledged, and returns how many. Never
   * blocks, but may enter the kernel. The handler may call any verb.
   */
  int pollEvents(EventHandler handler);

  /**
   * Sleeps until {@link #progress} or {@link #pollEvents} may have work, {@link #wakeUp} is called
   * or the time passes. May return early. Completions end the sleep only on an {@linkplain
   * CompletionQueue#arm armed} queue. Call {@link #pollEvents} afterwards.
   */
  void await(long timeoutNanos);

  /**
   * Ends the current {@link #await}, or else the next. Any thread may call this, also after close.
   */
  void wakeUp();

  /** Frees the fabric and whatever is still open on it. */
  @Override
  void close();
}
