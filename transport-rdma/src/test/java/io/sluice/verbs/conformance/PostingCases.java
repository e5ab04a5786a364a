package io.sluice.verbs.conformance;

import static io.sluice.verbs.VerbsException.Reason.LIMIT_REACHED;
import static io.sluice.verbs.conformance.Refusals.assertUnsupported;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.sluice.verbs.Completion;
import io.sluice.verbs.CompletionKind;
import io.sluice.verbs.Feature;
import io.sluice.verbs.ReceiveBatch;
import io.sluice.verbs.ReceiveRequest;
import io.sluice.verbs.SendBatch;
import io.sluice.verbs.SendRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Batches, partial posts, inline data, selective signalling and the extended interfaces. */
interface PostingCases {
  @Test
  default void aBatchCompletesInOrderAndIsFreeAtOnce(Rig rig) {
    Pair pair = rig.connect();
    Memory source = pair.client().memory(Side.DEPTH * 32);
    Memory inbox = pair.server().memory(Side.DEPTH * 32);
    ReceiveBatch receives = new ReceiveBatch(Side.DEPTH, 1);
    SendBatch sends = new SendBatch(Side.DEPTH, 1);
    for (int i = 0; i < Side.DEPTH; i++) {
      receives.receive(i).buffer(inbox.region, i * 32L, 32);
      sends.send(100L + i).buffer(source.region, i * 32L, 32).signalled();
    }
    pair.server().post(receives);
    receives.clear().receive(-1).buffer(inbox.region, 7, 1);
    pair.client().post(sends);
    sends.clear().write(-1, 0, 0).buffer(source.region, 7, 1);

    for (int i = 0; i < Side.DEPTH; i++) {
      pair.client().expect(100L + i, CompletionKind.SEND);
      pair.server().expect(i, CompletionKind.RECEIVE);
    }
    inbox.assertHolds(source);
  }

  @Test
  default void anEmptyBatchPostsNothing(Rig rig) {
    Pair pair = rig.connect();
    assertThat(pair.client().queuePair.post(new SendBatch(1, 1))).isZero();
    assertThat(pair.server().queuePair.post(new ReceiveBatch(1, 1))).isZero();
    pair.probe();
  }

  @Test
  default void aBatchStopsAtItsFirstBadRequest(Rig rig) {
    Pair pair = rig.connect(spec -> spec.withInlineBytes(32));
    Side client = pair.client();
    int tooLong = client.queuePair.maxInlineBytes() + 1;
    Memory source = client.memory(8 + tooLong);
    Memory target = pair.server().memory(16 + tooLong);
    SendBatch batch = new SendBatch(3, 1);
    batch.write(1, target.address(), target.key()).buffer(source.region, 0, 8).signalled();
    batch
        .write(2, target.address() + 16, target.key())
        .buffer(source.region, 0, tooLong)
        .inline()
        .signalled();
    batch.write(3, target.address() + 8, target.key()).buffer(source.region, 0, 8).signalled();

    assertThat(client.queuePair.post(batch)).isEqualTo(1);
    assertThat(client.queuePair.postFailure().getMessage()).isNotBlank();
    client.expect(1, CompletionKind.WRITE);
    pair.probe();
    target.assertHolds(0, source, 0, 8);
    target.assertUntouched(8, 8 + tooLong);
  }

  @Test
  default void moreBuffersThanTheDeviceTakesAreRefused(Rig rig) {
    Pair pair = rig.connect();
    Side client = pair.client();
    int count = client.capabilities.maxBuffers() + 1;
    Memory memory = client.memory(count);
    SendBatch sends = new SendBatch(1, count);
    ReceiveBatch receives = new ReceiveBatch(1, count);
    SendRequest send = sends.send(1).signalled();
    ReceiveRequest receive = receives.receive(2);
    for (int i = 0; i < count; i++) {
      send.buffer(memory.region, i, 1);
      receive.buffer(memory.region, i, 1);
    }
    assertThat(client.queuePair.post(sends)).isZero();
    assertThat(client.queuePair.post(receives)).isZero();
    pair.probe();
    pair.reversed().probe();
  }

  @Test
  default void aFullSendQueueTakesPartOfABatch(Rig rig) {
    Pair pair = rig.connect();
    Side client = pair.client();
    Memory source = client.memory(8);
    Memory target = pair.server().memory(8);
    // A device may round the depth up.
    SendBatch batch = new SendBatch(8 * Side.DEPTH, 1);
    for (int i = 0; i < 8 * Side.DEPTH; i++) {
      batch.write(i, target.address(), target.key()).buffer(source.region, 0, 8).signalled();
    }
    int taken = client.queuePair.post(batch);
    assertThat(taken).isBetween(Side.DEPTH, batch.size() - 1);
    assertThat(client.queuePair.postFailure().reason()).isEqualTo(LIMIT_REACHED);
    for (int i = 0; i < taken; i++) {
      client.expect(i, CompletionKind.WRITE);
    }
    pair.probe();
  }

  @Test
  default void aFullReceiveQueueTakesPartOfABatch(Rig rig) {
    Side server = rig.connect().server();
    Memory inbox = server.memory(8);
    ReceiveBatch batch = new ReceiveBatch(8 * Side.DEPTH, 1);
    for (int i = 0; i < 8 * Side.DEPTH; i++) {
      batch.receive(i).buffer(inbox.region, 0, 8);
    }
    assertThat(server.queuePair.post(batch)).isBetween(Side.DEPTH, batch.size() - 1);
    assertThat(server.queuePair.postFailure().reason()).isEqualTo(LIMIT_REACHED);
  }

  @Test
  default void inlineDataIsCopiedDuringThePost(Rig rig) {
    int buffers = Math.min(2, rig.resolve().capabilities.maxBuffers());
    Pair pair = rig.connect(spec -> spec.withInlineBytes(64).withMaxBuffers(buffers));
    Side client = pair.client();
    int size = client.queuePair.maxInlineBytes();
    if (rig.subject.column().isPresent()) {
      assertThat(size).isGreaterThanOrEqualTo(64);
    }
    assumeTrue(size > 0, "the device takes no inline data");
    int split = buffers == 1 ? size : 9;
    Memory source = client.memory(size);
    Memory target = pair.server().memory(size);
    Memory inbox = pair.server().receive(1, size);
    client.post(
        batch -> {
          batch.write(2, target.address(), target.key()).buffer(source.region, 0, size).inline();
          SendRequest send = batch.send(3).buffer(source.region, 0, split).inline().signalled();
          if (split < size) {
            send.buffer(source.region, split, size - split);
          }
        });
    source.segment.fill((byte) 0);

    client.expect(3, CompletionKind.SEND);
    pair.server().expect(1, CompletionKind.RECEIVE);
    inbox.assertHolds(source);
    target.assertHolds(source);
  }

  @Test
  default void oneSignalledRequestFreesThePlacesBeforeIt(Rig rig) {
    Pair pair = rig.connect();
    int rounds = 8;
    Memory source = pair.client().memory(rounds * Side.DEPTH);
    Memory target = pair.server().memory(rounds * Side.DEPTH);
    SendBatch batch = new SendBatch(Side.DEPTH, 1);
    for (int i = 0; i < source.size; i++) {
      SendRequest write =
          batch.write(i, target.address() + i, target.key()).buffer(source.region, i, 1);
      if (batch.size() == Side.DEPTH) {
        write.signalled();
        pair.client().post(batch);
        pair.client().expect(i, CompletionKind.WRITE);
        batch.clear();
      }
    }
    pair.probe();
    target.assertHolds(source);
  }

  @Test
  default void aCompletionHandlerMayPost(Rig rig) {
    Pair pair = rig.connect();
    Side server = pair.server();
    Memory inbox = server.receive(1, 16);
    Memory echo = pair.client().receive(2, 16);
    Memory message = pair.client().memory(16);
    pair.client().post(batch -> batch.send(3).buffer(message.region, 0, 16));
    Consumer<Completion> reply =
        received -> {
          server.post(batch -> batch.send(4).buffer(inbox.region, 0, received.length()));
          assertThat(received.id()).isEqualTo(1);
        };
    rig.until("the message", () -> server.completions.poll(reply, 1) == 1);
    pair.client().expect(2, CompletionKind.RECEIVE);
    echo.assertHolds(message);
  }

  @Test
  default void theExtendedInterfacePosts(Rig rig) {
    Side probe = rig.resolve();
    if (!probe.has(Feature.EXTENDED_POST)) {
      assertUnsupported(Feature.EXTENDED_POST, () -> probe.open(probe.spec().withExtendedPost()));
      return;
    }
    Pair pair = rig.connect(spec -> spec.withExtendedPost().withMaxBuffers(2).withInlineBytes(64));
    Memory source = pair.client().memory(48);
    Memory sink = pair.client().memory(48);
    Memory target = pair.server().memory(48);
    Memory inbox = pair.server().receive(1, 48);
    pair.client()
        .post(
            batch -> {
              batch
                  .write(2, target.address(), target.key())
                  .buffer(source.region, 0, 8)
                  .buffer(source.region, 8, 40);
              batch.read(3, target.address(), target.key()).buffer(sink.region, 0, 48).signalled();
              batch
                  .send(4)
                  .buffer(source.region, 0, 8)
                  .buffer(source.region, 8, 40)
                  .inline()
                  .signalled();
            });
    pair.client().expect(3, CompletionKind.READ);
    pair.client().expect(4, CompletionKind.SEND);
    assertThat(pair.server().expect(1, CompletionKind.RECEIVE).length()).isEqualTo(48);
    sink.assertHolds(source);
    inbox.assertHolds(source);
  }

  @Test
  default void theExtendedInterfacePolls(Rig rig) {
    Side client = rig.resolve();
    if (!client.has(Feature.EXTENDED_POLL)) {
      assertUnsupported(
          Feature.EXTENDED_POLL, () -> client.device.createExtendedCompletionQueue(8));
      return;
    }
    client.completions = client.device.createExtendedCompletionQueue(8);
    client.open().endpoint.connect(Rig.PLAIN);
    Pair pair = new Pair(client, rig.incoming().open()).accept(Rig.PLAIN);
    // Enough rounds to wrap the ring, each polling past its last entry.
    for (long id = 0; id < 20; id++) {
      pair.server().receive(id, 8);
      client.send(id, 8);
      pair.server().expect(id, CompletionKind.RECEIVE);
      List<Done> polled = new ArrayList<>();
      rig.until("a completion", () -> polled.addAll(client.poll(8)));
      assertThat(polled).extracting(Done::id).containsExactly(id);
    }
    pair.reversed().probe();
  }
}
