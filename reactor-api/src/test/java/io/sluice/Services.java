package io.sluice;

import static io.sluice.Rig.await;

import reactor.core.publisher.Mono;

/** The routes and servers that the tests of services share. */
interface Services {
  Route.OneWay<String> TELL = Route.oneWay("tell", Codec.utf8());
  Route.Call<String, String> ASK = Route.call("ask", Codec.utf8(), Codec.utf8());
  Route.Call<String, String> ECHO = Route.call("echo", Codec.utf8(), Codec.utf8());
  Route.Stream<Integer, Integer> COUNT = Route.stream("count", Codec.int32(), Codec.int32());
  Route.Channel<Integer, Integer> PIPE = Route.channel("pipe", Codec.int32(), Codec.int32());

  Rig rig();

  /** A service that has {@link #ECHO}, to show that a connection still works. */
  static Service.Builder echoing() {
    return Service.builder().call(ECHO, (_, text) -> Mono.just(text));
  }

  default Server serve(Service.Builder service) {
    return serve(rig().node(), service);
  }

  default Server serve(Node node, Service.Builder service) {
    return await(node.serve(rig().freshAddress(), service.build()));
  }

  /** A connection rather than a client, which would hide a loss by reconnecting. */
  default Connection connect(Service.Builder service) {
    return await(rig().node().connect(serve(service).address()));
  }
}
