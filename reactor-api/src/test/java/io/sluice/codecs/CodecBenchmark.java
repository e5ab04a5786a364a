package io.sluice.codecs;

import static io.sluice.buffer.LittleEndian.INT;
import static io.sluice.buffer.LittleEndian.LONG;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.Field;
import com.google.protobuf.Timestamp;
import com.google.protobuf.Type;
import com.sun.management.ThreadMXBean;
import io.sluice.Codec;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Encodes and decodes the same messages with each codec in turn, in short rounds, and gives the
 * median of the rounds' ratios, which a busy machine moves little. The records mirror generated
 * classes that ship with Protobuf, so that it runs the code that protoc writes.
 */
final class CodecBenchmark {
  private static final int MESSAGES = 64;
  private static final int PASSES = 10;
  private static final int ROUNDS = 1001;
  private static final long WARM_UP_NANOS = 6_000_000_000L;
  private static final MemorySegment SLOT = Arena.global().allocate(4096, 64);
  private static final Object[] KEPT = new Object[MESSAGES];

  enum Kind {
    DOUBLE,
    FLOAT,
    INT64
  }

  record Time(long seconds, int nanos) {}

  record Column(Kind kind, int number, String name, String url, int index, boolean packed) {}

  record Table(String name, List<Column> columns) {}

  private record Contender<T>(Codec<T> codec, List<T> messages) {
    static <T> Contender<T> of(Codec<T> codec, IntFunction<T> message) {
      Contender<T> made =
          new Contender<>(codec, IntStream.range(0, MESSAGES).mapToObj(message).toList());
      made.nanosEach();
      if (!made.messages.equals(Arrays.asList(KEPT))) {
        throw new AssertionError(codec + " changed a message");
      }
      return made;
    }

    double nanosEach() {
      long start = System.nanoTime();
      for (int pass = 0; pass < PASSES; pass++) {
        for (int i = 0; i < MESSAGES; i++) {
          KEPT[i] = codec.decode(SLOT, 16, codec.encode(messages.get(i), SLOT, 16, 4000));
        }
      }
      return (double) (System.nanoTime() - start) / (PASSES * MESSAGES);
    }

    String sizes() {
      ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
      long before = threads.getCurrentThreadAllocatedBytes();
      nanosEach();
      long allocated = (threads.getCurrentThreadAllocatedBytes() - before) / (PASSES * MESSAGES);
      return "%4d bytes sent, %4d allocated"
          .formatted(codec.encode(messages.getLast(), SLOT, 16, 4000), allocated);
    }
  }

  private record Shape(String name, List<Contender<?>> contenders) {}

  private CodecBenchmark() {}

  public static void main(String[] args) {
    List<Shape> shapes =
        List.of(
            new Shape(
                "Two numbers",
                List.of(
                    Contender.of(Codec.record(Time.class), CodecBenchmark::time),
                    Contender.of(new TimeByHand(), CodecBenchmark::time),
                    Contender.of(ProtobufCodec.of(Timestamp.parser()), n -> proto(time(n))))),
            new Shape(
                "Six fields, two of them strings",
                List.of(
                    Contender.of(Codec.record(Column.class), CodecBenchmark::column),
                    Contender.of(new ColumnByHand(), CodecBenchmark::column),
                    Contender.of(ProtobufCodec.of(Field.parser()), n -> proto(column(n))))),
            new Shape(
                "A list of eight of those",
                List.of(
                    Contender.of(Codec.record(Table.class), CodecBenchmark::table),
                    Contender.of(new TableByHand(), CodecBenchmark::table),
                    Contender.of(ProtobufCodec.of(Type.parser()), n -> proto(table(n))))));
    for (long start = System.nanoTime(); System.nanoTime() - start < WARM_UP_NANOS; ) {
      shapes.forEach(shape -> shape.contenders().forEach(Contender::nanosEach));
    }
    shapes.forEach(CodecBenchmark::measure);
  }

  private static void measure(Shape shape) {
    List<String> names = List.of("Codec.record", "by hand", "Protobuf");
    double[][] nanos = new double[names.size()][ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
      for (int turn = 0; turn < names.size(); turn++) {
        int next = (round + turn) % names.size();
        nanos[next][round] = shape.contenders().get(next).nanosEach();
      }
    }
    System.out.println(shape.name());
    for (int i = 0; i < names.size(); i++) {
      double[] own = nanos[i];
      double[] ratios =
          IntStream.range(0, ROUNDS).mapToDouble(n -> nanos[0][n] / own[n]).sorted().toArray();
      System.out.printf(
          "  %-12s %6.1f ns, %s; Codec.record takes %.2fx (quartiles %.2f to %.2f)%n",
          names.get(i),
          Arrays.stream(own).sorted().toArray()[ROUNDS / 2],
          shape.contenders().get(i).sizes(),
          ratios[ROUNDS / 2],
          ratios[ROUNDS / 4],
          ratios[3 * ROUNDS / 4]);
    }
  }

  private static Time time(int n) {
    return new Time(1_800_000_000L + n, 1_000_003 * n);
  }

  private static Column column(int n) {
    return new Column(Kind.values()[n % 3], 1000 + n, "ACME" + n, "desk-7/account-" + n, n, n > 9);
  }

  private static Table table(int n) {
    return new Table(
        "basket-" + n, IntStream.range(n, n + 8).mapToObj(CodecBenchmark::column).toList());
  }

  private static Timestamp proto(Time time) {
    return Timestamp.newBuilder().setSeconds(time.seconds()).setNanos(time.nanos()).build();
  }

  private static Field proto(Column column) {
    return Field.newBuilder()
        .setKind(Field.Kind.valueOf("TYPE_" + column.kind()))
        .setNumber(column.number())
        .setName(column.name())
        .setTypeUrl(column.url())
        .setOneofIndex(column.index())
        .setPacked(column.packed())
        .build();
  }

  private static Type proto(Table table) {
    return Type.newBuilder()
        .setName(table.name())
        .addAllFields(table.columns().stream().map(CodecBenchmark::proto).toList())
        .build();
  }

  private static final class TimeByHand implements Codec<Time> {
    @Override
    public int encode(Time time, MemorySegment out, long at, int room) {
      if (room >= 12) {
        out.set(LONG, at, time.seconds());
        out.set(INT, at + 8, time.nanos());
      }
      return 12;
    }

    @Override
    public Time decode(MemorySegment in, long at, int length) {
      return new Time(in.get(LONG, at), in.get(INT, at + 8));
    }
  }

  private static final class ColumnByHand implements Codec<Column> {
    private static final Kind[] KINDS = Kind.values();

    @Override
    @SuppressWarnings("EnumOrdinal")
    public int encode(Column column, MemorySegment out, long at, int room) {
      byte[] name = column.name().getBytes(UTF_8);
      byte[] url = column.url().getBytes(UTF_8);
      int length = 14 + name.length + url.length;
      if (length <= room) {
        out.set(JAVA_BYTE, at, (byte) column.kind().ordinal());
        out.set(INT, at + 1, column.number());
        out.set(INT, at + 5, column.index());
        out.set(JAVA_BYTE, at + 9, (byte) (column.packed() ? 1 : 0));
        out.set(INT, at + 10, name.length);
        MemorySegment.copy(name, 0, out, JAVA_BYTE, at + 14, name.length);
        MemorySegment.copy(url, 0, out, JAVA_BYTE, at + 14 + name.length, url.length);
      }
      return length;
    }

    @Override
    public Column decode(MemorySegment in, long at, int length) {
      int name = in.get(INT, at + 10);
      return new Column(
          KINDS[in.get(JAVA_BYTE, at)],
          in.get(INT, at + 1),
          text(in, at + 14, name),
          text(in, at + 14 + name, length - 14 - name),
          in.get(INT, at + 5),
          in.get(JAVA_BYTE, at + 9) != 0);
    }
  }

  private static final class TableByHand implements Codec<Table> {
    private static final ColumnByHand COLUMN = new ColumnByHand();

    @Override
    public int encode(Table table, MemorySegment out, long at, int room) {
      byte[] name = table.name().getBytes(UTF_8);
      int length = 8 + name.length;
      if (length <= room) {
        out.set(INT, at, name.length);
        out.set(INT, at + 4, table.columns().size());
        MemorySegment.copy(name, 0, out, JAVA_BYTE, at + 8, name.length);
      }
      for (Column column : table.columns()) {
        int left = room - length - 4;
        int bytes = COLUMN.encode(column, out, at + length + 4, left);
        if (bytes <= left) {
          out.set(INT, at + length, bytes);
        }
        length += 4 + bytes;
      }
      return length;
    }

    @Override
    public Table decode(MemorySegment in, long at, int length) {
      int name = in.get(INT, at);
      int count = in.get(INT, at + 4);
      List<Column> columns = new ArrayList<>(count);
      long next = at + 8 + name;
      for (int i = 0; i < count; i++) {
        int bytes = in.get(INT, next);
        columns.add(COLUMN.decode(in, next + 4, bytes));
        next += 4 + bytes;
      }
      return new Table(text(in, at + 8, name), columns);
    }
  }

  private static String text(MemorySegment in, long at, int length) {
    byte[] bytes = new byte[length];
    MemorySegment.copy(in, JAVA_BYTE, at, bytes, 0, length);
    return new String(bytes, UTF_8);
  }
}
