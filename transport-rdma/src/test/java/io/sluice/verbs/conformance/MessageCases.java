package io.sluice.verbs.conformance;

import static io.sluice.verbs.CompletionStatus.SUCCESS;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.verbs.CompletionKind;
import io.sluice.verbs.CompletionQueue;
import io.sluice.verbs.Feature;
import io.sluice.verbs.QueuePairSpec;
import io.sluice.verbs.ReceiveBatch;
import io.sluice.verbs.ReceiveRequest;
import io.sluice.verbs.SendBatch;
import io.sluice.verbs.SendRequest;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** SEND and RECV. */
interface MessageCases {
  @Test
  default void messagesOfEverySizeArriveWhole(Rig rig) {
    Pair pair = rig.connect();
    for (int size : new int[] {1, 63, 1024, 1025, 4096, 65_537, (2 << 20) + 17}) {
      Memory inbox = pair.server().receive(Long.MIN_VALUE + size, size + 9);
      Memory message = pair.client().send(-size, size);
      pair.client().expect(-size, CompletionKind.SEND);
      Done received = pair.server().expect(Long.MIN_VALUE + size, CompletionKind.RECEIVE);
      assertThat(received.length()).isEqualTo(size);
      assertThat(received.immediate()).isNull();
      assertThat(received.invalidatedKey()).isNull();
      inbox.assertHolds(message);
    }
  }

  @Test
  default void anEmptyMessageUsesUpAReceive(Rig rig) {
    Pair pair = rig.connect();
    Memory inbox = pair.server().receive(1, 8);
    pair.client().post(batch -> batch.send(2).signalled());
    pair.client().expect(2, CompletionKind.SEND);
    assertThat(pair.server().expect(1, CompletionKind.RECEIVE).length()).isZero();
    inbox.assertUntouched();
    pair.probe();
  }

  @Test
  default void largeMessagesCrossInBothDirectionsAtOnce(Rig rig) {
    Pair pair = rig.connect();
    pair.probe();
    int size = 1 << 20;
    Memory atClient = pair.client().receive(1, size);
    Memory atServer = pair.server().receive(1, size);
    Memory fromClient = pair.client().send(2, size);
    Memory fromServer = pair.server().send(2, size);
    for (Side side : List.of(pair.client(), pair.server())) {
      List<Done> both = List.of(side.next(), side.next());
      assertThat(both).extracting(Done::status).containsOnly(SUCCESS);
      assertThat(both).extracting(Done::id).containsExactlyInAnyOrder(1L, 2L);
    }
    atClient.assertHolds(fromServer);
    atServer.assertHolds(fromClient);
  }

  @Test
  default void aMessageIsGatheredAndScatteredUpToTheLimit(Rig rig) {
    int count = rig.resolve().capabilities.maxBuffers();
    Pair pair = rig.connect(spec -> spec.withMaxBuffers(count));
    Memory source = pair.client().memory(count * 400);
    Memory inbox = pair.server().memory(count * 500);
    ReceiveBatch receives = new ReceiveBatch(1, count);
    SendBatch sends = new SendBatch(1, count);
    ReceiveRequest receive = receives.receive(1);
    SendRequest send = sends.send(2).signalled();
    for (int i = 0; i < count; i++) {
      receive.buffer(inbox.region, i * 500L, 300);
      send.buffer(source.region, (count - 1L - i) * 400, 300);
    }
    pair.server().post(receives);
    pair.client().post(sends);

    assertThat(pair.server().expect(1, CompletionKind.RECEIVE).length()).isEqualTo(count * 300);
    for (int i = 0; i < count; i++) {
      inbox.assertHolds(i * 500, source, (count - 1 - i) * 400, 300);
      inbox.assertUntouched(i * 500 + 300, 200);
    }
  }

  @Test
  default void theBuffersOfTheTwoEndsNeedNotLineUp(Rig rig) {
    Pair pair = rig.connectWithBuffers(2);
    Memory first = pair.client().memory(10);
    Memory second = pair.client().memory(30);
    Memory head = pair.server().memory(25);
    Memory tail = pair.server().memory(25);
    ReceiveBatch receives = new ReceiveBatch(1, 2);
    receives.receive(1).buffer(head.region, 0, 25).buffer(tail.region, 0, 25);
    pair.server().post(receives);
    pair.client()
        .post(batch -> batch.send(2).buffer(first.region, 0, 10).buffer(second.region, 0, 30));

    assertThat(pair.server().expect(1, CompletionKind.RECEIVE).length()).isEqualTo(40);
    head.assertHolds(0, first, 0, 10);
    head.assertHolds(10, second, 0, 15);
    tail.assertHolds(0, second, 15, 15);
    tail.assertUntouched(15, 10);
  }

  @Test
  default void aSendCarriesAnImmediate(Rig rig) {
    Pair pair = rig.connect();
    Memory message = pair.client().memory(16);
    Consumer<SendBatch> send =
        batch -> batch.send(2).buffer(message.region, 0, 16).immediate(0x81020304).signalled();
    if (!pair.client().has(Feature.SEND_IMMEDIATE)) {
      pair.client().expectUnsupported(Feature.SEND_IMMEDIATE, send);
      pair.probe();
      return;
    }
    Memory inbox = pair.server().receive(1, 16);
    pair.client().post(send);
    pair.client().expect(2, CompletionKind.SEND);
    assertThat(pair.server().expect(1, CompletionKind.RECEIVE).immediate()).isEqualTo(0x81020304);
    inbox.assertHolds(message);
  }

  @Test
  default void sendsAndReceivesCompleteOnTheirOwnQueues(Rig rig) {
    Side client = rig.resolve();
    CompletionQueue sends = client.completions;
    CompletionQueue receives = client.device.createCompletionQueue(Side.DEPTH);
    client.open(new QueuePairSpec(sends, receives, 4, 4, 1, 0, null, false));
    client.endpoint.connect(Rig.PLAIN);
    Pair pair = new Pair(client, rig.incoming().open()).accept(Rig.PLAIN);
    pair.probe();
    client.receive(1, 8);
    pair.server().send(2, 8);
    pair.server().expect(2, CompletionKind.SEND);
    client.expectNoCompletion();
    client.completions = receives;
    client.expect(1, CompletionKind.RECEIVE);
  }
}
