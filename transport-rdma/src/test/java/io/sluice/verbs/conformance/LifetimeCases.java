package io.sluice.verbs.conformance;

import static io.sluice.verbs.ConnectionEvent.Type.DISCONNECTED;
import static io.sluice.verbs.VerbsException.Reason.BUSY;
import static io.sluice.verbs.VerbsException.Reason.INVALID;
import static io.sluice.verbs.conformance.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.verbs.Address;
import io.sluice.verbs.Fabric;
import io.sluice.verbs.ReceiveBatch;
import io.sluice.verbs.SendBatch;
import io.sluice.verbs.ServiceType;
import org.junit.jupiter.api.Test;

/** Closing: in order, out of order, twice, and what is left afterwards. */
interface LifetimeCases {
  @Test
  default void whatIsInUseRefusesToClose(Rig rig) {
    Pair pair = rig.connect();
    assertRefused(BUSY, pair.client().completions::close);
    assertRefused(BUSY, pair.client().domain::close);
    pair.probe();
  }

  @Test
  default void aRegionHoldsItsDomain(Rig rig) {
    Side side = rig.resolve();
    Memory memory = side.memory(8);
    assertRefused(BUSY, side.domain::close);
    memory.region.close();
    side.domain.close();
  }

  @Test
  default void whatIsClosedClosesAgainAndRefusesUse(Rig rig) {
    Side side = rig.connect().client();
    Memory memory = side.memory(8);
    SendBatch sends = Side.batch(batch -> batch.send(1).buffer(memory.region, 0, 8));
    ReceiveBatch receives = new ReceiveBatch(1, 1);
    receives.receive(2).buffer(memory.region, 0, 8);
    for (int i = 0; i < 2; i++) {
      side.queuePair.close();
      side.endpoint.close();
      side.completions.close();
      memory.region.close();
      side.domain.close();
      rig.listener().close();
    }
    assertThat(side.queuePair.post(receives)).isZero();
    assertClosed(side, sends);
  }

  @Test
  default void closingAFabricClosesAllThatIsOnIt(Rig rig) {
    Pair pair = rig.connect();
    Side side = pair.client();
    Address address = rig.listener().address();
    Memory memory = side.receive(1, 8);
    SendBatch sends = Side.batch(batch -> batch.send(2).buffer(memory.region, 0, 8));
    Fabric fabric = rig.release(rig.active);
    fabric.close();
    fabric.close();
    fabric.wakeUp();

    pair.server().expect(DISCONNECTED);
    assertClosed(side, sends);
    assertRefused(() -> fabric.resolve(address, Rig.PATIENCE, ServiceType.RELIABLE));
    assertRefused(side.device::allocateDomain);
    side.queuePair.close();
    memory.region.close();
    side.endpoint.close();
  }

  @Test
  default void aClosedRegionCannotBeSent(Rig rig) {
    Pair pair = rig.connect();
    Memory source = pair.client().memory(8);
    Memory target = pair.server().memory(8);
    SendBatch write =
        Side.batch(
            batch ->
                batch
                    .write(1, target.address(), target.key())
                    .buffer(source.region, 0, 8)
                    .signalled());
    source.region.close();
    if (pair.client().queuePair.post(write) == 0) {
      assertThat(pair.client().queuePair.postFailure().reason()).isEqualTo(INVALID);
    } else {
      pair.client().expectBadLocalBuffer(1);
    }
    rig.linger();
    target.assertUntouched();
  }

  @Test
  default void aClosedQueuePairTouchesNoBuffer(Rig rig) {
    Pair pair = rig.connect();
    Memory inbox = pair.server().receive(1, 8);
    Memory target = pair.server().memory(8);
    Memory source = pair.client().memory(8);
    pair.server().queuePair.close();
    // The post may be refused, if the news of the close is here first.
    pair.client()
        .queuePair
        .post(
            Side.batch(
                batch -> {
                  batch.write(2, target.address(), target.key()).buffer(source.region, 0, 8);
                  batch.send(3).buffer(source.region, 0, 8).signalled();
                }));
    rig.linger();
    inbox.assertUntouched();
    target.assertUntouched();
  }

  private static void assertClosed(Side side, SendBatch sends) {
    assertThat(side.queuePair.post(sends)).isZero();
    assertThat(side.queuePair.postFailure().reason()).isEqualTo(INVALID);
    assertThat(side.completions.poll(completion -> {}, 1)).isEqualTo(-1);
    assertRefused(side.queuePair::attributes);
    assertRefused(side.completions::arm);
    assertRefused(() -> side.memory(8));
    assertRefused(() -> side.endpoint.connect(Rig.PLAIN));
  }
}
