package io.sluice.codecs;

import static io.sluice.WireBytes.bytes;
import static io.sluice.WireBytes.hex;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.sun.management.ThreadMXBean;
import io.sluice.Codec;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.lang.module.ModuleFinder;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.spi.ToolProvider;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

// Versions of a record share its name, and only the codec reads some of their fields.
@SuppressWarnings({"ArrayRecordComponent", "SameNameButDifferent", "UnusedVariable"})
class RecordCodecTest {
  private static final Codec<Sample> SAMPLES = Codec.record(Sample.class);

  private interface Old {
    enum Side {
      BUY,
      SELL
    }

    record Leg(int size) {}

    sealed interface Event {}

    record Placed(Side side) implements Event {}

    record Cancelled() implements Event {}

    record Order(Leg first, List<Leg> legs, List<Event> events, long id) {}
  }

  private interface New {
    enum Side {
      SHORT,
      SELL,
      BUY
    }

    record Leg(int size, String venue, double price) {}

    sealed interface Event {}

    record Amended(int size) implements Event {}

    record Cancelled(Optional<String> why) implements Event {}

    record Placed(Side side, boolean urgent) implements Event {}

    record Order(
        Leg first, List<Leg> legs, List<Event> events, long id, Map<String, Leg> more, Side side) {}
  }

  private record Tree(List<Tree> children) {}

  private static <T> byte[] encode(Codec<T> codec, T message) {
    byte[] bytes = new byte[codec.encode(message, MemorySegment.NULL, 0, 0)];
    assertThat(codec.encode(message, MemorySegment.ofArray(bytes), 0, bytes.length))
        .isEqualTo(bytes.length);
    return bytes;
  }

  @SuppressWarnings("unchecked")
  private static byte[] encode(Record message) {
    return encode(Codec.record((Class<Record>) message.getClass()), message);
  }

  private static <T> T decode(Class<T> type, byte[] bytes) {
    return Codec.record(type).decode(MemorySegment.ofArray(bytes), 0, bytes.length);
  }

  private static void assertUnreadable(Class<?> type, byte[] bytes, String why) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> decode(type, bytes))
        .withMessageContaining(why);
  }

  private static void assertRefused(Class<?> type, String... words) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Codec.record(type))
        .withMessageContainingAll(words);
  }

  @Property(tries = 150, seed = "13")
  void everyValueComesBackEqual(@ForAll long seed) {
    Sample sample = Sample.random(seed);
    Sample back = decode(Sample.class, encode(sample));

    assertThat(back)
        .usingRecursiveComparison()
        .withEqualsForType(Object::equals, BigDecimal.class)
        .withEqualsForFieldsMatchingRegexes(Objects::deepEquals, ".*(set|matrix|bytes)")
        .isEqualTo(sample);
  }

  @Property(tries = 500, seed = "13")
  void anyRoomGivesOneLengthAndNothingOutsideItIsTouched(@ForAll long seed) {
    Sample sample = Sample.random(seed);
    byte[] exact = encode(sample);
    int room = new Random(seed).nextInt(2 * exact.length);
    byte[] slot = new byte[room + 16];
    Arrays.fill(slot, (byte) 7);

    assertThat(SAMPLES.encode(sample, MemorySegment.ofArray(slot), 8, room))
        .isEqualTo(exact.length);
    assertThat(Arrays.copyOf(slot, 8)).containsOnly(7);
    assertThat(Arrays.copyOfRange(slot, 8 + room, slot.length)).containsOnly(7);
    if (room >= exact.length) {
      assertThat(Arrays.copyOfRange(slot, 8, 8 + exact.length)).isEqualTo(exact);
    }
  }

  @Test
  void theBytesAreAsDocumented() {
    record Order(int size, String symbol, Old.Side side, List<Short> lots, Instant expires) {}
    record Other(BigDecimal price, Optional<Byte> flag, Old.Event event, byte[] blob) {}

    assertThat(encode(new Order(5, "AB", Old.Side.BUY, List.of((short) 7), null)))
        .isEqualTo(hex("05000000 03 4142 05 fdc02459 05 02 03 0700 00"));
    assertThat(
            encode(
                new Other(
                    new BigDecimal("1.01"),
                    Optional.of((byte) 9),
                    new Old.Cancelled(),
                    new byte[254])))
        .isEqualTo(
            bytes(
                hex("0d 02000000 6500000000000000 03 02 09 05 6479047b ff fe000000"),
                new byte[254]));
  }

  @Test
  void addedFieldsAreSkippedOrDefaultedAtEveryLevel() {
    Old.Order old =
        new Old.Order(
            new Old.Leg(1),
            List.of(new Old.Leg(2), new Old.Leg(3)),
            List.of(new Old.Placed(Old.Side.BUY), new Old.Cancelled()),
            4);
    New.Order full =
        new New.Order(
            new New.Leg(1, "X", 1.5),
            List.of(new New.Leg(2, "Y", 2.5), new New.Leg(3, "Z", 3.5)),
            List.of(new New.Placed(New.Side.BUY, true), new New.Cancelled(Optional.of("late"))),
            4,
            Map.of("k", new New.Leg(5, "W", 0)),
            New.Side.SHORT);

    assertThat(decode(Old.Order.class, encode(full))).isEqualTo(old);
    assertThat(decode(New.Order.class, encode(old)))
        .isEqualTo(
            new New.Order(
                new New.Leg(1, null, 0),
                List.of(new New.Leg(2, null, 0), new New.Leg(3, null, 0)),
                List.of(new New.Placed(New.Side.BUY, false), new New.Cancelled(Optional.empty())),
                4,
                Map.of(),
                null));
  }

  @Test
  void anUnknownConstantOrVariantFailsItsMessage() {
    Codec<New.Event> events = Codec.record(New.Event.class);

    assertUnreadable(
        Old.Event.class, encode(events, new New.Placed(New.Side.SHORT, false)), "Side has no");
    assertUnreadable(Old.Event.class, encode(events, new New.Amended(1)), "Event has no");
    assertUnreadable(Old.Event.class, new byte[0], "Event has no");
  }

  private sealed interface Result<T> {}

  private record Ok<V>(V value) implements Result<V> {}

  private record Failed<V>(String why) implements Result<V> {}

  @Test
  void aGenericVariantTakesItsArgumentFromItsField() {
    record Results(Result<Old.Leg> leg, List<Result<String>> texts) {}
    Results results =
        new Results(new Ok<>(new Old.Leg(1)), List.of(new Failed<>("no"), new Ok<>("yes")));

    assertThat(decode(Results.class, encode(results))).isEqualTo(results);
  }

  @Test
  void longArraysAndVarargsAreCarried() {
    record Names(String... names) {}
    String[] names = IntStream.range(0, 5000).mapToObj(String::valueOf).toArray(String[]::new);

    assertThat(decode(Names.class, encode(new Names(names))).names()).isEqualTo(names);
  }

  sealed interface Partly {}

  static final class Plain implements Partly {}

  @Test
  void anUnsupportedTypeIsRefusedWithItsField() {
    record Leg(Map<String, Date> due) {}
    record Order(int size, List<Leg> legs) {}
    record Loose(List<?> things) {}
    record Mixed(Partly part) {}
    record Growing<T>(T value, Growing<List<T>> more) {}
    record Root(Growing<String> first) {}

    assertRefused(Order.class, "Order.legs.due", "java.util.Date");
    assertRefused(Loose.class, "Loose.things");
    assertRefused(Ok.class, "Ok.value", "type argument");
    assertRefused(Mixed.class, "Mixed.part", "Plain");
    assertRefused(Root.class, "Root.first.more.more", "32");
    assertRefused(String.class, "not a record");
  }

  @Test
  void aNamedModuleMustExportOrOpenItsRecords(@TempDir Path folder) throws Exception {
    Map<String, String> sources =
        Map.of(
            "module-info", "module shop { exports shown; opens opened; }",
            "Shown", "package shown; public record Shown(int n) {}",
            "Opened", "package opened; record Opened(int n) {}",
            "Hidden", "package hidden; public record Hidden(int n) {}");
    Path classes = folder.resolve("classes");
    List<String> arguments = new ArrayList<>(List.of("-d", classes.toString()));
    for (var source : sources.entrySet()) {
      arguments.add(
          Files.writeString(folder.resolve(source.getKey() + ".java"), source.getValue())
              .toString());
    }
    assertThat(
            ToolProvider.findFirst("javac")
                .orElseThrow()
                .run(System.out, System.err, arguments.toArray(String[]::new)))
        .isZero();
    ModuleLayer boot = ModuleLayer.boot();
    ClassLoader shop =
        boot.defineModulesWithOneLoader(
                boot.configuration()
                    .resolve(ModuleFinder.of(classes), ModuleFinder.of(), Set.of("shop")),
                null)
            .findLoader("shop");

    assertThat(decode(shop.loadClass("shown.Shown"), bytes(7))).hasToString("Shown[n=7]");
    assertThat(decode(shop.loadClass("opened.Opened"), bytes(7))).hasToString("Opened[n=7]");
    assertRefused(shop.loadClass("hidden.Hidden"), "module shop", "opens hidden");
  }

  @Test
  void cyclesAndDeepNestingFailBothWays() {
    record Link(Link next) {}
    Tree cycle = new Tree(new ArrayList<>());
    cycle.children().addAll(List.of(cycle, cycle));
    Link chain = null;
    for (int i = 0; i < 100; i++) {
      chain = new Link(chain);
    }
    byte[] deepest = encode(chain);

    assertThat(decode(Link.class, deepest)).isEqualTo(chain);
    assertUnreadable(Link.class, bytes((byte) (deepest.length + 1), deepest), "100 deep");
    for (Record tooDeep : List.of(new Link(chain), cycle)) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> encode(tooDeep))
          .withMessageContaining("100 deep");
    }
  }

  @Test
  void malformedValuesAreRefused() {
    record Text(String text) {}
    record Flag(boolean on) {}
    record Unique(Set<Byte> members) {}
    record Price(BigDecimal price) {}

    assertUnreadable(Text.class, hex("05 41"), "false length");
    assertUnreadable(Text.class, hex("ff ffffff7f 41"), "false length");
    assertUnreadable(Text.class, hex("ff ffffffff"), "false length");
    assertUnreadable(Old.Leg.class, hex("0100"), "middle of a number");
    assertUnreadable(Flag.class, hex("02"), "boolean");
    assertUnreadable(Tree.class, hex("06 ff ffffff7f"), "false length");
    assertUnreadable(Tree.class, hex("04 01 00 00"), "bytes after");
    assertUnreadable(Unique.class, hex("06 03 0207 0207"), "twice");
    assertUnreadable(Price.class, hex("0d ffffff7f 0100000000000000"), "scale");
  }

  @Test
  void falseCountsAtEveryLevelTakeLittleMemory() {
    ByteBuffer lie = ByteBuffer.allocate(4 << 20).order(ByteOrder.LITTLE_ENDIAN);
    // The list's length, its count and its first element's length each claim all that is left.
    for (int i = 0; i < 3 * 101; i++) {
      lie.put((byte) 255).putInt(lie.remaining() - Integer.BYTES);
    }
    Codec.record(Tree.class);
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = threads.getCurrentThreadAllocatedBytes();

    assertUnreadable(Tree.class, lie.array(), "100 deep");
    assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(8 << 20);
  }
}
