package io.sluice.examples;

import io.sluice.Access;
import io.sluice.Connection;
import io.sluice.Node;
import io.sluice.Region;
import io.sluice.RemoteRegion;
import io.sluice.Server;
import java.lang.foreign.ValueLayout;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Clients draw unique tickets from a counter in the server's memory, with fetch-and-add. */
public final class RemoteCounter {
  private static final int CLIENTS = 3;
  private static final int TICKETS_EACH = 100;

  private RemoteCounter() {}

  /** Takes an address, by default {@code shm://counter}. The device needs atomics. */
  public static void main(String[] arguments) {
    String address = arguments.length > 0 ? arguments[0] : "shm://counter";
    try (Node server = Node.create();
        Node clients = Node.create()) {
      Region counter = server.allocate(Long.BYTES);

      Long distinct =
          server
              .listen(address, client -> offer(client, counter))
              .map(Server::address)
              .flatMapMany(at -> Flux.range(0, CLIENTS).flatMap(_ -> clients.connect(at)))
              .flatMap(RemoteCounter::drawTickets)
              .distinct()
              .count()
              .block();

      System.out.println(CLIENTS + " clients drew " + distinct + " different tickets.");
      System.out.println(
          "The counter is at " + counter.segment().get(ValueLayout.JAVA_LONG, 0) + ".");
    }
  }

  private static Mono<Void> offer(Connection client, Region counter) {
    RemoteRegion handle = client.expose(counter, Access.REMOTE_ATOMIC).remote();
    return client.send(Mono.just(handle), RemoteRegion.codec()).then(client.onClose());
  }

  private static Flux<Long> drawTickets(Connection server) {
    return server
        .receive(RemoteRegion.codec())
        .next()
        .flatMapMany(
            counter -> Flux.range(0, TICKETS_EACH).flatMap(_ -> server.fetchAndAdd(counter, 0, 1)));
  }
}
