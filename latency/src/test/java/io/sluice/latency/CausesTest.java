package io.sluice.latency;

import static io.sluice.latency.VirtualService.MICRO;
import static io.sluice.latency.VirtualService.MILLI;
import static io.sluice.latency.VirtualService.SECOND;
import static io.sluice.latency.VirtualService.lasting;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import reactor.core.publisher.Mono;

class CausesTest {
  private final VirtualService service = new VirtualService();

  private Generator stalledInTheSecondSecond() {
    return Generator.calling(
        () -> service.call(now -> (now >= SECOND && now < 2 * SECOND ? 2 * SECOND : now) + MICRO));
  }

  static Witness seeing(Stall... stalls) {
    return new Witness() {
      @Override
      public void begin() {}

      @Override
      public List<Stall> end() {
        return List.of(stalls);
      }
    };
  }

  private List<String> causes(Generator generator) {
    return service.run(generator, lasting(Load.even(1000), 3)).causes().stream()
        .map(Blame::description)
        .toList();
  }

  @Test
  void namesACounterThatGrowsDuringTheStall() {
    assertThat(
            causes(
                stalledInTheSecondSecond()
                    .watch(Cause.NO_DEMAND, () -> Math.clamp(service.now() - SECOND, 0, SECOND))))
        .containsExactly("client: no demand");
  }

  @Test
  void namesACounterThatGrowsWhenTheStallEnds() {
    assertThat(
            causes(
                stalledInTheSecondSecond()
                    .watch(Cause.NO_PEER_CREDIT, () -> service.now() < 2 * SECOND ? 0 : SECOND)))
        .containsExactly("client: no peer credit");
  }

  @Test
  void prefersThePauseToWhatItBroughtOn() {
    Witness witness =
        seeing(
            new Stall(Cause.NO_PEER_CREDIT, false, SECOND, 2 * SECOND),
            new Stall(Cause.GC_PAUSE, true, SECOND, 1900 * MILLI));
    assertThat(causes(stalledInTheSecondSecond().watch(witness)))
        .containsExactly("server: GC pause");
  }

  @Test
  void blamesNeitherAStallAtAnotherTimeNorAPassingOne() {
    Witness witness =
        seeing(
            new Stall(Cause.GC_PAUSE, false, 0, 900 * MILLI),
            new Stall(Cause.SAFEPOINT, false, 1500 * MILLI, 1501 * MILLI));
    assertThat(causes(stalledInTheSecondSecond().watch(witness)))
        .containsExactly("nothing that was watched");
  }

  /** Every call takes 1 ms, but the one made after a second takes 50 ms. */
  private Mono<Void> slowOnce() {
    return service.call(now -> now + (now == SECOND ? 50 : 1) * MILLI);
  }

  private List<Blame> blames(Generator generator, Stall stall) {
    return service
        .run(generator.watch(seeing(stall)), lasting(Load.even(1000), 2))
        .causes()
        .stream()
        .filter(blame -> blame.worstNanos() > 2 * MILLI)
        .toList();
  }

  @ParameterizedTest
  @EnumSource(names = {"OFF_CORE", "BUSY", "IN_FLIGHT_LIMIT"})
  void aSlowCalleeIsNotPutDownToWhatHeldTheGeneratorMeanwhile(Cause cause) {
    Stall meanwhile = new Stall(cause, false, 1001 * MILLI, 1045 * MILLI);
    assertThat(blames(Generator.calling(this::slowOnce), meanwhile))
        .containsExactly(new Blame(Cause.UNKNOWN, false, 1, 50 * MILLI, 0));
  }

  @Test
  void theServersThreadCanExplainTimeInFlight() {
    Stall meanwhile = new Stall(Cause.OFF_CORE, true, 1001 * MILLI, 1045 * MILLI);
    assertThat(blames(Generator.calling(this::slowOnce), meanwhile))
        .containsExactly(new Blame(Cause.OFF_CORE, true, 1, 50 * MILLI, 44 * MILLI));
  }

  @Test
  void aStallThatExplainsUnderHalfOfADelayIsNotNamed() {
    Stall brief = new Stall(Cause.GC_PAUSE, false, 1001 * MILLI, 1021 * MILLI);
    assertThat(blames(Generator.calling(this::slowOnce), brief))
        .containsExactly(new Blame(Cause.UNKNOWN, false, 1, 50 * MILLI, 0));
  }

  @Test
  void aReplyWaitsForTheGeneratorsThreadOnlyIfItComesOnThatThread() {
    assertThat(causeOfAReplyAfterAStall(Runnable::run)).isEqualTo(Cause.OFF_CORE);
    assertThat(causeOfAReplyAfterAStall(reply -> new Thread(reply).start()))
        .isEqualTo(Cause.UNKNOWN);
  }

  /** One request a second. The generator takes no step while the second of them is in flight. */
  private static Cause causeOfAReplyAfterAStall(Executor replying) {
    VirtualService service = new VirtualService();
    Generator generator =
        Generator.calling(
                () ->
                    Mono.create(
                        sink ->
                            service
                                .call(now -> now + (now == SECOND ? 50 : 1) * MILLI)
                                .subscribe(
                                    null,
                                    null,
                                    () ->
                                        CompletableFuture.runAsync(sink::success, replying)
                                            .join())))
            .watch(seeing(new Stall(Cause.OFF_CORE, false, SECOND, 1050 * MILLI)));
    return service.run(generator, lasting(Load.even(1), 3)).causes().getFirst().cause();
  }

  @Test
  void aLateSendToASlowCalleeExplainsOnlyItsOwnLateness() {
    Measurement measurement =
        Generator.calling(() -> service.call(now -> now + 20 * MILLI))
            .watch(seeing(new Stall(Cause.OFF_CORE, false, 0, 15 * MILLI)))
            .clock(service::now)
            .start(lasting(Load.even(100), 1));
    measurement.step();
    service.skipTo(15 * MILLI);

    Run run = service.drive(measurement);

    assertThat(run.causes())
        .containsExactly(new Blame(Cause.OFF_CORE, false, 1, 25 * MILLI, 5 * MILLI));
    assertThat(run.toString()).contains("worst 25,000.00 us, of which it explains 5,000.00 us");
  }

  @Test
  void theWarmupsStallsDoNotCrowdOutTheMeasuredOnes() {
    // 2,000 stalls of 900 us fill the warm-up, and one of 500 us delays a measured request.
    long[] stalled = {0};
    Generator generator =
        Generator.calling(
                () -> {
                  long now = service.now();
                  long stall = now < 2 * SECOND ? 900 * MICRO : now == 3 * SECOND ? 500 * MICRO : 0;
                  return service.call(_ -> now + stall).doOnSuccess(_ -> stalled[0] += stall);
                })
            .watch(Cause.NO_DEMAND, () -> stalled[0]);

    assertThat(service.run(generator, Load.even(1000)).causes())
        .containsExactly(new Blame(Cause.NO_DEMAND, false, 1, 500 * MICRO, 500 * MICRO));
  }

  @Test
  void aWitnessIsToldToForgetTheWarmupAndNothingLater() {
    long[] forgotAt = {0};
    Witness witness =
        new Witness() {
          @Override
          public void begin() {}

          @Override
          public void forget() {
            forgotAt[0] = service.now();
          }

          @Override
          public List<Stall> end() {
            return List.of();
          }
        };
    service.run(Generator.calling(Mono::empty).watch(witness), Load.even(100));
    assertThat(forgotAt).containsExactly(2 * SECOND);
  }

  @Test
  void aRuntimeWithoutFlightRecorderStillMeasures() throws Exception {
    Process trimmed =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--limit-modules=java.se",
                "-cp",
                System.getProperty("java.class.path"),
                BriefRun.class.getName())
            .redirectErrorStream(true)
            .start();
    assertThat(new String(trimmed.getInputStream().readAllBytes(), StandardCharsets.UTF_8))
        .contains("1 sent, 1 received", "needs the module jdk.jfr");
  }

  static final class BriefRun {
    public static void main(String[] args) {
      Load load = Load.even(1).withWarmup(Duration.ZERO).withDuration(Duration.ofMillis(1));
      System.out.println(Generator.calling(Mono::empty).run(load));
    }
  }

  @Test
  void namesARealGcPause() {
    assertThat(causesWhenACallDoes(System::gc)).contains(Cause.GC_PAUSE);
  }

  @Test
  void namesARealSafepoint() {
    assertThat(
            causesWhenACallDoes(
                () -> ManagementFactory.getThreadMXBean().dumpAllThreads(true, true)))
        .contains(Cause.SAFEPOINT);
  }

  @Test
  void aCallThatBlocksIsNotPutDownToTheSystem() {
    assertThat(causesWhenACallDoes(() -> LockSupport.parkNanos(10 * MILLI))).contains(Cause.BUSY);
  }

  /** One call does it over and over for most of the run, so that no chance stall is longer. */
  private static List<Cause> causesWhenACallDoes(Runnable stall) {
    AtomicInteger calls = new AtomicInteger();
    Runnable call =
        () -> {
          long end = System.nanoTime() + 700 * MILLI;
          if (calls.incrementAndGet() == 100) {
            while (System.nanoTime() < end) {
              stall.run();
            }
          }
        };
    return Generator.calling(() -> Mono.fromRunnable(call))
        .run(lasting(Load.even(1000), 1))
        .causes()
        .stream()
        .map(Blame::cause)
        .toList();
  }

  @Test
  void keepsTheLongestSpans() {
    LongestSpans spans = new LongestSpans(100);
    List<Long> lengths = new Random(3).longs(5000, 1, 1_000_000).boxed().toList();
    lengths.forEach(length -> spans.offer(length, length));

    assertThat(spans.as(Cause.BUSY).stream().map(span -> span.endNanos() / 2).sorted())
        .containsExactlyElementsOf(lengths.stream().sorted().skip(4900).toList());
  }
}
