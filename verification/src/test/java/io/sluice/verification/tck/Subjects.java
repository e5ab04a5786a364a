package io.sluice.verification.tck;

import io.sluice.Codec;
import io.sluice.Connection;
import io.sluice.Lifecycle;
import io.sluice.Node;
import io.sluice.Rig;
import io.sluice.Route;
import io.sluice.Server;
import io.sluice.Service;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.reactivestreams.tck.TestEnvironment;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Two nodes on one poller each, and whatever one test of the TCK opens between them. */
final class Subjects {
  static final Codec<Integer> INTS = Codec.int32();
  static final Route.Stream<Integer, Integer> STREAM = Route.stream("stream", INTS, INTS);
  static final Route.Channel<Integer, Integer> CHANNEL = Route.channel("channel", INTS, INTS);

  final Rig rig = new Rig("sim");
  final Node client = rig.node();
  final Node server = rig.node();
  private final List<Lifecycle> opened = new ArrayList<>();

  /** Patient for what must come, so that a busy machine fails nothing; brief for what must not. */
  static TestEnvironment environment() {
    return new TestEnvironment(Rig.PATIENCE.toMillis(), 40, 5);
  }

  <T extends Lifecycle> T open(Mono<T> opening) {
    T result = Rig.await(opening);
    opened.add(result);
    return result;
  }

  Rig.Pair pair() {
    Rig.Pair pair = rig.pair(client, server);
    opened.add(pair.client());
    return pair;
  }

  Connection connectTo(Service.Builder service) {
    Server serving = open(server.serve(rig.freshAddress(), service.build()));
    return open(client.connect(serving.address()));
  }

  static void sendAll(Connection connection, Flux<Integer> source) {
    connection.send(source, INTS).then(connection.closeOutput()).onErrorComplete().subscribe();
  }

  void closeOpened() {
    opened.forEach(each -> Rig.await(each.shutdown(Duration.ZERO)));
    opened.clear();
  }
}
