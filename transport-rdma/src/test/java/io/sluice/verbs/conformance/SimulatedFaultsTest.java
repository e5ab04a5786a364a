package io.sluice.verbs.conformance;

import static io.sluice.verbs.CompletionStatus.GENERAL_ERR;
import static io.sluice.verbs.CompletionStatus.SUCCESS;
import static io.sluice.verbs.CompletionStatus.WR_FLUSH_ERR;
import static io.sluice.verbs.VerbsException.Reason.NOT_PERMITTED;
import static io.sluice.verbs.conformance.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.sluice.fabrics.SimulatedHost;
import io.sluice.fabrics.SimulatedNetwork;
import io.sluice.verbs.Address;
import io.sluice.verbs.AddressHandleAttributes;
import io.sluice.verbs.CompletionKind;
import io.sluice.verbs.CompletionStatus;
import io.sluice.verbs.Endpoint;
import io.sluice.verbs.Fabric;
import io.sluice.verbs.Gid;
import io.sluice.verbs.LinkLayer;
import io.sluice.verbs.MemoryWindow;
import io.sluice.verbs.QueuePair;
import io.sluice.verbs.QueuePairState;
import io.sluice.verbs.ReceiveBatch;
import io.sluice.verbs.SendBatch;
import io.sluice.verbs.SendRequest;
import io.sluice.verbs.ServiceType;
import io.sluice.verbs.Verb;
import io.sluice.verbs.VerbsException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The faults that a test can plan on a {@link SimulatedHost}, which here has both ends. */
class SimulatedFaultsTest {
  private static final Gid GROUP = new Gid(0xff0eL << 48, 1);

  private final SimulatedNetwork network = new SimulatedNetwork(1, () -> 0, LinkLayer.ROCE);
  private final SimulatedHost host = network.host("both");

  @AutoClose private final Rig rig = new Rig(new SimulatedSubject(host));

  @ParameterizedTest
  @EnumSource
  void onlyTheNthCallOfAVerbFailsAndItCanBeMadeAgain(Verb verb) {
    List<Runnable> calls = IntStream.range(0, 3).mapToObj(i -> prepare(verb, i)).toList();
    host.failCall(verb, 2, NOT_PERMITTED);

    calls.get(0).run();
    int objects = host.openObjects();
    assertRefused(NOT_PERMITTED, calls.get(1)::run);
    assertThat(host.openObjects()).isEqualTo(objects);
    calls.get(2).run();

    if (verb == Verb.POLL) {
      assertRefused(calls.get(1)::run);
    } else {
      calls.get(1).run();
    }
  }

  /** One call of {@code verb}, on objects of its own. */
  private Runnable prepare(Verb verb, int number) {
    Pair pair = rig.connect();
    Side side = pair.client();
    QueuePair queuePair = side.queuePair;
    Fabric fabric = side.host.fabric;
    Address name = Address.parse("sim://name-" + number);
    return switch (verb) {
      case ALLOCATE_DOMAIN -> side.device::allocateDomain;
      case REGISTER -> () -> side.memory(8);
      case ALLOCATE_WINDOW -> () -> side.domain.allocateWindow(MemoryWindow.Type.TWO);
      case CREATE_COMPLETION_QUEUE -> () -> side.device.createCompletionQueue(1);
      case CREATE_QUEUE_PAIR -> rig.resolve()::open;
      case CREATE_SHARED_RECEIVE_QUEUE -> () -> side.domain.createSharedReceiveQueue(1, 1);
      case CREATE_ADDRESS_HANDLE ->
          () -> side.domain.createAddressHandle(AddressHandleAttributes.toGid(1, 0, GROUP));
      case MODIFY_QUEUE_PAIR ->
          () -> queuePair.modify(QueuePairState.ERROR, queuePair.attributes());
      case QUERY -> queuePair::state;
      case POST_SEND -> posting(queuePair, () -> queuePair.post(Side.batch(b -> b.write(1, 0, 0))));
      case POST_RECEIVE -> posting(queuePair, () -> queuePair.post(receives(1)));
      case POLL ->
          () -> {
            if (side.completions.poll(_ -> {}, 1) < 0) {
              throw new VerbsException(NOT_PERMITTED, "A poll gives no reason.");
            }
          };
      case ARM -> side.completions::arm;
      case LISTEN -> () -> fabric.listen(name, 1, ServiceType.RELIABLE);
      case RESOLVE -> () -> fabric.resolve(name, Rig.PATIENCE, ServiceType.RELIABLE);
      case ADOPT -> {
        Endpoint.Detached detached = request().endpoint.detach();
        yield () -> fabric.adopt(detached);
      }
      case CONNECT -> {
        Endpoint endpoint = rig.resolve().open().endpoint;
        yield () -> endpoint.connect(Rig.PLAIN);
      }
      case ACCEPT -> {
        Endpoint endpoint = request().open().endpoint;
        yield () -> endpoint.accept(Rig.PLAIN);
      }
      case REJECT -> {
        Endpoint endpoint = request().endpoint;
        yield () -> endpoint.reject(new byte[0]);
      }
      case DISCONNECT -> side.endpoint::disconnect;
      case JOIN_MULTICAST -> {
        QueuePair member = side.domain.createQueuePair(ServiceType.DATAGRAM, side.spec());
        yield () -> member.attachMulticast(GROUP, 0);
      }
      case LEAVE_MULTICAST -> {
        QueuePair member = side.domain.createQueuePair(ServiceType.DATAGRAM, side.spec());
        member.attachMulticast(GROUP, 0);
        yield () -> member.detachMulticast(GROUP, 0);
      }
      case CLOSE -> queuePair::close;
    };
  }

  private Side request() {
    rig.dial(Rig.PLAIN);
    return rig.incoming();
  }

  private static Runnable posting(QueuePair queuePair, IntSupplier post) {
    return () -> {
      if (post.getAsInt() == 0) {
        throw queuePair.postFailure();
      }
    };
  }

  private static ReceiveBatch receives(long id) {
    ReceiveBatch batch = new ReceiveBatch(1, 1);
    batch.receive(id);
    return batch;
  }

  @Test
  void eachRequestOfABatchCountsAsACall() {
    Side client = rig.connect().client();
    SendBatch four =
        Side.batch(b -> IntStream.range(0, 4).forEach(i -> b.write(i, 0, 0).signalled()));
    host.failCall(Verb.POST_SEND, 3, NOT_PERMITTED);

    assertThat(client.queuePair.post(four)).isEqualTo(2);

    assertThat(client.queuePair.postFailure().reason()).isEqualTo(NOT_PERMITTED);
    client.expect(0, CompletionKind.WRITE);
    client.expect(1, CompletionKind.WRITE);
    client.expectNoCompletion();
  }

  @Test
  void anotherHostsPlanChangesNothingHere() {
    network.host("other").failCall(Verb.POST_SEND, 1, NOT_PERMITTED);
    network.host("other").failRequest(_ -> true, GENERAL_ERR, 1);

    rig.connect().probe();
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "SUCCESS")
  void aChosenSendEndsInItsTurnWithoutLeaving(CompletionStatus status) {
    Pair pair = rig.connect();
    Side client = pair.client();
    pair.server().receive(11, 8);
    Memory second = pair.server().receive(12, 8);
    host.failRequest(request -> request.id() == 2, status, 0x87);

    IntStream.rangeClosed(1, 3).forEach(id -> client.send(id, 8));

    assertThat(client.expect(1, SUCCESS).vendorError()).isZero();
    assertThat(client.expect(2, status).vendorError()).isEqualTo(0x87);
    assertThat(client.expect(3, WR_FLUSH_ERR).vendorError()).isZero();
    assertThat(client.queuePair.state()).isEqualTo(QueuePairState.ERROR);
    second.assertUntouched();
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "SUCCESS")
  void aChosenReceiveEndsWhenItsMessageComes(CompletionStatus status) {
    Pair pair = rig.connect();
    host.failRequest(request -> request.id() == 1, status, -5);
    Memory inbox = pair.server().receive(1, 8);
    assertThat(pair.server().poll(1)).isEmpty();

    pair.client().send(2, 8);

    assertThat(pair.server().expect(1, status).vendorError()).isEqualTo(-5);
    pair.client().expect(2, CompletionStatus.REM_OP_ERR);
    inbox.assertUntouched();
  }

  @Test
  void anObserverSeesEachRequestThatWasTakenInOrder() {
    Pair pair = rig.connect();
    Side client = pair.client();
    Memory remote = pair.server().memory(8);
    List<String> seen = new ArrayList<>();
    host.onPost(
        (request, number) ->
            seen.add(
                "%d: %s %d of %d"
                    .formatted(
                        number,
                        request instanceof SendRequest send ? send.operation() : "receive",
                        request.id(),
                        request.totalBytes())));

    client.receive(1, 64);
    client.read(2, client.memory(8), remote.address(), remote.key());
    client.queuePair.post(Side.batch(batch -> batch.fetchAndAdd(3, 0, 0, 1)));
    client.domain.createSharedReceiveQueue(1, 1).post(receives(4));

    int number = client.queuePair.number();
    assertThat(seen)
        .containsExactly(
            number + ": receive 1 of 64", number + ": READ 2 of 8", "0: receive 4 of 0");
  }

  @Test
  void aPlanThatCouldNeverFailIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> host.failCall(Verb.ARM, 0, NOT_PERMITTED));
    assertThatIllegalArgumentException().isThrownBy(() -> host.failRequest(_ -> true, SUCCESS, 0));
  }
}
