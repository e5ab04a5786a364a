package io.sluice;

import static io.sluice.Rig.assertFails;
import static io.sluice.Rig.await;
import static io.sluice.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.logging.Level;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.test.StepVerifier;

class LoggingTest implements Services {
  @AutoClose private final Rig rig = new Rig("sim");
  @AutoClose private final Logs handlers = new Logs("io.sluice.handler");

  @Override
  public Rig rig() {
    return rig;
  }

  @Test
  void aPeersTextCannotForgeALineOrDriveATerminal() {
    Connection caller =
        connect(
            Service.builder()
                .call(
                    ASK,
                    (_, text) ->
                        Mono.error(new Exception("outer", new NumberFormatException(text)))));

    assertFails(caller.call(ASK, "{0} é\nSEVERE: forged\u001b[2J"), ErrorCode.HANDLER_FAILED);

    assertThat(handlers.at(Level.WARNING))
        .singleElement()
        .asString()
        .contains("route \"ask\" failed", "at io.sluice.LoggingTest")
        .contains("NumberFormatException: {0} é\\u000aSEVERE: forged\\u001b[2J");
  }

  @Test
  void routineEndingsAreNoWarnings() {
    Topic<Integer> topic = Topic.disconnecting(Codec.int32(), 1);
    Connection caller =
        connect(
            Service.builder()
                .call(ASK, (_, _) -> Mono.error(SluiceException.application(1, "no")))
                .channel(PIPE, (_, numbers) -> numbers)
                .stream(TopicCases.NUMBERS, (_, _) -> topic.deliveries()));

    assertFails(caller.call(ASK, ""), ErrorCode.APPLICATION);
    StepVerifier.create(caller.stream(TopicCases.NUMBERS, ""), 0)
        .then(() -> eventually(() -> topic.subscribers() == 1))
        .then(() -> await(topic.publish(Flux.range(0, 2))))
        .verifyError(SluiceException.class);
    StepVerifier.create(caller.channel(PIPE, Flux.just(1).concatWith(Mono.error(new Exception()))))
        .thenConsumeWhile(_ -> true)
        .verifyError();
    await(caller.channel(PIPE, Flux.range(0, 100)).next());
    await(
        caller
            .channel(PIPE, Flux.just(1).concatWith(Mono.never()))
            .doOnNext(_ -> caller.close())
            .onErrorComplete()
            .then());
    rig.close();

    assertThat(handlers.at(Level.WARNING)).isEmpty();
    assertThat(handlers.at(Level.FINE)).anyMatch(entry -> entry.contains("fell more than 1"));
  }

  @Test
  void aHandlerThatLosesAnotherPeerIsAFailureAsItsCallerIsTold() {
    Client onward = rig.node().client(rig.unusedAddress());
    Connection caller = connect(Service.builder().call(ASK, (_, text) -> onward.call(ECHO, text)));

    assertFails(caller.call(ASK, ""), ErrorCode.HANDLER_FAILED).hasMessageContaining("log");
    assertThat(handlers.at(Level.WARNING)).singleElement().asString().contains("Cannot connect");
  }

  @Test
  void connectionsAndRefusalsAreLoggedForDebugging() {
    try (Logs connections = new Logs("io.sluice.connection")) {
      Server closed = serve(rig.node(Rig.settings().accept(_ -> false)), Services.echoing());
      assertFails(rig.node().connect(closed.address()), ErrorCode.REFUSED);
      connect(Services.echoing()).close();

      assertThat(String.join("", connections.at(Level.FINE)))
          .contains("Refused sim://", "Connected with sim://", "closed in order");
    }
  }

  private static final class Unprintable extends RuntimeException {
    private static final long serialVersionUID = 1;

    @Override
    public String getMessage() {
      throw new IllegalStateException("planted");
    }
  }

  @Test
  void aFailureThatCannotBePrintedStillEndsItsCall() {
    SteppedNetwork network = SteppedNetwork.on(SteppedNetwork.Port.WIRE);
    Codec<String> broken =
        Codec.utf8()
            .map(
                text -> text,
                _ -> {
                  throw new Unprintable();
                });
    Service service =
        Service.builder()
            .call(
                Services.ASK,
                (_, _) -> {
                  throw new Unprintable();
                })
            .build();
    Connection connection = network.pair(Settings.builder(), service).client();

    try (Logs handlers = new Logs("io.sluice.handler")) {
      Ending handled = Ending.of(connection.call(Services.ASK, ""));
      Ending encoded = Ending.of(connection.call(Route.call("ask", broken, broken), ""));
      network.settle();

      assertThat(handled.now()).isEqualTo(ErrorCode.HANDLER_FAILED);
      assertThat(encoded.now()).isEqualTo(ErrorCode.CODEC_FAILED);
      assertThat(handlers.at(Level.WARNING))
          .singleElement()
          .asString()
          .contains("Unprintable could not be printed");
    }
  }
}
