package io.sluice.verbs.conformance;

import static io.sluice.verbs.Completion.DATAGRAM_HEADER_BYTES;
import static io.sluice.verbs.CompletionStatus.LOC_LEN_ERR;
import static io.sluice.verbs.CompletionStatus.SUCCESS;
import static io.sluice.verbs.ConnectionEvent.Type.ESTABLISHED;
import static io.sluice.verbs.ConnectionEvent.Type.MULTICAST_JOIN;
import static io.sluice.verbs.conformance.Refusals.assertUnsupported;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.sluice.verbs.Address;
import io.sluice.verbs.AddressHandle;
import io.sluice.verbs.AddressHandleAttributes;
import io.sluice.verbs.CompletionKind;
import io.sluice.verbs.ConnectionEvent.Destination;
import io.sluice.verbs.Feature;
import io.sluice.verbs.Gid;
import io.sluice.verbs.Listener;
import io.sluice.verbs.QueuePairAttributes;
import io.sluice.verbs.QueuePairState;
import io.sluice.verbs.SendBatch;
import io.sluice.verbs.ServiceType;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Unreliable datagrams, address handles and multicast. */
interface DatagramCases {
  int QUEUE_KEY = 0x1badcafe;

  @Test
  default void aDatagramFollowsAHeaderThatNamesItsSender(Rig rig) {
    byHand(rig)
        .ifPresent(
            pair -> {
              int mtu = pair.client().port().mtuBytes();
              Memory inbox = pair.server().receive(1, DATAGRAM_HEADER_BYTES + mtu);
              Memory message = send(pair.client(), toServer(pair, QUEUE_KEY), mtu);
              assertThat(expect(pair, inbox, message).hasRoutingHeader()).isTrue();

              assertThat(Gid.ofSender(MemorySegment.ofArray(inbox.bytes())))
                  .isEqualTo(pair.client().gid().gid());
            });
  }

  @Test
  default void aDatagramCarriesAnImmediate(Rig rig) {
    byHand(rig)
        .ifPresent(
            pair -> {
              Memory inbox = pair.server().receive(1, 128);
              Memory message = pair.client().memory(16);
              SendBatch batch = datagram(pair.client(), toServer(pair, QUEUE_KEY), message);
              batch.get(0).immediate(0x80010203);
              pair.client().post(batch);
              assertThat(expect(pair, inbox, message).immediate()).isEqualTo(0x80010203);
            });
  }

  @Test
  default void aDatagramWithTheWrongQueueKeyIsDropped(Rig rig) {
    byHand(rig)
        .ifPresent(
            pair -> {
              Memory inbox = pair.server().receive(1, 128);
              send(pair.client(), toServer(pair, QUEUE_KEY + 1), 8);
              expect(pair, inbox, send(pair.client(), toServer(pair, QUEUE_KEY), 16));
            });
  }

  @Test
  default void aDatagramOverTheMtuIsNotDelivered(Rig rig) {
    byHand(rig)
        .ifPresent(
            pair -> {
              int size = pair.client().port().mtuBytes() + 1;
              Memory inbox = pair.server().receive(1, DATAGRAM_HEADER_BYTES + size);
              Memory message = pair.client().memory(size);
              // rxe reports success, where other devices refuse the post or fail the request.
              if (pair.client()
                      .queuePair
                      .post(datagram(pair.client(), toServer(pair, QUEUE_KEY), message))
                  == 1) {
                assertThat(pair.client().next().status()).isIn(SUCCESS, LOC_LEN_ERR);
              }
              pair.server().expectNoCompletion();
              inbox.assertUntouched();
            });
  }

  @Test
  default void aDatagramWithNoReceiveHarmsNeitherEnd(Rig rig) {
    byHand(rig)
        .ifPresent(
            pair -> {
              send(pair.client(), toServer(pair, QUEUE_KEY), 8);
              pair.server().expectNoCompletion();
              assertThat(pair.client().queuePair.state()).isEqualTo(QueuePairState.READY_TO_SEND);
              assertThat(pair.server().queuePair.state()).isEqualTo(QueuePairState.READY_TO_SEND);
            });
  }

  @Test
  default void theConnectionManagerFindsADatagramPeer(Rig rig) {
    if (isRefused(rig.resolve())) {
      return;
    }
    Address address = rig.listener().address();
    rig.listener().close();
    Listener listener = rig.passive.fabric.listen(address, 8, ServiceType.DATAGRAM);
    Side client = rig.resolve(listener.address(), ServiceType.DATAGRAM).open();
    client.endpoint.connect(Rig.PLAIN);
    Side server = rig.incoming().open();
    Memory inbox = server.receive(1, 128);
    server.endpoint.accept(Rig.PLAIN);

    Destination destination = client.expect(ESTABLISHED).destination();
    assertThat(destination.queuePairNumber()).isEqualTo(server.queuePair.number());
    expect(new Pair(client, server), inbox, send(client, destination, 16));
  }

  @Test
  default void aGroupReachesItsMembersUntilTheyLeave(Rig rig) {
    Side probe = rig.resolve().open();
    if (!probe.has(Feature.MULTICAST)) {
      assertUnsupported(
          Feature.MULTICAST, () -> probe.queuePair.attachMulticast(new Gid(0xff0eL << 48, 1), 0));
      return;
    }
    assumeTrue(rig.subject.isAlone(), "a group could have members on other hosts");
    Address local = rig.listener().address();
    Address group =
        Address.parse(
            local.scheme().hasPort() ? local.scheme() + "://239.255.77.1:0" : local + "-group");
    rig.listener().close();
    rig.passive.fabric.listen(local, 8, ServiceType.DATAGRAM);
    List<Side> members = new ArrayList<>();
    Destination destination = null;
    for (int i = 0; i < 3; i++) {
      Side member = rig.resolve(local, ServiceType.DATAGRAM).open();
      member.endpoint.joinMulticast(group);
      destination = member.expect(MULTICAST_JOIN).destination();
      members.add(member);
    }
    Side sender = members.get(0);
    Side staying = members.get(1);
    Side leaving = members.get(2);
    Gid gid = destination.route().global().destination();
    int lid = destination.route().destinationLid();

    assertReaches(sender, destination, staying, leaving);
    leaving.queuePair.detachMulticast(gid, lid);
    Memory waiting = leaving.receive(1, 128);
    assertReaches(sender, destination, staying);
    leaving.expectNoCompletion();

    leaving.queuePair.attachMulticast(gid, lid);
    expect(new Pair(sender, leaving), waiting, assertReaches(sender, destination, staying));

    leaving.endpoint.leaveMulticast(group);
    leaving.receive(1, 128);
    assertReaches(sender, destination, staying);
    leaving.expectNoCompletion();
  }

  private static Memory assertReaches(Side sender, Destination group, Side... members) {
    List<Memory> inboxes = Arrays.stream(members).map(member -> member.receive(1, 128)).toList();
    Memory message = send(sender, group, 16);
    for (int i = 0; i < members.length; i++) {
      expect(new Pair(sender, members[i]), inboxes.get(i), message);
    }
    return message;
  }

  /** Whether the device lacks datagrams, in which case it must refuse them by name. */
  private static boolean isRefused(Side side) {
    if (side.has(Feature.DATAGRAM)) {
      return false;
    }
    assertUnsupported(
        Feature.DATAGRAM,
        () -> side.domain.createAddressHandle(AddressHandleAttributes.toGid(1, 0, new Gid(0, 1))));
    return true;
  }

  private static Optional<Pair> byHand(Rig rig) {
    // The managed connection only finds the devices and their GIDs.
    Pair pair = rig.connect();
    if (isRefused(pair.client())) {
      return Optional.empty();
    }
    for (Side side : List.of(pair.client(), pair.server())) {
      side.queuePair = side.domain.createQueuePair(ServiceType.DATAGRAM, side.spec());
      QueuePairAttributes settings = QueuePairAttributes.datagram(side.port().number(), QUEUE_KEY);
      side.queuePair.modify(QueuePairState.INIT, settings);
      side.queuePair.modify(QueuePairState.READY_TO_RECEIVE, settings);
      side.queuePair.modify(QueuePairState.READY_TO_SEND, settings);
    }
    return Optional.of(pair);
  }

  private static Destination toServer(Pair pair, int queueKey) {
    return new Destination(
        pair.client().routeTo(pair.server()), pair.server().queuePair.number(), queueKey);
  }

  private static SendBatch datagram(Side sender, Destination to, Memory message) {
    AddressHandle handle = sender.domain.createAddressHandle(to.route());
    return Side.batch(
        batch ->
            batch
                .send(2)
                .buffer(message.region, 0, message.size)
                .to(handle, to.queuePairNumber(), to.queueKey())
                .signalled());
  }

  private static Memory send(Side sender, Destination to, int bytes) {
    Memory message = sender.memory(bytes);
    sender.post(datagram(sender, to, message));
    sender.expect(2, CompletionKind.SEND);
    return message;
  }

  private static Done expect(Pair pair, Memory inbox, Memory message) {
    Done received = pair.server().expect(1, CompletionKind.RECEIVE);
    assertThat(received.length()).isEqualTo(DATAGRAM_HEADER_BYTES + message.size);
    assertThat(received.sourceQueuePair()).isEqualTo(pair.client().queuePair.number());
    inbox.assertHolds(DATAGRAM_HEADER_BYTES, message, 0, message.size);
    return received;
  }
}
