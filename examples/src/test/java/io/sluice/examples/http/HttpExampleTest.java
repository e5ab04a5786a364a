package io.sluice.examples.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.netty.SluiceTransport;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import reactor.core.publisher.Flux;
import reactor.netty.DisposableServer;
import reactor.netty.http.HttpProtocol;
import reactor.netty.http.client.HttpClient;

class HttpExampleTest {
  @Test
  void printsItsAnswers() {
    PrintStream usual = System.out;
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    System.setOut(new PrintStream(printed, true, UTF_8));
    try {
      HttpExample.main(new String[0]);
    } finally {
      System.setOut(usual);
    }
    assertThat(printed.toString(UTF_8).lines()).contains("Hello Reactor", "streamed both ways");
  }

  @ParameterizedTest
  @EnumSource(names = {"HTTP11", "H2C"})
  void carriesConcurrentRequestsAndBodiesLargerThanAnyWindow(HttpProtocol protocol) {
    SluiceLoops loops = new SluiceLoops(SluiceTransport.of("shm"), 2);
    DisposableServer server = HttpExample.serve(loops, "localhost");
    try {
      HttpClient client = HttpExample.client(loops, server).protocol(protocol);
      Flux<String> names = Flux.range(0, 50).map(n -> "n" + n);
      assertThat(
              names.flatMapSequential(n -> HttpExample.hello(client, n), 4).collectList().block())
          .isEqualTo(names.map(n -> "Hello " + n).collectList().block());

      List<String> body = Flux.range(0, 500).map(n -> (n + ",").repeat(2000)).collectList().block();
      assertThat(HttpExample.echo(client, Flux.fromIterable(body)).block())
          .isEqualTo(String.join("", body));
    } finally {
      server.disposeNow();
      loops.disposeLater(Duration.ZERO, Duration.ofSeconds(5)).block();
    }
  }
}
