package io.sluice.verbs.conformance;

import static io.sluice.verbs.CompletionStatus.REM_ACCESS_ERR;
import static io.sluice.verbs.CompletionStatus.REM_INV_REQ_ERR;
import static io.sluice.verbs.CompletionStatus.REM_OP_ERR;
import static io.sluice.verbs.CompletionStatus.RNR_RETRY_EXC_ERR;
import static io.sluice.verbs.CompletionStatus.SUCCESS;
import static io.sluice.verbs.CompletionStatus.WR_FLUSH_ERR;
import static io.sluice.verbs.ConnectionEvent.Type.DISCONNECTED;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.verbs.AsyncEvent;
import io.sluice.verbs.CompletionKind;
import io.sluice.verbs.ConnectParameters;
import io.sluice.verbs.QueuePairSpec;
import io.sluice.verbs.QueuePairState;
import io.sluice.verbs.SendBatch;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Faults of a connection, and what becomes of the work around them. */
interface FailureCases {
  @Test
  default void aSendWithNoReceiveFails(Rig rig) {
    Pair pair = rig.connect();
    pair.client().send(1, 8);
    pair.client().expectFault(1, RNR_RETRY_EXC_ERR);
    pair.server().expectNoCompletion();
  }

  @Test
  default void endlessRetriesOutlastALateReceiveExceptOnIwarp(Rig rig) {
    Side client = rig.dial(Rig.PLAIN);
    Side server = rig.incoming().open();
    new Pair(client, server).accept(new ConnectParameters(new byte[0], 4, 4, 6, 7));
    Memory message = client.send(1, 8);
    if (client.isIwarp()) {
      client.expect(DISCONNECTED);
      return;
    }
    client.expectNoCompletion();
    Memory inbox = server.receive(2, 8);
    client.expect(1, CompletionKind.SEND);
    server.expect(2, CompletionKind.RECEIVE);
    inbox.assertHolds(message);
  }

  @Test
  default void aReceiveTooSmallFailsBothEnds(Rig rig) {
    Pair pair = rig.connect();
    Memory inbox = pair.server().receive(1, 63);
    pair.client().send(2, 64);
    if (pair.client().isIwarp()) {
      pair.client().expect(DISCONNECTED);
    } else {
      Done refused = pair.client().next();
      assertThat(refused.id()).isEqualTo(2);
      assertThat(refused.status()).isIn(REM_INV_REQ_ERR, REM_OP_ERR);
      rig.found(Trait.SMALL_RECEIVE_STATUS, refused.status() == REM_INV_REQ_ERR);
      pair.client().awaitState(QueuePairState.ERROR);
    }
    Done failed = pair.server().next();
    assertThat(failed.id()).isEqualTo(1);
    assertThat(failed.status()).isNotEqualTo(SUCCESS);
    inbox.assertGuardsIntact();
  }

  @Test
  default void aPeerWithNoResponderResourcesServesNoRead(Rig rig) {
    Side client = rig.dial(Rig.PLAIN);
    Side server = rig.incoming().open();
    new Pair(client, server).accept(ConnectParameters.of(new byte[0], 0)).probe();
    Memory source = server.memory(8);
    Memory sink = client.memory(8);
    client.queuePair.post(
        Side.batch(
            batch ->
                batch
                    .read(1, source.address(), source.key())
                    .buffer(sink.region, 0, 8)
                    .signalled()));
    // The READ may be refused by either end, or wait for a turn that never comes. But siw gives the
    // initiator the depth that it asked for, whatever the acceptor offers.
    if (rig.hasUnless(
        Trait.RESPONDER_RESOURCES,
        () -> client.poll(1).stream().anyMatch(done -> done.status() == SUCCESS))) {
      sink.assertUntouched();
    } else {
      sink.assertHolds(source);
    }
  }

  @Test
  default void aFaultCompletesUnsignalledWorkAndFlushesTheRest(Rig rig) {
    Pair pair = rig.connect();
    Side client = pair.client();
    Memory local = client.memory(8);
    Memory remote = pair.server().memory(8);
    client.receive(4, 8);
    client.post(
        batch -> {
          batch.read(1, remote.address() + 1, remote.key()).buffer(local.region, 0, 8);
          batch
              .write(2, remote.address(), remote.key())
              .buffer(local.region, 0, 8)
              .fenced()
              .signalled();
          batch.send(3).buffer(local.region, 0, 8).signalled();
        });
    List<Done> all = List.of(client.next(), client.next(), client.next(), client.next());

    assertThat(all).extracting(Done::id).containsSubsequence(1L, 2L, 3L).contains(4L);
    for (Done done : all) {
      if (done.id() != 1) {
        assertThat(done.status()).isEqualTo(WR_FLUSH_ERR);
      } else if (client.isIwarp()) {
        assertThat(done.status()).isNotEqualTo(SUCCESS);
      } else {
        assertThat(done.status()).isEqualTo(REM_ACCESS_ERR);
      }
    }
    remote.assertUntouched();
  }

  @Test
  default void failingAQueuePairFlushesItsReceivesInOrder(Rig rig) {
    Side client = rig.connect().client();
    for (int id = 0; id < 3; id++) {
      client.receive(id, 8);
    }
    client.queuePair.modify(QueuePairState.ERROR, client.queuePair.attributes());
    for (int id = 0; id < 3; id++) {
      client.expect(id, WR_FLUSH_ERR);
    }
    client.awaitState(QueuePairState.ERROR);
  }

  @Test
  default void aSendAfterDisconnectIsRefusedFlushedOrOnIwarpLost(Rig rig) {
    Pair pair = rig.connect();
    pair.disconnect();
    int posted = pair.client().queuePair.post(Side.batch(batch -> batch.send(1).signalled()));
    if (!rig.found(Trait.POSTS_AFTER_FAILURE, posted == 1)) {
      assertThat(pair.client().queuePair.postFailure().getMessage()).isNotBlank();
      pair.client().expectNoCompletion();
    } else if (pair.client().isIwarp()) {
      rig.linger();
      assertThat(pair.client().poll(1)).allMatch(done -> done.status() == WR_FLUSH_ERR);
    } else {
      pair.client().expect(1, WR_FLUSH_ERR);
    }
  }

  @Test
  default void aFaultLeavesOtherConnectionsAlone(Rig rig) {
    Pair healthy = rig.connect();
    Pair doomed = rig.connect();
    Memory theirs = healthy.server().memory(8);
    doomed.expectWriteRefused(theirs, theirs.address(), theirs.key());
    healthy.probe();
    healthy.reversed().probe();
  }

  @Test
  default void overrunningACompletionQueueRuinsIt(Rig rig) {
    Side client = rig.resolve();
    client.completions = client.device.createCompletionQueue(2);
    int count = client.completions.capacity() + 2;
    client.open(QueuePairSpec.of(client.completions, count, 1)).endpoint.connect(Rig.PLAIN);
    Pair pair = new Pair(client, rig.incoming().open()).accept(Rig.PLAIN);
    Memory target = pair.server().memory(8);
    SendBatch batch = new SendBatch(count, 1);
    for (int i = 0; i < count; i++) {
      batch.write(i, target.address(), target.key()).signalled();
    }
    client.post(batch);
    rig.active.await(AsyncEvent.Type.CQ_ERR, client.completions);
    assertThat(client.completions.poll(completion -> {}, count)).isEqualTo(-1);
  }
}
