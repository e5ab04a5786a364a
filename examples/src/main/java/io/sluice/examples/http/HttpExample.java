package io.sluice.examples.http;

import io.netty.resolver.DefaultAddressResolverGroup;
import io.sluice.netty.SluiceTransport;
import java.time.Duration;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.HttpProtocol;
import reactor.netty.http.client.HttpClient;
import reactor.netty.http.server.HttpServer;
import reactor.netty.resources.LoopResources;

/**
 * An HTTP server and its client. Arguments: a scheme and a host, by default {@code shm localhost}.
 */
public final class HttpExample {
  private HttpExample() {}

  static DisposableServer serve(LoopResources loops, String host) {
    return HttpServer.create()
        .runOn(loops)
        .host(host)
        .protocol(HttpProtocol.HTTP11, HttpProtocol.H2C)
        .route(
            routes ->
                routes
                    .get(
                        "/hello/{name}",
                        (request, response) ->
                            response.sendString(Mono.just("Hello " + request.param("name"))))
                    .post(
                        "/echo", (request, response) -> response.send(request.receive().retain())))
        .bindNow();
  }

  static HttpClient client(LoopResources loops, DisposableServer server) {
    return HttpClient.create()
        .runOn(loops)
        // The default resolver would ask the loops for UDP channels.
        .resolver(DefaultAddressResolverGroup.INSTANCE)
        .remoteAddress(server::address);
  }

  static Mono<String> hello(HttpClient client, String name) {
    return client.get().uri("/hello/" + name).responseContent().aggregate().asString();
  }

  static Mono<String> echo(HttpClient client, Flux<String> body) {
    return client
        .post()
        .uri("/echo")
        .send((_, out) -> out.sendString(body))
        .responseContent()
        .aggregate()
        .asString();
  }

  public static void main(String[] args) {
    LoopResources loops = new SluiceLoops(SluiceTransport.of(args.length > 0 ? args[0] : "shm"), 2);
    try {
      DisposableServer server = serve(loops, args.length > 1 ? args[1] : "localhost");
      HttpClient client = client(loops, server);
      System.out.println(hello(client, "Reactor").block());
      System.out.println(echo(client, Flux.just("streamed ", "both ", "ways")).block());
      server.disposeNow();
    } finally {
      loops.disposeLater(Duration.ZERO, Duration.ofSeconds(5)).block();
    }
  }
}
