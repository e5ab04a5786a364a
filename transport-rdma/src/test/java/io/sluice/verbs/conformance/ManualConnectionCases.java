package io.sluice.verbs.conformance;

import static io.sluice.verbs.Access.LOCAL_WRITE;
import static io.sluice.verbs.CompletionStatus.RETRY_EXC_ERR;
import static io.sluice.verbs.VerbsException.Reason.INVALID;
import static io.sluice.verbs.conformance.Refusals.assertRefused;
import static io.sluice.verbs.conformance.Refusals.assertUnsupported;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.verbs.Feature;
import io.sluice.verbs.QueuePair;
import io.sluice.verbs.QueuePairAttributes;
import io.sluice.verbs.QueuePairState;
import io.sluice.verbs.ServiceType;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Queue pairs connected without the connection manager. */
interface ManualConnectionCases {
  @Test
  default void queuePairsConnectByHand(Rig rig) {
    unconnected(rig)
        .ifPresent(
            pair -> {
              join(pair);
              QueuePairAttributes attributes = pair.client().queuePair.attributes();
              assertThat(attributes.peerNumber()).isEqualTo(pair.server().queuePair.number());
              assertThat(attributes.pathMtuBytes()).isEqualTo(1024);
              assertThat(attributes.route().global().destination())
                  .isEqualTo(pair.server().gid().gid());
              pair.probe();
              pair.reversed().probe();
            });
  }

  @Test
  default void noStateCanBeSkipped(Rig rig) {
    unconnected(rig)
        .ifPresent(
            pair -> {
              QueuePair queuePair = pair.client().queuePair;
              assertRefused(
                  INVALID, () -> queuePair.modify(QueuePairState.READY_TO_SEND, settings(pair)));
              assertThat(queuePair.state()).isEqualTo(QueuePairState.RESET);
            });
  }

  @Test
  default void aFailedQueuePairIsResetAndConnectedAgain(Rig rig) {
    unconnected(rig)
        .ifPresent(
            pair -> {
              join(pair);
              pair.probe();
              Memory target = pair.server().memory(8, LOCAL_WRITE);
              pair.expectWriteRefused(target, target.address(), target.key());
              step(pair, QueuePairState.RESET);
              join(pair);
              pair.probe();
              pair.reversed().probe();
            });
  }

  @Test
  default void aSilentPeerExhaustsTheRetries(Rig rig) {
    unconnected(rig)
        .ifPresent(
            pair -> {
              join(pair);
              pair.server().queuePair.close();
              pair.client().send(1, 8);
              pair.client().expectFault(1, RETRY_EXC_ERR);
            });
  }

  /** Two new queue pairs; or, on a device that cannot make them, asserts the refusal. */
  private static Optional<Pair> unconnected(Rig rig) {
    // The managed connection only finds the devices and their GIDs.
    Pair pair = rig.connect();
    Side client = pair.client();
    if (!client.has(Feature.MANUAL_CONNECTION)) {
      assertUnsupported(
          Feature.MANUAL_CONNECTION,
          () -> client.domain.createQueuePair(ServiceType.RELIABLE, client.spec()));
      return Optional.empty();
    }
    for (Side side : List.of(client, pair.server())) {
      side.queuePair = side.domain.createQueuePair(ServiceType.RELIABLE, side.spec());
      assertThat(side.queuePair.state()).isEqualTo(QueuePairState.RESET);
    }
    return Optional.of(pair);
  }

  private static void join(Pair pair) {
    step(pair, QueuePairState.INIT);
    step(pair, QueuePairState.READY_TO_RECEIVE);
    step(pair, QueuePairState.READY_TO_SEND);
  }

  private static void step(Pair pair, QueuePairState state) {
    for (Pair view : List.of(pair, pair.reversed())) {
      view.client().queuePair.modify(state, settings(view));
      assertThat(view.client().queuePair.state()).isEqualTo(state);
    }
  }

  private static QueuePairAttributes settings(Pair pair) {
    return QueuePairAttributes.reliable(
        pair.client().routeTo(pair.server()), pair.server().queuePair.number());
  }
}
