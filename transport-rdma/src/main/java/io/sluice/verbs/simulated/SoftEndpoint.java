package io.sluice.verbs.simulated;

import static java.util.Objects.requireNonNull;

import io.sluice.verbs.Address;
import io.sluice.verbs.AddressHandleAttributes;
import io.sluice.verbs.ConnectParameters;
import io.sluice.verbs.ConnectionEvent;
import io.sluice.verbs.Device;
import io.sluice.verbs.Endpoint;
import io.sluice.verbs.Feature;
import io.sluice.verbs.Gid;
import io.sluice.verbs.LinkLayer;
import io.sluice.verbs.PathRecord;
import io.sluice.verbs.ProtectionDomain;
import io.sluice.verbs.QueuePair;
import io.sluice.verbs.QueuePairAttributes;
import io.sluice.verbs.QueuePairSpec;
import io.sluice.verbs.QueuePairState;
import io.sluice.verbs.ServiceType;
import io.sluice.verbs.Verb;
import io.sluice.verbs.VerbsException;
import io.sluice.verbs.simulated.wire.Circuit;
import io.sluice.verbs.simulated.wire.PacketBuffer;
import io.sluice.verbs.simulated.wire.Terminal;
import io.sluice.verbs.simulated.wire.Timers;
import io.sluice.verbs.simulated.wire.Violation;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The connection manager's state machine for one end: CONNECT, then ACCEPT and READY or else
 * REJECT, and at last DISCONNECT. All other packets go to the queue pair's {@link Transport}.
 */
final class SoftEndpoint extends Resource implements Endpoint, Terminal {
  static final int HANDSHAKE_SECONDS = 10;
  private static final System.Logger LOG = System.getLogger("io.sluice.verbs");
  private static final byte[] NO_DATA = new byte[0];

  /** The time-out code of managed queue pairs: about half a second for each try. */
  private static final int TIMEOUT_CODE = 17;

  // InfiniBand's reject reasons, and negative errno values.
  private static final int NO_RESOURCES = 3;
  private static final int NO_SUCH_SERVICE = 8;
  private static final int REFUSED = 28;
  private static final int EPROTO = -71;
  private static final int ECONNRESET = -104;
  private static final int ETIMEDOUT = -110;
  private static final int ECONNREFUSED = -111;

  private enum State {
    RESOLVED,
    CONNECTING,
    /** A circuit came in, and its CONNECT has not. */
    SILENT,
    REQUESTED,
    ACCEPTED,
    ESTABLISHED,
    /** The peer ended an established connection, and this end has yet to disconnect. */
    DESERTED,
    ENDED
  }

  private final Address address;
  private final ServiceType type;
  private final Timers.Timer deadline;
  private final Set<Address> groups = new LinkedHashSet<>();
  private State state;
  private Address local;
  private Address peer;
  private @Nullable SoftListener listener;
  private @Nullable Circuit circuit;
  private @Nullable SoftQueuePair queuePair;
  private @Nullable Transport transport;

  /** The CONNECT, sent or received. */
  private @Nullable Greeting request;

  private boolean announced = true;

  /** The peer gave up its request, which this end has yet to answer. */
  private boolean answerable;

  private SoftEndpoint(SoftFabric fabric, Address address, ServiceType type, State state) {
    super(fabric, "endpoint");
    this.address = address;
    this.type = type;
    this.state = state;
    local = address;
    peer = address;
    deadline = fabric.wire.timers().timer(this::onDeadline);
    open();
  }

  static SoftEndpoint resolved(SoftFabric fabric, Address peer, ServiceType type) {
    SoftEndpoint endpoint = new SoftEndpoint(fabric, peer, type, State.RESOLVED);
    endpoint.raise(ConnectionEvent.Type.ADDR_RESOLVED, 0, "");
    endpoint.raise(ConnectionEvent.Type.ROUTE_RESOLVED, 0, "");
    return endpoint;
  }

  static SoftEndpoint incoming(SoftListener listener, Circuit circuit) {
    SoftEndpoint endpoint =
        new SoftEndpoint(listener.fabric, listener.address(), listener.type, State.SILENT);
    endpoint.listener = listener;
    endpoint.announced = false;
    endpoint.circuit = circuit;
    endpoint.learnAddresses();
    endpoint.startDeadline();
    return endpoint;
  }

  static SoftEndpoint adopted(SoftFabric fabric, Detached detached) {
    if (!(detached instanceof Parcel parcel)
        || parcel.from.address.scheme() != fabric.wire.scheme()
        || (fabric.simulator != null && !parcel.from.fabric.lock.equals(fabric.lock))
        || !parcel.taken.compareAndSet(false, true)) {
      throw SoftFabric.invalid(
          "The endpoint is of another network, or was already adopted or discarded. Adopt each"
              + " once, on a fabric of its own scheme.");
    }
    SoftEndpoint from = parcel.from;
    SoftEndpoint endpoint = new SoftEndpoint(fabric, from.address, from.type, State.REQUESTED);
    endpoint.request = from.request;
    endpoint.local = from.local;
    endpoint.peer = from.peer;
    endpoint.circuit = parcel.circuit;
    if (parcel.circuit == null) {
      endpoint.onEnd(Ending.LOST, "The peer gave up before it was accepted. It may connect again.");
    } else {
      fabric.wire.adopt(parcel.circuit, endpoint);
    }
    return endpoint;
  }

  /** A request between two fabrics. */
  private record Parcel(SoftEndpoint from, @Nullable Circuit circuit, AtomicBoolean taken)
      implements Detached {
    @Override
    public void discard() {
      synchronized (from.fabric.lock) {
        if (taken.compareAndSet(false, true) && circuit != null) {
          circuit.close();
          from.fabric.settle();
        }
      }
    }
  }

  @Override
  public Detached detach() {
    synchronized (fabric.lock) {
      checkOpen();
      if (!isRequest() || queuePair != null) {
        throw SoftFabric.invalid(
            "Only an unanswered request can be detached, before it has a queue pair.");
      }
      Parcel parcel = new Parcel(this, circuit, new AtomicBoolean());
      if (circuit != null) {
        circuit.detach();
        circuit = null;
      }
      destroy();
      return parcel;
    }
  }

  /** Whether it may be answered. A peer may give up at any time, which an event reports. */
  private boolean isRequest() {
    return state == State.REQUESTED || answerable;
  }

  boolean isSilent() {
    return state == State.SILENT;
  }

  boolean isUnannounced() {
    return !announced;
  }

  @Override
  public Device device() {
    checkOpen();
    return fabric.device;
  }

  @Override
  public Address localAddress() {
    return local;
  }

  @Override
  public Address peerAddress() {
    return peer;
  }

  private void learnAddresses() {
    local = requireNonNull(circuit).localAddress(address);
    peer = circuit.peerAddress(address);
  }

  @Override
  public Optional<PathRecord> path() {
    checkOpen();
    if (fabric.device.iwarp) {
      return Optional.empty();
    }
    synchronized (fabric.lock) {
      return Optional.of(fabric.device.pathTo(peerGid()));
    }
  }

  @Override
  public QueuePair createQueuePair(ProtectionDomain domain, QueuePairSpec spec) {
    return call(
        Verb.CREATE_QUEUE_PAIR,
        () -> {
          if (queuePair != null && !queuePair.isClosed()) {
            throw SoftFabric.invalid("The endpoint already has a queue pair. Use that one.");
          }
          SoftQueuePair made =
              new SoftQueuePair(fabric.own(SoftDomain.class, domain), type, spec, this);
          made.state = QueuePairState.INIT;
          if (type == ServiceType.DATAGRAM) {
            made.attributes = QueuePairAttributes.datagram(1, Datagrams.MANAGED_QUEUE_KEY);
            made.state = QueuePairState.READY_TO_SEND;
            groups.forEach(group -> made.multicast().attach(Datagrams.groupOf(group)));
          }
          queuePair = made;
          return made;
        });
  }

  @Override
  public void connect(ConnectParameters parameters) {
    run(
        Verb.CONNECT,
        () -> {
          expect(state == State.RESOLVED, "connect", "a newly resolved endpoint");
          Greeting greeting = greeting(Packet.CONNECT, parameters);
          request = greeting;
          try {
            circuit = fabric.wire.connect(address, this);
          } catch (VerbsException e) {
            if (e.reason() != VerbsException.Reason.ADDRESS_UNAVAILABLE) {
              throw e;
            }
            state = State.CONNECTING;
            onEnd(Ending.NOBODY_LISTENING, requireNonNull(e.getMessage()));
            return;
          }
          state = State.CONNECTING;
          startDeadline();
          greeting.send(circuit, Packet.CONNECT);
        });
  }

  @Override
  public void accept(ConnectParameters parameters) {
    run(
        Verb.ACCEPT,
        () -> {
          expect(isRequest(), "accept", "an unanswered request");
          Greeting greeting = greeting(Packet.ACCEPT, parameters);
          answered();
          if (circuit == null) {
            return;
          }
          greeting.send(circuit, Packet.ACCEPT);
          if (type == ServiceType.DATAGRAM) {
            hangUp(State.ENDED);
            return;
          }
          Greeting theirs = requireNonNull(request);
          join(parameters, theirs, theirs.parameters().retryCount());
          if (fabric.device.iwarp) {
            requireNonNull(transport).requester.awaitInitiator();
          }
          state = State.ACCEPTED;
          startDeadline();
        });
  }

  @Override
  public void reject(byte[] privateData) {
    run(
        Verb.REJECT,
        () -> {
          expect(isRequest(), "reject", "an unanswered request");
          checkData(Packet.REJECT, privateData);
          refuse(REFUSED, privateData);
        });
  }

  private void refuse(int status, byte[] privateData) {
    if (circuit != null) {
      new Greeting(type, status, ConnectParameters.of(privateData, 0)).send(circuit, Packet.REJECT);
    }
    hangUp(State.ENDED);
    answered();
  }

  private void answered() {
    answerable = false;
    if (listener != null) {
      listener.forget(this);
    }
  }

  private static void expect(boolean holds, String verb, String what) {
    if (!holds) {
      throw SoftFabric.invalid("The endpoint cannot " + verb + " now: that needs " + what + ".");
    }
  }

  private Greeting greeting(int packetType, ConnectParameters parameters) {
    checkData(packetType, parameters.privateData());
    SoftFabric.inRange(
        "responder resources", parameters.responderResources(), 0, SoftDevice.MAX_READS);
    SoftFabric.inRange("initiator depth", parameters.initiatorDepth(), 0, SoftDevice.MAX_READS);
    if (queuePair == null || queuePair.isClosed()) {
      throw SoftFabric.invalid("The endpoint has no queue pair. Create one first.");
    }
    return new Greeting(type, queuePair.number(), parameters);
  }

  private void checkData(int packetType, byte[] data) {
    SoftFabric.inRange(
        "private data's length", data.length, 0, Greeting.maxData(profile(), packetType));
  }

  private LinkLayer profile() {
    return fabric.device.capabilities().linkLayer();
  }

  /** Makes the queue pair ready to send, on the terms of both ends. */
  private void join(ConnectParameters ours, Greeting theirs, int retryCount) {
    SoftQueuePair joined = requireNonNull(queuePair);
    QueuePairAttributes usual = QueuePairAttributes.reliable(route(), theirs.number());
    joined.attributes =
        new QueuePairAttributes(
            usual.port(),
            0,
            0,
            usual.access(),
            usual.route(),
            SoftDevice.MTU_BYTES,
            usual.peerNumber(),
            0,
            0,
            ours.responderResources(),
            Math.min(ours.initiatorDepth(), theirs.parameters().responderResources()),
            0,
            TIMEOUT_CODE,
            retryCount,
            fabric.device.iwarp ? 0 : theirs.parameters().rnrRetryCount());
    if (joined.state == QueuePairState.INIT) {
      joined.state = QueuePairState.READY_TO_SEND;
    } else {
      joined.fail();
    }
    transport = joined.transport;
    transport.use(circuit);
    transport.configure(joined.attributes);
  }

  private AddressHandleAttributes route() {
    return AddressHandleAttributes.toGid(1, 0, peerGid());
  }

  private Gid peerGid() {
    Simulator subnet = fabric.simulator;
    return subnet == null ? fabric.device.gid() : subnet.peerOf(address, circuit);
  }

  @Override
  public void disconnect() {
    run(Verb.DISCONNECT, () -> disconnect(0, ""));
  }

  private void disconnect(int status, String explanation) {
    boolean connected = isConnected();
    if (!connected && state != State.DESERTED) {
      return;
    }
    sayGoodbye();
    requireNonNull(queuePair).fail();
    if (connected) {
      raiseDisconnected(status, explanation);
    }
  }

  private boolean isConnected() {
    return state == State.ESTABLISHED || state == State.ACCEPTED;
  }

  private void sayGoodbye() {
    if (transport != null) {
      transport.turn(true);
    }
    signal(Packet.DISCONNECT);
    hangUp(State.ENDED);
  }

  /** Sends a bare header. If there is no room, the end of the circuit says as much. */
  private void signal(int packetType) {
    int offset = circuit == null ? -1 : circuit.claim(Packet.HEADER_BYTES);
    if (circuit != null && offset >= 0) {
      circuit.outbound().putLong(offset, Packet.header(packetType, 0, 0, 0));
      circuit.commit();
      circuit.flush();
    }
  }

  private void hangUp(State next) {
    state = next;
    deadline.cancel();
    if (transport != null) {
      transport.use(null);
    }
    if (circuit != null) {
      circuit.close();
      circuit = null;
    }
  }

  /** On iWARP the connection is the queue pair's stream, and does not outlive it. */
  void onQueuePairFailed() {
    if (fabric.device.iwarp && isConnected()) {
      String why = "The queue pair failed, which ends an iWARP connection. See its completions.";
      fabric.wire.timers().timer(() -> disconnect(ECONNRESET, why)).start(0);
    }
  }

  @Override
  public void onPacket(PacketBuffer packet, int offset, int length) {
    try {
      long header = Packet.header(packet, offset, length);
      if (state == State.ESTABLISHED && Packet.type(header) != Packet.DISCONNECT) {
        requireNonNull(transport).onPacket(header, packet, offset, length);
      } else {
        onManagement(header, packet, offset, length);
      }
    } catch (Violation violation) {
      onEnd(Ending.VIOLATION, violation.explanation());
    }
  }

  private void onManagement(long header, PacketBuffer packet, int offset, int length) {
    int packetType = Packet.type(header);
    if (packetType == Packet.CONNECT && state == State.SILENT) {
      onRequest(Greeting.parse(profile(), header, packet, offset, length));
    } else if (packetType == Packet.ACCEPT && state == State.CONNECTING) {
      onAccepted(Greeting.parse(profile(), header, packet, offset, length));
    } else if (packetType == Packet.REJECT && state == State.CONNECTING) {
      Greeting rejection = Greeting.parse(profile(), header, packet, offset, length);
      onRejected(
          rejection.number(),
          rejection.parameters().privateData(),
          explainRejection(rejection.number()));
    } else if (packetType == Packet.READY && state == State.ACCEPTED) {
      establish(NO_DATA);
    } else if (packetType == Packet.DISCONNECT && isConnected()) {
      onDeserted(0, "");
    } else {
      throw new Violation("a packet of type " + packetType + " out of turn");
    }
  }

  private void onRequest(Greeting greeting) {
    SoftListener door = requireNonNull(listener);
    if (greeting.type() != type || door.isOverfull()) {
      refuse(greeting.type() != type ? NO_SUCH_SERVICE : NO_RESOURCES, NO_DATA);
      destroy();
      return;
    }
    deadline.cancel();
    request = greeting;
    state = State.REQUESTED;
    ConnectParameters terms = greeting.parameters();
    ConnectionEvent event =
        new ConnectionEvent(
            ConnectionEvent.Type.CONNECT_REQUEST,
            this,
            door,
            0,
            "",
            terms.privateData(),
            /* responderResources= */ terms.initiatorDepth(),
            /* initiatorDepth= */ terms.responderResources(),
            null);
    fabric.raise(
        this,
        handler -> {
          announced = true;
          handler.onConnectionEvent(event);
        });
  }

  private void onAccepted(Greeting greeting) {
    byte[] data = greeting.parameters().privateData();
    learnAddresses();
    if (type == ServiceType.DATAGRAM) {
      var destination =
          new ConnectionEvent.Destination(route(), greeting.number(), Datagrams.MANAGED_QUEUE_KEY);
      hangUp(State.ENDED);
      raise(ConnectionEvent.Type.ESTABLISHED, 0, "", data, destination);
      return;
    }
    ConnectParameters ours = requireNonNull(request).parameters();
    join(ours, greeting, ours.retryCount());
    signal(Packet.READY);
    establish(data);
  }

  private void establish(byte[] data) {
    deadline.cancel();
    state = State.ESTABLISHED;
    raise(ConnectionEvent.Type.ESTABLISHED, 0, "", data, null);
  }

  private String explainRejection(int status) {
    return switch (status) {
      case NO_SUCH_SERVICE ->
          "Nobody is listening at " + address + " for this service. Check the address.";
      case NO_RESOURCES ->
          address + " has too many connections waiting to be accepted. Try again later.";
      default -> address + " refused the connection. Its private data may say why.";
    };
  }

  private void onRejected(int status, byte[] data, String explanation) {
    hangUp(State.ENDED);
    ConnectionEvent.Type event =
        type == ServiceType.DATAGRAM
            ? ConnectionEvent.Type.UNREACHABLE
            : ConnectionEvent.Type.REJECTED;
    raise(event, fabric.device.iwarp ? ECONNREFUSED : status, explanation, data, null);
  }

  @Override
  public void onEnd(Ending ending, String explanation) {
    int status =
        switch (ending) {
          case VIOLATION -> EPROTO;
          case UNREACHABLE -> ETIMEDOUT;
          case LOST, NOBODY_LISTENING -> ECONNRESET;
        };
    if (state == State.ESTABLISHED) {
      onDeserted(status, explanation);
    } else if (state == State.SILENT) {
      LOG.log(System.Logger.Level.DEBUG, "A handshake from {0} failed. {1}", peer, explanation);
      destroy();
    } else if (ending == Ending.NOBODY_LISTENING) {
      onRejected(NO_SUCH_SERVICE, NO_DATA, explanation);
    } else if (state != State.ENDED && state != State.DESERTED) {
      boolean accepted = state == State.ACCEPTED;
      answerable = state == State.REQUESTED;
      hangUp(State.ENDED);
      if (accepted) {
        requireNonNull(queuePair).fail();
      }
      raise(
          ending == Ending.UNREACHABLE
              ? ConnectionEvent.Type.UNREACHABLE
              : ConnectionEvent.Type.CONNECT_ERROR,
          status,
          explanation);
    }
  }

  /** As on RoCE, the peer's leaving flushes nothing here until this end disconnects too. */
  private void onDeserted(int status, String explanation) {
    hangUp(State.DESERTED);
    if (fabric.device.iwarp) {
      requireNonNull(queuePair).fail();
    }
    raiseDisconnected(status, explanation);
  }

  private void raiseDisconnected(int status, String explanation) {
    ConnectionEvent event =
        new ConnectionEvent(
            ConnectionEvent.Type.DISCONNECTED,
            this,
            null,
            status,
            explanation,
            NO_DATA,
            0,
            0,
            null);
    Runnable raise =
        () ->
            fabric.raise(
                this,
                handler -> {
                  handler.onConnectionEvent(event);
                  // Afterwards, so that the explanation comes before the failed sends.
                  synchronized (fabric.lock) {
                    requireNonNull(transport).requester.onPeerGone();
                  }
                });
    if (fabric.simulator != null && fabric.simulator.defers(false)) {
      fabric.simulator.defer(false, raise);
    } else {
      raise.run();
    }
  }

  private void startDeadline() {
    deadline.start(TimeUnit.SECONDS.toNanos(HANDSHAKE_SECONDS));
  }

  private void onDeadline() {
    onEnd(
        Ending.UNREACHABLE,
        "%s did not finish the handshake within %d s. Check that it is running, reachable and Sluice."
            .formatted(peer, HANDSHAKE_SECONDS));
  }

  @Override
  public void step() {
    if (transport != null) {
      transport.turn(true);
    }
  }

  @Override
  public long patienceNanos() {
    return transport == null
        ? TimeUnit.SECONDS.toNanos(HANDSHAKE_SECONDS)
        : transport.patienceNanos();
  }

  @Override
  public void onSilence() {
    if (state == State.ESTABLISHED) {
      requireNonNull(transport).requester.onSilence();
    } else {
      onEnd(Ending.UNREACHABLE, peer + " stopped answering during the handshake. Connect again.");
    }
  }

  @Override
  public void joinMulticast(Address group) {
    fabric.device.capabilities().require(Feature.MULTICAST);
    run(
        Verb.JOIN_MULTICAST,
        () -> {
          expect(
              type == ServiceType.DATAGRAM && groups.add(group),
              "join " + group,
              "a datagram endpoint outside it");
          Gid gid = Datagrams.groupOf(group);
          if (queuePair != null && !queuePair.isClosed()) {
            queuePair.multicast().attach(gid);
          }
          AddressHandleAttributes route = AddressHandleAttributes.toGid(1, 0, gid);
          raise(
              ConnectionEvent.Type.MULTICAST_JOIN,
              0,
              "",
              NO_DATA,
              new ConnectionEvent.Destination(
                  route, SoftDevice.MULTICAST_NUMBER, Datagrams.MANAGED_QUEUE_KEY));
        });
  }

  @Override
  public void leaveMulticast(Address group) {
    fabric.device.capabilities().require(Feature.MULTICAST);
    run(
        Verb.LEAVE_MULTICAST,
        () -> {
          expect(groups.remove(group), "leave " + group, "an endpoint that has joined it");
          if (queuePair != null && !queuePair.isClosed()) {
            queuePair.multicast().detach(Datagrams.groupOf(group));
          }
        });
  }

  private void raise(ConnectionEvent.Type event, int status, String explanation) {
    raise(event, status, explanation, NO_DATA, null);
  }

  private void raise(
      ConnectionEvent.Type kind,
      int status,
      String explanation,
      byte[] data,
      ConnectionEvent.@Nullable Destination destination) {
    ConnectionEvent event =
        new ConnectionEvent(kind, this, null, status, explanation, data, 0, 0, destination);
    fabric.raise(this, handler -> handler.onConnectionEvent(event));
  }

  @Override
  void release() {
    if (isConnected()) {
      sayGoodbye();
    } else if (state == State.REQUESTED) {
      refuse(REFUSED, NO_DATA);
    }
    hangUp(State.ENDED);
    answered();
  }
}
