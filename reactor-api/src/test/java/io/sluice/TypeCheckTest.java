package io.sluice;

import static io.sluice.Rig.assertFails;
import static io.sluice.Rig.await;
import static io.sluice.Rig.failureOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.google.protobuf.Duration;
import com.google.protobuf.Timestamp;
import io.sluice.codecs.JacksonCodec;
import io.sluice.codecs.ProtobufCodec;
import io.sluice.internal.TypeNames;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import tools.jackson.databind.json.JsonMapper;

/** Two ends whose codecs disagree fail, and say how. */
// Versions of a record share its name, and only the codec reads their fields.
@SuppressWarnings({"SameNameButDifferent", "UnusedVariable"})
class TypeCheckTest implements Services {
  private static final Route.Call<String, Double> PRICE =
      Route.call("price", Codec.utf8(), Codec.float64());

  @AutoClose private final Rig rig = new Rig("shm");

  private record Level(double bid, double ask) {}

  private record Book(String symbol, List<Level> levels) {}

  private interface Grown {
    record Level(double bid, double ask, int size) {}

    record Book(String symbol, List<Level> levels, TypeCheckTest.Level best) {}
  }

  private interface Swapped {
    record Level(double ask, double bid) {}

    record Book(String symbol, List<Level> levels) {}
  }

  private interface Retyped {
    record Level(long bid, double ask) {}
  }

  @Override
  public Rig rig() {
    return rig;
  }

  private static Optional<String> mismatch(Codec<?> one, Codec<?> other) {
    return TypeNames.mismatch(TypeNames.of(one), "caller", TypeNames.of(other), "handler");
  }

  @Test
  void aMismatchFailsTheCallNamesBothAndRunsNothing() {
    AtomicInteger ran = new AtomicInteger();
    Connection caller =
        connect(Service.builder().call(PRICE, (_, _) -> Mono.just(100.5 + ran.incrementAndGet())));
    var wrongReply = Route.call("price", Codec.utf8(), Codec.int64());
    var wrongRequest = Route.call("price", Codec.int32(), Codec.float64());

    assertThat(await(caller.call(PRICE, "ACME"))).isEqualTo(101.5);
    for (int again = 0; again < 2; again++) {
      assertThat(failureOf(caller.call(wrongReply, "ACME")))
          .returns(ErrorCode.CODEC_FAILED, SluiceException::code)
          .returns(true, SluiceException::neverRan)
          .hasMessageContaining("reply is int64 at the caller and float64 at the handler");
    }
    assertFails(caller.call(wrongRequest, 1), ErrorCode.CODEC_FAILED)
        .hasMessageContaining("request is int32 at the caller and utf8 at the handler");
    assertThat(ran).hasValue(1);
    assertThat(await(caller.call(PRICE, "ACME"))).isEqualTo(102.5);
  }

  @Test
  void everyKindOfCallIsChecked() {
    Topic<Double> prices = Topic.keepingLatest(Codec.float64());
    Connection caller =
        connect(
            Service.builder()
                .oneWay(TELL, (_, _) -> Mono.empty())
                .channel(PIPE, (_, in) -> in)
                .stream(
                    Route.topic("prices", Codec.utf8(), Codec.float64()),
                    (_, _) -> prices.deliveries()));

    assertFails(caller.oneWay(Route.oneWay("tell", Codec.int32()), 1), ErrorCode.CODEC_FAILED);
    assertFails(
        caller.channel(Route.channel("pipe", Codec.utf8(), Codec.int32()), Flux.just("four")),
        ErrorCode.CODEC_FAILED);
    assertFails(
            caller.stream(Route.topic("prices", Codec.utf8(), Codec.int64()), ""),
            ErrorCode.CODEC_FAILED)
        .hasMessageContainingAll("topic of int64", "topic of float64");
  }

  @Test
  void aSendIsCheckedBeforeItsFirstMessage() {
    Rig.Pair pair = rig.pair();
    var received = pair.server().receive(Codec.int64()).materialize().collectList().toFuture();

    await(pair.client().send(Flux.empty(), Codec.utf8()));
    await(pair.client().send(Flux.just(new byte[8]), Codec.bytes()));
    await(pair.client().send(Flux.just(1L), Codec.int64()));
    assertFails(pair.client().send(Flux.just(101.5), Codec.float64()), ErrorCode.CANCELLED);

    var signals = await(Mono.fromFuture(received));
    assertThat(signals).extracting(signal -> signal.get()).containsExactly(0L, 1L, null);
    assertThat(signals.getLast().getThrowable())
        .hasMessageContaining("float64 at the sender and int64 at the receiver");
  }

  @Test
  void aRecordMayGrowOrMoveButNotChange() {
    Codec<Book> book = Codec.record(Book.class);
    Codec<Level> level = Codec.record(Level.class);

    assertThat(mismatch(book, Codec.record(Grown.Book.class))).isEmpty();
    assertThat(mismatch(Codec.record(Grown.Book.class), book)).isEmpty();
    assertThat(mismatch(book, level)).contains("Book at the caller and Level at the handler");
    assertThat(mismatch(book, Codec.record(Swapped.Book.class)))
        .contains(
            "Book, in which Level has \"double bid\" at the caller and \"double ask\" at the handler");
    assertThat(mismatch(level, Codec.record(Retyped.Level.class)).orElseThrow())
        .contains("double bid", "long bid");
    assertThat(mismatch(book, Codec.record(Swapped.Book.class).named("Book"))).isEmpty();
  }

  @Test
  void otherCodecsAreNamedByWhatTheirBytesMean() {
    Codec<Book> json = JacksonCodec.of(JsonMapper.shared(), Book.class);

    assertThat(mismatch(Codec.bytes(), Codec.int64())).isEmpty();
    assertThat(mismatch(Codec.record(Book.class), Codec.byteBuf())).isEmpty();
    assertThat(mismatch(Codec.utf8().map(Integer::valueOf, String::valueOf), json)).isEmpty();
    assertThat(mismatch(Codec.int32().map(n -> n, n -> n), json)).isPresent();
    assertThat(mismatch(RemoteRegion.codec(), Codec.utf8())).isPresent();
    assertThat(mismatch(ProtobufCodec.of(Duration.parser()), ProtobufCodec.of(Timestamp.parser())))
        .contains("protobuf Duration at the caller and protobuf Timestamp at the handler");
    assertThatIllegalArgumentException().isThrownBy(() -> json.named("two\nlines"));
  }

  @Test
  void aNameThatIsCutShortStillAgreesWithItself() {
    String whole = TypeNames.of(Codec.record(Grown.Book.class));

    for (int room = 0; room <= whole.length(); room++) {
      byte[] cut = TypeNames.within(whole, room);
      assertThat(cut).hasSizeLessThanOrEqualTo(room);
      assertThat(TypeNames.mismatch(new String(cut, StandardCharsets.UTF_8), "", whole, ""))
          .isEmpty();
    }
  }

  @Test
  void namesThatDoNotFitNeverFailACall() {
    Codec<Book> book = Codec.record(Book.class);
    Route.Call<Book, Book> copy = Route.call("copy", book, book);
    Node small = rig.node(Rig.settings().slotBytes(256));
    Server server = serve(small, Service.builder().call(copy, (_, given) -> Mono.just(given)));
    Book sent = new Book("ACME", List.of(new Level(1, 2)));

    for (int padding : new int[] {0, 150, 208}) {
      Caller caller = await(small.connect(server.address())).withHeader("p", "x".repeat(padding));
      assertThat(await(caller.call(copy, sent))).isEqualTo(sent);
    }
  }
}
