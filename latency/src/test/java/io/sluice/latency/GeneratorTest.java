package io.sluice.latency;

import static io.sluice.latency.VirtualService.MICRO;
import static io.sluice.latency.VirtualService.MILLI;
import static io.sluice.latency.VirtualService.SECOND;
import static io.sluice.latency.VirtualService.lasting;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Operators;
import reactor.core.scheduler.Schedulers;

class GeneratorTest {

  private final VirtualService service = new VirtualService();

  @ParameterizedTest
  @ValueSource(ints = {1, 65_536})
  void everyRequestDueInAStallShowsItsFullDelay(int maxInFlight) {
    Run run =
        VirtualService.run(
            lasting(Load.even(1000), 5).withMaxInFlight(maxInFlight),
            now -> (now >= 2 * SECOND && now < 3 * SECOND ? 3 * SECOND : now) + 10 * MICRO);

    assertThat(run.problems()).isEmpty();
    assertThat(run.received()).isEqualTo(run.sent()).isEqualTo(5000);
    assertThat(run.percentileNanos(99)).isCloseTo(950 * MILLI, withinPercentage(0.5));
    assertThat(run.percentileNanos(90)).isCloseTo(500 * MILLI, withinPercentage(1.5));
    assertThat(run.percentileNanos(50)).isCloseTo(10 * MICRO, withinPercentage(0.1));
  }

  @Test
  void oneAtATimeKeepsOneRequestOnEachConnection() {
    long[] calls = new long[2];
    List<Supplier<Mono<Void>>> connections =
        List.of(
            () -> service.call(now -> now + MILLI).doOnSuccess(_ -> calls[0]++),
            () -> service.call(now -> now + 4 * MILLI).doOnSuccess(_ -> calls[1]++));

    Run run = service.run(Generator.calling(connections), lasting(Load.oneAtATime(), 1));

    assertThat(calls).containsExactly(1000, 250);
    assertThat(run.rateAchieved()).isEqualTo(1250);
  }

  @Test
  void connectionsShareOneSchedule() {
    long[] calls = new long[4];
    List<Supplier<Mono<Long>>> connections =
        IntStream.range(0, 4)
            .<Supplier<Mono<Long>>>mapToObj(i -> () -> Mono.just(calls[i]++))
            .toList();
    service.run(Generator.calling(connections), lasting(Load.even(1000), 1));
    assertThat(calls).containsOnly(250);
  }

  @Test
  void reportsTheQuantilesOfAKnownDistribution() {
    SplittableRandom random = new SplittableRandom(7);
    Run run =
        VirtualService.run(
            lasting(Load.poisson(50_000), 4),
            now -> now + (long) (random.nextExponential() * MILLI));

    assertThat(run.problems()).isEmpty();
    for (double percentile : new double[] {50, 90, 99, 99.9}) {
      assertThat(run.percentileNanos(percentile))
          .isCloseTo((long) (-Math.log(1 - percentile / 100) * MILLI), withinPercentage(3));
    }
  }

  @Test
  void poissonGapsAreExponential() {
    List<Long> times = new ArrayList<>();
    VirtualService.run(
        lasting(Load.poisson(10_000), 5),
        now -> {
          times.add(now);
          return now;
        });

    long longerThanTheMean =
        IntStream.range(1, times.size())
            .filter(i -> times.get(i) - times.get(i - 1) > 100 * MICRO)
            .count();
    assertThat(times.size()).isCloseTo(50_000, withinPercentage(2));
    assertThat((double) longerThanTheMean / times.size())
        .isCloseTo(1 / Math.E, withinPercentage(3));
  }

  @ParameterizedTest
  @CsvSource({"0,1000", "3200,4000", "29200,30000", "29700,30000", "31000,30000"})
  void aWarmupThatIsEndedEarlyIsSavedAsItRan(long endAtMillis, long warmupMillis) {
    AtomicReference<Measurement> measurement = new AtomicReference<>();
    Generator generator =
        Generator.calling(
            () -> {
              if (service.now() >= endAtMillis * MILLI) {
                measurement.get().endWarmup();
              }
              return service.call(now -> now + MICRO);
            });
    measurement.set(
        generator.clock(service::now).start(Load.even(1000).withWarmup(Duration.ofSeconds(30))));

    Run run = service.drive(measurement.get());

    assertThat(run.problems()).isEmpty();
    assertThat(run.received()).isEqualTo(5000);
    assertThat(run.load().warmup()).isEqualTo(Duration.ofMillis(warmupMillis));
    assertThat(run.warmupHistogram().getTotalCount()).isEqualTo(warmupMillis);
  }

  @Test
  void keepsTheWarmupApart() {
    Run run = VirtualService.run(Load.even(1000), now -> now + (now < SECOND ? 50 * MILLI : MICRO));

    assertThat(run.received()).isEqualTo(5000);
    assertThat(run.percentileNanos(100)).isEqualTo(MICRO);
    assertThat(run.warmupHistogram().getTotalCount()).isEqualTo(2000);
    assertThat(run.warmupHistogram().getMaxValue()).isCloseTo(50 * MILLI, withinPercentage(0.1));
  }

  @Test
  void failuresInTheWarmupAreOnlyNoted() {
    Run run = service.run(failingFirst(10), Load.even(200));

    assertThat(run.problems()).isEmpty();
    assertThat(run.notes())
        .containsExactly("In the warm-up, 10 requests failed, the first with: call 1");
  }

  @Test
  void failuresAreCountedFromTheMeasuredPartAndAreNoMissedRate() {
    Run run = service.run(failingFirst(400 + 100), Load.even(200));
    assertThat(run.problems()).containsExactly("100 requests failed, the first with: call 401");
  }

  private static Generator failingFirst(int failures) {
    AtomicInteger calls = new AtomicInteger();
    return Generator.calling(
        () ->
            calls.incrementAndGet() <= failures
                ? Mono.error(new IOException("call " + calls))
                : Mono.just(1));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aRequestLostInTheWarmupIsOnlyNotedEvenIfItEndsLater(boolean scheduled) {
    Mono<Void> deafToCancel =
        new Mono<>() {
          @Override
          public void subscribe(CoreSubscriber<? super Void> subscriber) {
            subscriber.onSubscribe(Operators.emptySubscription());
            service.call(_ -> 14 * SECOND).subscribe(null, null, subscriber::onComplete);
          }
        };
    Generator generator =
        Generator.calling(
            () -> service.now() == 0 ? deafToCancel : service.call(now -> now + MILLI));

    Run run = service.run(generator, scheduled ? Load.even(1000) : Load.oneAtATime());

    assertThat(run.problems()).isEmpty();
    assertThat(run.notes()).containsExactly("In the warm-up, 1 request had no answer.");
    assertThat(run.received()).isEqualTo(run.sent()).isEqualTo(5000);
    assertThat(run.percentileNanos(100)).isCloseTo(MILLI, withinPercentage(0.1));
    assertThat(run.load().warmup()).hasSeconds(2);
  }

  @Test
  void aSecondTimeOutEndsTheWarmup() {
    Run run = service.run(Generator.calling(Mono::never), Load.even(100));

    assertThat(run.load().warmup()).hasMillis(500);
    assertThat(run.notes()).containsExactly("In the warm-up, 50 requests had no answer.");
    assertThat(run.problems()).first().asString().startsWith("It lost 500 requests");
  }

  @Test
  void aRunStoppedInItsWarmupClaimsNoMoreOfIt() {
    Measurement measurement =
        Generator.calling(Mono::empty).clock(service::now).start(Load.even(100));
    measurement.stop("enough");
    assertThat(service.drive(measurement).load().warmup()).hasMillis(250);
  }

  @Test
  void anErrorInACallEndsARunOnAScheduler() throws InterruptedException {
    Measurement measurement =
        Generator.calling(
                () -> {
                  throw new AssertionError("broken");
                })
            .withoutJvmWatch()
            .start(Load.even(100))
            .spinOn(Schedulers.single());

    assertThat(measurement.await(Duration.ofSeconds(60))).isTrue();
    assertThat(measurement.result().problems()).contains("It stopped early: broken");
  }

  @Test
  void aSlowServiceThatKeepsUpIsValid() {
    Run run = VirtualService.run(lasting(Load.even(1000), 1), now -> now + 500 * MILLI);
    assertThat(run.problems()).isEmpty();
    assertThat(run.rateAchieved()).isEqualTo(1000);
  }

  @Test
  void aServiceThatFallsBehindMissesTheRate() {
    long[] freeAt = {0};
    Run run =
        VirtualService.run(
            lasting(Load.even(1000), 5),
            now -> freeAt[0] = Math.max(now, freeAt[0]) + 1250 * MICRO);

    assertThat(run.received()).isEqualTo(5000);
    assertThat(run.problems()).singleElement().asString().contains("missed its rate: 800 of 1,000");
  }

  @Test
  void aLostRequestIsCancelledAndMakesTheRunInvalid() {
    AtomicInteger calls = new AtomicInteger();
    AtomicInteger cancelled = new AtomicInteger();
    Generator generator =
        Generator.calling(
            () ->
                calls.incrementAndGet() == 7
                    ? Mono.never().doOnCancel(cancelled::incrementAndGet)
                    : Mono.just(1));

    Run run = service.run(generator, lasting(Load.even(1000), 1));

    assertThat(run.sent() - run.received()).isEqualTo(1);
    assertThat(cancelled).hasValue(1);
    assertThat(run.toString()).contains("INVALID: It lost 1 request:");
  }

  @Test
  void aCallThatThrowsMakesTheRunInvalid() {
    Run run =
        service.run(
            Generator.calling(
                () -> {
                  throw new IllegalStateException("no route");
                }),
            lasting(Load.even(100), 1));
    assertThat(run.problems())
        .containsExactly(
            "100 requests failed, the first with: no route", "No request was measured.");
  }

  @Test
  void aStoppedRunKeepsWhatItMeasured() {
    AtomicReference<Measurement> measurement = new AtomicReference<>();
    Generator generator =
        Generator.calling(
            () ->
                Mono.fromRunnable(
                    () -> {
                      if (service.now() == SECOND) {
                        measurement.get().stop("the server died");
                      }
                    }));
    measurement.set(generator.clock(service::now).start(lasting(Load.even(1000), 5)));

    Run run = service.drive(measurement.get());

    assertThat(run.received()).isBetween(1000L, 1001L);
    assertThat(run.problems()).containsExactly("It stopped early: the server died");
  }

  @Test
  void marksPercentilesWithTooFewSamples() {
    Run run = VirtualService.run(lasting(Load.even(1000), 1), now -> now + MICRO);
    assertThat(run.hasSamplesFor(99)).isTrue();
    assertThat(run.hasSamplesFor(99.9)).isFalse();
    assertThat(run.toString().lines().filter(line -> line.contains("too few samples"))).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, -1, Double.NaN, Double.POSITIVE_INFINITY})
  void refusesARateThatIsNone(double rate) {
    assertThatThrownBy(() -> Load.even(rate)).hasMessageContaining("rate must be above zero");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void takesRepliesFromOtherThreadsWhileOnAScheduler(boolean spins) throws InterruptedException {
    Measurement measurement =
        Generator.calling(() -> Mono.just(1).publishOn(Schedulers.parallel()))
            .withoutJvmWatch()
            .start(lasting(Load.even(20_000), 1));
    if (spins) {
      measurement.spinOn(Schedulers.single());
    } else {
      measurement.sleepOn(Schedulers.parallel());
    }

    assertThat(measurement.await(Duration.ofSeconds(60))).isTrue();
    assertThat(measurement.result().received()).isEqualTo(20_000);
    assertThat(measurement.result().histogram().getTotalCount()).isEqualTo(20_000);
  }

  @ParameterizedTest
  @ValueSource(ints = {1_500, 200_000})
  void aSweepFindsTheCapacityFromBelowAndFromAbove(int firstRate) {
    Sweep sweep =
        Sweep.search(
            lasting(Load.even(firstRate), 1),
            Duration.ofMillis(1),
            load -> {
              long[] freeAt = {0};
              return VirtualService.run(
                  load, now -> freeAt[0] = Math.max(now, freeAt[0]) + 50 * MICRO);
            });
    assertThat(sweep.best().orElseThrow().load().rate()).isBetween(20_000 / 1.1, 20_020.0);
  }

  @Test
  void aSweepThatNoRateMeetsHasNoBest() {
    Sweep sweep =
        Sweep.search(
            lasting(Load.even(10_000), 1),
            Duration.ofMillis(1),
            load -> VirtualService.run(load, now -> now + 2 * MILLI));
    assertThat(sweep.best()).isEmpty();
    assertThat(sweep.runs()).hasSize(4).allMatch(run -> run.hasSamplesFor(99));
  }
}
