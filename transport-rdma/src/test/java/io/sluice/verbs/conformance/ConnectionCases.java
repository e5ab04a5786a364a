package io.sluice.verbs.conformance;

import static io.sluice.verbs.CompletionStatus.WR_FLUSH_ERR;
import static io.sluice.verbs.ConnectionEvent.Type.ADDR_RESOLVED;
import static io.sluice.verbs.ConnectionEvent.Type.DISCONNECTED;
import static io.sluice.verbs.ConnectionEvent.Type.ESTABLISHED;
import static io.sluice.verbs.ConnectionEvent.Type.REJECTED;
import static io.sluice.verbs.ConnectionEvent.Type.ROUTE_RESOLVED;
import static io.sluice.verbs.VerbsException.Reason.ADDRESS_IN_USE;
import static io.sluice.verbs.VerbsException.Reason.INVALID;
import static io.sluice.verbs.conformance.Refusals.assertNotConnected;
import static io.sluice.verbs.conformance.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.verbs.Address;
import io.sluice.verbs.CompletionKind;
import io.sluice.verbs.ConnectParameters;
import io.sluice.verbs.ConnectionEvent;
import io.sluice.verbs.Endpoint;
import io.sluice.verbs.LinkLayer;
import io.sluice.verbs.Listener;
import io.sluice.verbs.QueuePairState;
import io.sluice.verbs.ServiceType;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** The connection manager: listening, connecting, refusing and parting. */
interface ConnectionCases {
  @Test
  default void connectedEndsAreReadyAndKnowEachOther(Rig rig) {
    Pair pair = rig.connect();
    Endpoint client = pair.client().endpoint;
    Endpoint server = pair.server().endpoint;
    Address listening = rig.listener().address();

    assertThat(pair.client().queuePair.state()).isEqualTo(QueuePairState.READY_TO_SEND);
    assertThat(client.peerAddress()).isEqualTo(listening);
    assertThat(server.localAddress()).isEqualTo(listening);
    assertThat(server.peerAddress())
        .isEqualTo(listening.scheme().hasPort() ? client.localAddress() : listening);
    assertThat(rig.active.fabric.devices()).contains(client.device());
    assertThat(rig.passive.fabric.devices()).contains(server.device());
    pair.probe();
    pair.reversed().probe();
  }

  @Test
  default void aResolvedRouteHasAPathExceptOnIwarp(Rig rig) {
    Side client = rig.resolve();
    assertThat(client.endpoint.path().isPresent()).isEqualTo(!client.isIwarp());
  }

  @Test
  default void aRequestNamesItsListenerAndTheReadsWanted(Rig rig) {
    rig.dial(new ConnectParameters(new byte[0], 2, 3, 6, 0));
    ConnectionEvent request = rig.passive.request();
    assertThat(request.listener()).isSameAs(rig.listener());
    assertThat(request.responderResources()).isEqualTo(3);
    assertThat(request.initiatorDepth()).isEqualTo(2);
  }

  @Test
  default void privateDataCrossesUpToTheLimitAndNoFurther(Rig rig) {
    Side client = rig.resolve().open();
    LinkLayer link = client.capabilities.linkLayer();
    assertRefused(INVALID, () -> client.endpoint.connect(carrying(link.maxConnectData() + 1)));
    client.endpoint.connect(carrying(link.maxConnectData()));
    ConnectionEvent request = rig.passive.request();
    assertThat(request.privateData()).isEqualTo(counting(link.maxConnectData()));

    Side server = new Side(rig.passive, request.endpoint()).open();
    assertRefused(INVALID, () -> server.endpoint.accept(carrying(link.maxAcceptData() + 1)));
    server.endpoint.accept(carrying(link.maxAcceptData()));
    assertThat(client.expect(ESTABLISHED).privateData()).isEqualTo(counting(link.maxAcceptData()));
  }

  @Test
  default void shortPrivateDataIsPaddedWithZerosAtMost(Rig rig) {
    rig.dial(carrying(5));
    byte[] received = rig.passive.request().privateData();
    assertThat(received).startsWith(counting(5));
    assertThat(received).isEqualTo(Arrays.copyOf(counting(5), received.length));
  }

  @Test
  default void aRejectionCarriesItsReasonThoughTheEndpointClosesAtOnce(Rig rig) {
    Side client = rig.dial(Rig.PLAIN);
    int limit = client.capabilities.linkLayer().maxRejectData();
    try (Endpoint incoming = rig.passive.request().endpoint()) {
      assertRefused(INVALID, () -> incoming.reject(counting(limit + 1)));
      incoming.reject(counting(limit));
    }
    ConnectionEvent rejected = client.expect(REJECTED);
    assertThat(rejected.privateData()).isEqualTo(counting(limit));
    assertThat(rejected.explanation()).isNotBlank();
    if (!client.isIwarp()) {
      assertThat(rejected.status()).as("the reject reason 'consumer defined'").isEqualTo(28);
    }
    rig.connect().probe();
  }

  @Test
  default void closingARequestUnansweredFailsTheConnect(Rig rig) {
    Side client = rig.dial(Rig.PLAIN);
    rig.passive.request().endpoint().close();
    assertNotConnected(rig.active.next(client.endpoint));
  }

  @Test
  default void dataArrivesBeforeEstablishedIsTaken(Rig rig) {
    Side client = rig.dial(Rig.PLAIN);
    Side server = rig.incoming().open();
    Memory inbox = server.receive(1, 32);
    rig.passive.takesEvents = false;
    server.endpoint.accept(Rig.PLAIN);
    client.expect(ESTABLISHED);
    Memory message = client.send(2, 32);
    server.expect(1, CompletionKind.RECEIVE);
    inbox.assertHolds(message);

    rig.passive.takesEvents = true;
    server.expect(ESTABLISHED);
  }

  @Test
  default void anAddressInUseIsRefused(Rig rig) {
    Address taken = rig.listener().address();
    assertRefused(ADDRESS_IN_USE, () -> rig.active.fabric.listen(taken, 8, ServiceType.RELIABLE));
    rig.connect().probe();
  }

  @Test
  default void aClosedListenerFreesItsAddress(Rig rig) {
    Address address = rig.listener().address();
    rig.listener().close();
    try (Listener again = rig.passive.fabric.listen(address, 8, ServiceType.RELIABLE)) {
      assertThat(again.address()).isEqualTo(address);
    }
  }

  @Test
  default void nobodyListeningIsAnErrorEvent(Rig rig) {
    assertNotConnected(attempt(rig, rig.subject.unusedAddress()));
  }

  @Test
  default void aClosedListenerRefusesNewPeersAndKeepsThoseAnnounced(Rig rig) {
    Address address = rig.listener().address();
    Pair announced = new Pair(rig.dial(Rig.PLAIN), rig.incoming().open());
    rig.listener().close();
    announced.accept(Rig.PLAIN).probe();
    assertNotConnected(attempt(rig, address));
  }

  @Test
  default void anotherFabricAdoptsARequest(Rig rig) {
    Side client = rig.dial(Rig.PLAIN);
    Endpoint.Detached detached = rig.passive.request().endpoint().detach();
    Host adopter = rig.openHost();
    Endpoint adopted = CompletableFuture.supplyAsync(() -> adopter.fabric.adopt(detached)).join();
    assertThat(adopter.fabric.devices()).contains(adopted.device());

    Pair pair = new Pair(client, new Side(adopter, adopted).open()).accept(Rig.PLAIN);
    pair.probe();
    assertThat(rig.passive.connectionEvents).isEmpty();
    rig.release(rig.passive).close();
    pair.reversed().probe();
    pair.disconnect();
  }

  @Test
  default void aDiscardedRequestFailsTheConnect(Rig rig) {
    Side client = rig.dial(Rig.PLAIN);
    rig.passive.request().endpoint().detach().discard();
    assertNotConnected(rig.active.next(client.endpoint));
  }

  @Test
  default void theClientDisconnects(Rig rig) {
    assertDisconnectFlushes(rig.connect());
  }

  @Test
  default void theServerDisconnects(Rig rig) {
    Pair pair = rig.connect();
    pair.probe();
    assertDisconnectFlushes(pair.reversed());
  }

  @Test
  default void disconnectDoesNothingBeforeConnect(Rig rig) {
    Side client = rig.resolve().open();
    client.endpoint.disconnect();
    client.endpoint.connect(Rig.PLAIN);
    new Pair(client, rig.incoming().open()).accept(Rig.PLAIN).probe();
  }

  @Test
  default void closingAnEndpointDisconnectsThePeerAndSilencesIt(Rig rig) {
    Pair pair = rig.connect();
    pair.client().queuePair.close();
    pair.client().endpoint.close();
    pair.server().expect(DISCONNECTED);
    pair.server().endpoint.disconnect();
    rig.linger();
    assertThat(rig.active.connectionEvents).isEmpty();
  }

  private static void assertDisconnectFlushes(Pair pair) {
    List<Side> sides = List.of(pair.client(), pair.server());
    for (Side side : sides) {
      side.receive(1, 8);
      side.receive(2, 8);
    }
    pair.disconnect();
    for (Side side : sides) {
      side.expect(1, WR_FLUSH_ERR);
      side.expect(2, WR_FLUSH_ERR);
      side.endpoint.disconnect();
      side.expectNoCompletion();
    }
  }

  /** Goes as far towards a connection as it can, and returns the event that ends the attempt. */
  private static ConnectionEvent attempt(Rig rig, Address address) {
    Endpoint endpoint = rig.active.fabric.resolve(address, Rig.PATIENCE, ServiceType.RELIABLE);
    ConnectionEvent event = rig.active.next(endpoint);
    if (event.type() == ADDR_RESOLVED) {
      event = rig.active.next(endpoint);
    }
    if (event.type() == ROUTE_RESOLVED) {
      new Side(rig.active, endpoint).open().endpoint.connect(Rig.PLAIN);
      event = rig.active.next(endpoint);
    }
    return event;
  }

  private static ConnectParameters carrying(int bytes) {
    return ConnectParameters.of(counting(bytes), 4);
  }

  private static byte[] counting(int length) {
    byte[] bytes = new byte[length];
    for (int i = 0; i < length; i++) {
      bytes[i] = (byte) (i + 1);
    }
    return bytes;
  }
}
