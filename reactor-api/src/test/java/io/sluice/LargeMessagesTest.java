package io.sluice;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.SteppedNetwork.Port;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Messages that are larger than a slot take neither the sender's heap nor the whole link. */
@ParameterizedClass
@EnumSource(Port.class)
class LargeMessagesTest {
  private static final int SLOT_BYTES = 1024;
  private static final int LARGE = 64 * SLOT_BYTES;
  private static final int MEDIUM = 2 * SLOT_BYTES;
  private static final Route.Stream<Integer, byte[]> AFTER_SMALL =
      Route.stream("after small", Codec.int32(), Codec.bytes());
  private static final Route.Stream<Integer, byte[]> SIZED =
      Route.stream("sized", Codec.int32(), Codec.bytes());
  private static final Route.Stream<String, Topic.Delivery<byte[]>> BLOBS =
      Route.topic("blobs", Codec.utf8(), Codec.bytes());

  @Parameter Port port;

  private final Topic<byte[]> topic = Topic.holding(Codec.bytes(), 2);
  private SteppedNetwork network;
  private Connection connection;
  private int inMemory;
  private int mostInMemory;

  @BeforeEach
  void connect() {
    network = SteppedNetwork.on(port);
    Service service =
        Service.builder().stream(AFTER_SMALL, (_, small) -> largeAfter(small)).stream(
                SIZED, (_, size) -> Mono.just(new byte[size]).repeat())
            .stream(BLOBS, (_, _) -> topic.deliveries())
            .build();
    connection =
        network
            .pair(Settings.builder().slotBytes(SLOT_BYTES).maxMessageBytes(LARGE), service)
            .client();
    network.wires().bandwidth(10_000_000);
  }

  private Flux<byte[]> largeAfter(int small) {
    return Flux.range(0, small + 20)
        .map(
            number -> {
              mostInMemory = Math.max(mostInMemory, inMemory += number < small ? 0 : 1);
              return new byte[number < small ? 1 : LARGE];
            });
  }

  private void download(int streams, int small) {
    CompletableFuture<Long> count =
        Flux.range(0, streams)
            .flatMap(_ -> connection.stream(AFTER_SMALL, small))
            .doOnNext(message -> inMemory -= message.length == LARGE ? 1 : 0)
            .count()
            .toFuture();
    network.advance(Duration.ofSeconds(5));
    assertThat(count).isCompletedWithValue(streams * (small + 20L));
  }

  @Test
  void aSourceWhoseMessagesJumpInSizeIsPulledOneAtATime() {
    download(1, 5000);

    assertThat(mostInMemory).as("one pulled, and one on its way").isLessThanOrEqualTo(2);
  }

  @Test
  void manyNewStreamsPullOneMessageEach() {
    download(10, 0);

    assertThat(mostInMemory).isLessThanOrEqualTo(10 + 1);
  }

  private AtomicLong bytesOfStream(int size) {
    AtomicLong bytes = new AtomicLong();
    connection.stream(SIZED, size).subscribe(message -> bytes.addAndGet(message.length));
    return bytes;
  }

  @Test
  void aMediumMessageDoesNotWaitForALargeOneOfEveryStream() {
    AtomicLong large = new AtomicLong();
    Flux.range(0, 16)
        .flatMap(_ -> connection.stream(SIZED, LARGE))
        .subscribe(_ -> large.incrementAndGet());

    for (int round = 0; round < 20; round++) {
      long before = large.get();
      CompletableFuture<Long> passed =
          connection.stream(SIZED, MEDIUM).take(1).next().map(_ -> large.get() - before).toFuture();
      network.advance(Duration.ofMillis(131));

      assertThat(passed.getNow(Long.MAX_VALUE)).isLessThanOrEqualTo(2);
    }
  }

  @Test
  void streamsOfMediumAndLargeMessagesShareTheLinkByBytes() {
    List<AtomicLong> shares =
        Stream.of(SLOT_BYTES / 4 - 20, MEDIUM, 8 * MEDIUM, LARGE, LARGE)
            .map(this::bytesOfStream)
            .toList();

    network.advance(Duration.ofSeconds(1));

    long fair = shares.stream().mapToLong(AtomicLong::get).sum() / shares.size();
    assertThat(shares)
        .allSatisfy(share -> assertThat(share).hasValueBetween(fair * 3 / 4, fair * 5 / 4));
    assertThat(fair).isGreaterThan(10L * LARGE);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void mediumMessagesThatComeLaterGetTheirShareBesideLargeOnes(int streams) {
    Service service =
        Service.builder().stream(
                SIZED,
                (call, size) -> {
                  Flux<byte[]> source = Mono.just(new byte[size]).repeat();
                  return size == MEDIUM
                      ? source.subscribeOn(call.connection().scheduler())
                      : source;
                })
            .build();
    network = SteppedNetwork.on(port);
    connection = network.pair(Settings.builder().slotBytes(SLOT_BYTES).depth(8), service).client();
    network.wires().bandwidth(10_000_000);
    AtomicLong large = bytesOfStream(8 * LARGE);
    List<AtomicLong> medium = Stream.generate(() -> bytesOfStream(MEDIUM)).limit(streams).toList();

    network.advance(Duration.ofSeconds(5));

    assertThat(large).hasValueGreaterThan(100L * LARGE);
    assertThat(medium)
        .allSatisfy(
            share -> assertThat(share).hasValueBetween(large.get() * 3 / 4, large.get() * 5 / 4));
  }

  @Test
  void aTopicCarriesAMessageOfExactlyTheLimit() {
    var lengths = connection.stream(BLOBS, "").map(blob -> blob.message().length).cache();
    Ending ending = Ending.of(lengths);

    topic.publish(Flux.just(new byte[LARGE], new byte[LARGE + 1])).subscribe();
    network.advance(Duration.ofSeconds(1));

    assertThat(lengths.onErrorComplete().collectList().block()).containsExactly(LARGE);
    assertThat(ending.now()).isEqualTo(ErrorCode.MESSAGE_TOO_LARGE);
  }
}
