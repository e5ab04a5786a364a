package io.sluice.verbs.conformance;

import static io.sluice.verbs.CompletionStatus.RNR_RETRY_EXC_ERR;
import static io.sluice.verbs.VerbsException.Reason.LIMIT_REACHED;
import static io.sluice.verbs.conformance.Refusals.assertUnsupported;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.verbs.AsyncEvent;
import io.sluice.verbs.CompletionKind;
import io.sluice.verbs.Feature;
import io.sluice.verbs.ProtectionDomain;
import io.sluice.verbs.ReceiveBatch;
import io.sluice.verbs.SharedReceiveQueue;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Shared receive queues. */
interface SharedReceiveCases {
  @Test
  default void connectionsDrawFromOneQueueInOrder(Rig rig) {
    Pool.open(rig)
        .ifPresent(
            pool -> {
              List<Pair> pairs = List.of(pool.connect(), pool.connect());
              for (int id = 0; id < Pool.RECEIVES; id++) {
                pool.deliver(pairs.get(id % 2), id);
              }
              Side client = pairs.getFirst().client();
              client.send(1, 8);
              client.expectFault(1, RNR_RETRY_EXC_ERR);
            });
  }

  @Test
  default void theLimitEventFiresOnce(Rig rig) {
    Pool.open(rig)
        .ifPresent(
            pool -> {
              Pair pair = pool.connect();
              pool.queue().armLimit(4);
              pool.deliver(pair, 0);
              pool.deliver(pair, 1);
              rig.linger();
              assertThat(rig.passive.count(AsyncEvent.Type.SRQ_LIMIT_REACHED, pool.queue()))
                  .isZero();
              for (int id = 2; id < 7; id++) {
                pool.deliver(pair, id);
              }
              rig.passive.await(AsyncEvent.Type.SRQ_LIMIT_REACHED, pool.queue());
              rig.linger();
              assertThat(rig.passive.count(AsyncEvent.Type.SRQ_LIMIT_REACHED, pool.queue()))
                  .isOne();
            });
  }

  @Test
  default void aFailedQueuePairLeavesTheSharedReceivesToOthers(Rig rig) {
    Pool.open(rig)
        .ifPresent(
            pool -> {
              Pair failing = pool.connect();
              Pair surviving = pool.connect();
              pool.deliver(failing, 0);
              failing.disconnect();
              rig.hasIf(
                  Trait.LAST_WQE_EVENT,
                  () ->
                      rig.passive.count(
                              AsyncEvent.Type.QP_LAST_WQE_REACHED, failing.server().queuePair)
                          > 0);
              failing.server().expectNoCompletion();
              failing.server().queuePair.close();
              pool.deliver(surviving, 1);
            });
  }

  @Test
  default void aFullSharedQueueTakesPartOfABatch(Rig rig) {
    Pool.open(rig)
        .ifPresent(
            pool -> {
              ReceiveBatch batch = new ReceiveBatch(8 * Side.DEPTH, 1);
              for (int i = 0; i < 8 * Side.DEPTH; i++) {
                batch.receive(i).buffer(pool.inbox().region, 0, 8);
              }
              assertThat(pool.queue().post(batch))
                  .isBetween(Side.DEPTH - Pool.RECEIVES, batch.size() - 1);
              assertThat(pool.queue().postFailure().reason()).isEqualTo(LIMIT_REACHED);
            });
  }

  /** A shared queue on the passive host, whose receive {@code n} fills the nth 8 bytes of inbox. */
  record Pool(Rig rig, ProtectionDomain domain, SharedReceiveQueue queue, Memory inbox) {
    static final int RECEIVES = 8;

    /** Fills a new queue in one batch; or, on a device without one, asserts the refusal. */
    static Optional<Pool> open(Rig rig) {
      Side owner = rig.connect().server();
      if (!owner.has(Feature.SHARED_RECEIVE_QUEUE)) {
        assertUnsupported(
            Feature.SHARED_RECEIVE_QUEUE,
            () -> owner.domain.createSharedReceiveQueue(Side.DEPTH, 1));
        return Optional.empty();
      }
      SharedReceiveQueue queue = owner.domain.createSharedReceiveQueue(Side.DEPTH, 1);
      Memory inbox = owner.memory(RECEIVES * 8);
      ReceiveBatch batch = new ReceiveBatch(RECEIVES, 1);
      for (long id = 0; id < RECEIVES; id++) {
        batch.receive(id).buffer(inbox.region, id * 8, 8);
      }
      assertThat(queue.post(batch)).isEqualTo(RECEIVES);
      return Optional.of(new Pool(rig, owner.domain, queue, inbox));
    }

    Pair connect() {
      Side client = rig.dial(Rig.PLAIN);
      Side server = rig.incoming();
      server.domain = domain;
      return new Pair(client, server.open(server.spec().withSharedReceives(queue)))
          .accept(Rig.PLAIN);
    }

    void deliver(Pair pair, int id) {
      Memory message = pair.client().send(id, 8);
      pair.client().expect(id, CompletionKind.SEND);
      pair.server().expect(id, CompletionKind.RECEIVE);
      inbox.assertHolds(id * 8, message, 0, 8);
    }
  }
}
