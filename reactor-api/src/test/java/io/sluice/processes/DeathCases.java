package io.sluice.processes;

import static io.sluice.ErrorCode.CONNECTION_LOST;
import static io.sluice.ErrorCode.UNAVAILABLE;
import static io.sluice.Rig.assertFails;
import static io.sluice.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Client;
import io.sluice.Connection;
import io.sluice.Node;
import io.sluice.Rig;
import io.sluice.Server;
import io.sluice.SluiceException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * A child is killed or frozen, and this JVM survives it. One child works on all the schemes at
 * once, because starting it is most of the cost.
 */
abstract class DeathCases extends WithChildren {
  private final List<String> schemes;

  /** Long enough that a healthy peer on a busy machine is not taken for a frozen one. */
  private final Duration timeout;

  private final AtomicReference<Runnable> atNextHandshake = new AtomicReference<>(() -> {});

  DeathCases(List<String> schemes, Duration timeout) {
    this.schemes = schemes;
    this.timeout = timeout;
  }

  /** The node under test, with a bystander that must be served whatever happens to the child. */
  private final class Survivor {
    final Node node;
    final List<String> addresses;
    private final List<Connection> bystanders;
    private final Footprint before;

    Survivor(Duration patience) {
      // Loads this JVM's classes, which could outlast a short time-out.
      try (Node warm = Node.create(Rig.settings().build())) {
        for (String scheme : schemes) {
          Server server = await(warm.serve(freshAddress(scheme), Workload.service(warm)));
          await(Workload.visit(warm, server.address(), random));
        }
      }
      node =
          rig.node(
              Rig.settings()
                  .peerTimeout(patience)
                  .connectTimeout(patience)
                  .accept(
                      _ -> {
                        atNextHandshake.getAndSet(() -> {}).run();
                        return true;
                      }));
      addresses =
          schemes.stream()
              .map(scheme -> await(node.serve(freshAddress(scheme), Workload.service(node))))
              .map(Server::address)
              .toList();
      bystanders = addresses.stream().map(address -> await(node.connect(address))).toList();
      serveBystanders();
      before = settled(() -> Footprint.of(node));
    }

    void serveBystanders() {
      bystanders.forEach(bystander -> await(Workload.round(node, bystander, random)));
    }

    /** The ends of the connections that are open now, other than the bystanders'. */
    List<Mono<Void>> endsOtherThan(List<Connection> earlier) {
      return node.connections().stream()
          .filter(connection -> !earlier.contains(connection))
          .map(Connection::onClose)
          .toList();
    }

    void assertUnharmed() {
      serveBystanders();
      assertFreed(before, () -> Footprint.of(node));
      serveBystanders();
    }
  }

  /** With this much patience, only the death itself can have told the survivor. */
  private Survivor patientSurvivor() {
    return new Survivor(Duration.ofHours(1));
  }

  /**
   * A dead process's RDMA connections end when its kernel says so, or else with the time-out. The
   * kernel has no word for a handshake that it had not yet been told to answer.
   */
  private Survivor survivorOfKills() {
    return schemes.contains("rdma") ? new Survivor(timeout) : patientSurvivor();
  }

  /** A child whose classes are loaded, so that it meets short time-outs. */
  private Child warmChild() {
    Child child = usedChild();
    serve(child, schemes).forEach(address -> child.ask("visit", address));
    return child;
  }

  /** Keeps a child busy with the survivor, and returns the ends of its lasting connections. */
  private static List<Mono<Void>> load(Child client, Survivor survivor) {
    List<Connection> earlier = survivor.node.connections();
    survivor.addresses.forEach(address -> client.ask("load", address, 0));
    List<Mono<Void>> ends = survivor.endsOtherThan(earlier);
    assertThat(ends).hasSameSizeAs(survivor.addresses);
    survivor.addresses.forEach(address -> client.ask("churn", address, 0));
    return ends;
  }

  /** Keeps the survivor busy with a child, and returns work that can only end by failing. */
  private List<Mono<Void>> load(Survivor survivor, List<String> addresses) {
    List<Mono<Void>> work = new ArrayList<>();
    for (String address : addresses) {
      Connection connection = await(survivor.node.connect(address));
      Mono<Void> rounds =
          Mono.defer(() -> Workload.round(survivor.node, connection, random)).repeat().then();
      work.add(started(rounds));
      work.add(started(Workload.endless(connection)));
      work.add(connection.onClose());
    }
    return work;
  }

  private static Mono<Void> started(Mono<Void> work) {
    return Mono.fromFuture(work.toFuture());
  }

  /** Connects and closes until that fails, so that the blow may land in any step of either. */
  private Mono<Void> churn(Survivor survivor, List<String> addresses) {
    return started(
        Flux.fromIterable(addresses)
            .flatMap(
                address ->
                    Mono.defer(() -> Workload.visit(survivor.node, address, random))
                        .repeat()
                        .onErrorComplete(SluiceException.class))
            .then());
  }

  /** Strikes after the child's request has come, and before it is answered. */
  private void interruptHandshake(Child client, String address, Runnable blow) {
    CompletableFuture<Void> struck = new CompletableFuture<>();
    atNextHandshake.set(
        () -> {
          blow.run();
          struck.complete(null);
        });
    client.tell("visit", address);
    await(Mono.fromFuture(struck));
  }

  @Test
  void aKilledClientIsNoticedAndFreed() {
    Survivor survivor = survivorOfKills();
    Child client = warmChild();
    List<Mono<Void>> ends = load(client, survivor);
    waitForARandomMoment();

    client.kill();

    ends.forEach(end -> assertFails(end, CONNECTION_LOST).hasMessageContaining("peer"));
    survivor.assertUnharmed();
  }

  @Test
  void aKilledServerFailsItsCallersAndRestartsWithNoCleanUp() {
    Survivor survivor = survivorOfKills();
    Child server = warmChild();
    List<String> addresses = serve(server, schemes);
    List<Client> clients = addresses.stream().map(survivor.node::client).toList();
    clients.forEach(client -> await(client.call(Workload.ECHO, new byte[1])));
    List<Mono<Void>> work = load(survivor, addresses);
    Mono<Void> churn = churn(survivor, addresses);
    waitForARandomMoment();

    server.kill();

    work.forEach(end -> assertFails(end, CONNECTION_LOST));
    await(churn);
    survivor.assertUnharmed();
    addresses.forEach(address -> assertFails(survivor.node.connect(address), UNAVAILABLE));

    Child successor = warmChild();
    addresses.forEach(address -> successor.ask("serve", address));
    for (Client client : clients) {
      assertThat(await(client.call(Workload.ECHO, new byte[] {7}))).containsExactly(7);
    }
  }

  @Test
  void aFrozenClientIsDroppedAndLearnsOfItWhenItWakes() {
    Survivor survivor = new Survivor(timeout);
    Child client = warmChild();
    Footprint idle = settled(client::footprint);
    List<Mono<Void>> ends = load(client, survivor);
    waitForARandomMoment();

    client.freeze();

    survivor.serveBystanders();
    ends.forEach(end -> assertFails(end, CONNECTION_LOST).hasMessageContaining("peerTimeout"));
    survivor.assertUnharmed();

    client.thaw();

    ends.forEach(_ -> client.assertFails(CONNECTION_LOST, "join"));
    Rig.eventually(() -> client.attempt("stop").startsWith("ok"));
    survivor.addresses.forEach(address -> client.ask("visit", address));
    assertFreed(idle, client::footprint);
  }

  @Test
  void aFrozenServerFailsItsCallersAndServesAgainWhenItWakes() {
    Survivor survivor = new Survivor(timeout);
    Child server = warmChild();
    List<String> addresses = serve(server, schemes);
    Footprint idle = settled(server::footprint);
    List<Mono<Void>> work = load(survivor, addresses);
    waitForARandomMoment();

    server.freeze();

    List<Mono<Void>> latecomers =
        addresses.stream().map(address -> started(survivor.node.connect(address).then())).toList();
    survivor.serveBystanders();
    work.forEach(end -> assertFails(end, CONNECTION_LOST));
    latecomers.forEach(late -> assertFails(late, UNAVAILABLE).hasMessageContaining("handshake"));
    survivor.assertUnharmed();

    server.thaw();

    addresses.forEach(address -> await(Workload.visit(survivor.node, address, random)));
    assertFreed(idle, server::footprint);
  }

  @Test
  void aClientKilledInTheHandshakeLeavesNothing() {
    Survivor survivor = survivorOfKills();
    for (String address : survivor.addresses) {
      Child client = usedChild();

      interruptHandshake(client, address, client::kill);

      survivor.assertUnharmed();
    }
  }

  @Test
  void aServerKilledInTheHandshakeFailsTheConnect() {
    Survivor survivor = survivorOfKills();
    for (String scheme : schemes) {
      Child server = usedChild();
      String address = server.ask("serve", freshAddress(scheme));
      server.ask("at-next-handshake", "KILL");

      assertFails(survivor.node.connect(address), UNAVAILABLE).hasMessageContaining(address);

      assertThat(server.answer()).isEqualTo("exited");
      survivor.assertUnharmed();
    }
  }

  @Test
  void eitherEndFrozenInTheHandshakeIsGivenUpOn() {
    Survivor survivor = new Survivor(timeout);
    Child child = warmChild();
    List<String> addresses = serve(child, schemes);
    Footprint idle = settled(child::footprint);
    for (int i = 0; i < schemes.size(); i++) {
      child.ask("at-next-handshake", "STOP");
      assertFails(survivor.node.connect(addresses.get(i)), UNAVAILABLE)
          .hasMessageContaining("handshake");
      survivor.assertUnharmed();
      child.thaw();

      interruptHandshake(child, survivor.addresses.get(i), child::freeze);
      survivor.assertUnharmed();
      child.thaw();
      assertThat(child.answer()).startsWith("failed");
    }
    assertFreed(idle, child::footprint);
  }

  @Test
  void aLongPauseOfOurOwnCondemnsNoPeer() {
    Survivor survivor = patientSurvivor();
    Child child = warmChild();
    child.ask("set", "peerTimeout", timeout.toMillis());
    survivor.addresses.forEach(address -> child.ask("hold", address));
    // Both ends of these are paused together, as when a whole machine is.
    serve(child, schemes).forEach(address -> child.ask("hold", address));

    child.freeze();
    sleep(timeout.plus(timeout.dividedBy(4)));
    child.thaw();

    sleep(timeout.dividedBy(4));
    child.ask("work");
  }
}
