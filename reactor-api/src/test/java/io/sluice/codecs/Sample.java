package io.sluice.codecs;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A record with a field of every kind that a record codec carries. */
@SuppressWarnings("ArrayRecordComponent") // Tests compare them by their contents.
public record Sample(
    Numbers numbers,
    String text,
    Side side,
    Instant time,
    UUID id,
    BigDecimal price,
    Long boxed,
    byte[] bytes,
    double[][] matrix,
    boolean[] flags,
    String[] names,
    List<? extends Shape> shapes,
    Set<Integer> set,
    Map<String, List<Optional<Side>>> map,
    Page<Numbers> page,
    Optional<Sample> next) {
  record Numbers(boolean z, byte b, char c, short s, int i, float f, long l, double d) {}

  record Page<T>(List<T> items, T last) {}

  enum Side {
    BUY,
    SELL
  }

  sealed interface Shape {}

  record Circle(double radius) implements Shape {}

  sealed interface Compound extends Shape {}

  record Group(List<Shape> parts) implements Compound {}

  enum Blank implements Shape {
    EMPTY,
    HIDDEN {}
  }

  public static Sample random(long seed) {
    return new Maker(new Random(seed)).sample();
  }

  @SuppressWarnings({
    "EnumOrdinal",
    "JdkObsolete"
  }) // A list without random access is written apart.
  private record Maker(Random random) {
    Sample sample() {
      return new Sample(
          orNull(numbers()),
          orNull(text()),
          orNull(Side.values()[random.nextInt(2)]),
          orNull(Instant.ofEpochSecond(random.nextLong() >> 10, random.nextInt(1_000_000_000))),
          orNull(new UUID(random.nextLong(), random.nextLong())),
          orNull(decimal()),
          orNull(random.nextLong()),
          orNull(bytes(size())),
          orNull(few(() -> orNull(random.doubles(size()).toArray())).toArray(double[][]::new)),
          orNull(new boolean[] {random.nextBoolean(), true, false}),
          orNull(few(() -> orNull(text())).toArray(String[]::new)),
          orNull(new LinkedList<Shape>(few(() -> orNull(shape())).toList())),
          orNull(random.ints(size()).boxed().collect(Collectors.toSet())),
          orNull(map()),
          orNull(new Page<>(few(this::numbers).toList(), orNull(numbers()))),
          random.nextInt(3) == 0 ? Optional.of(sample()) : Optional.empty());
    }

    private <T> T orNull(T value) {
      return random.nextInt(8) == 0 ? null : value;
    }

    /** Often near where a length's prefix grows. */
    private int size() {
      return random.nextInt(4) == 0 ? random.nextInt(245, 260) : random.nextInt(6);
    }

    private <T> Stream<T> few(Supplier<T> element) {
      return Stream.generate(element).limit(random.nextInt(4));
    }

    private byte[] bytes(int length) {
      byte[] bytes = new byte[length];
      random.nextBytes(bytes);
      return bytes;
    }

    private BigDecimal decimal() {
      return new BigDecimal(new BigInteger(bytes(random.nextInt(1, 12))), random.nextInt(-20, 20));
    }

    private String text() {
      int[] points = {'a', 'Z', '?', 0, 0xe9, 0x20ac, 0x1f600};
      int[] chosen =
          random
              .ints(size(), 0, random.nextInt(1, points.length + 1))
              .map(i -> points[i])
              .toArray();
      String text = new String(chosen, 0, chosen.length);
      return random.nextBoolean() ? text : text.replace("\0", "");
    }

    private Numbers numbers() {
      long bits = random.nextLong();
      return new Numbers(
          bits < 0,
          (byte) bits,
          (char) (bits >> 8),
          (short) (bits >> 16),
          (int) (bits >> 24),
          random.nextFloat(),
          bits,
          random.nextGaussian());
    }

    private Shape shape() {
      return switch (random.nextInt(3)) {
        case 0 -> new Circle(random.nextDouble());
        case 1 -> new Group(few(this::shape).toList());
        default -> Blank.values()[random.nextInt(2)];
      };
    }

    private Map<String, List<Optional<Side>>> map() {
      Map<String, List<Optional<Side>>> map = new HashMap<>();
      few(this::text)
          .forEach(
              key ->
                  map.put(key, orNull(few(() -> Optional.ofNullable(orNull(Side.SELL))).toList())));
      return map;
    }
  }
}
