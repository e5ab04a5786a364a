package io.sluice.latency;

import static io.sluice.latency.VirtualService.MICRO;
import static io.sluice.latency.VirtualService.MILLI;
import static io.sluice.latency.VirtualService.SECOND;
import static io.sluice.latency.VirtualService.lasting;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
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
  void namesAThreadThatLeftItsCore() {
    assertThat(causesWhenACallDoes(() -> LockSupport.parkNanos(10 * MILLI)))
        .contains(Cause.OFF_CORE);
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
