package io.sluice.internal.call;

import io.sluice.Route;
import io.sluice.transport.LittleEndian;
import io.sluice.transport.TransportException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What a call's OPEN frame says: the kind (1 byte), the route's length (1) and the route, the
 * deadline in microseconds or 0 (8), then the count of headers (2) and each name and value behind
 * its length (2). Later versions may append fields.
 */
final class CallHeader {
  static final int ONE_WAY = 1;
  static final int CALL = 2;
  static final int STREAM = 3;
  static final int CHANNEL = 4;

  private static final int FIXED_BYTES = 12;

  private CallHeader() {}

  static int kindOf(Route route) {
    return switch (route) {
      case Route.Call<?, ?> _ -> CALL;
      case Route.Stream<?, ?> _ -> STREAM;
      case Route.OneWay<?> _ -> ONE_WAY;
      case Route.Channel<?, ?> _ -> CHANNEL;
    };
  }

  static String describe(int kind) {
    return switch (kind) {
      case ONE_WAY -> "one-way";
      case CALL -> "request/response";
      case STREAM -> "stream";
      case CHANNEL -> "channel";
      default -> "kind " + kind;
    };
  }

  /** The part that follows the deadline. It is made once for all of a caller's calls. */
  static byte[] encodeHeaders(Map<String, String> headers) {
    List<byte[]> texts = new ArrayList<>();
    headers.forEach(
        (name, value) -> {
          texts.add(name.getBytes(StandardCharsets.UTF_8));
          texts.add(value.getBytes(StandardCharsets.UTF_8));
        });
    // A length that overflows its field is far over the limit on the whole, which refuses the call.
    ByteBuffer bytes =
        ByteBuffer.allocate(
                texts.stream().mapToInt(text -> Short.BYTES + text.length).sum() + Short.BYTES)
            .order(ByteOrder.LITTLE_ENDIAN)
            .putShort((short) headers.size());
    texts.forEach(text -> bytes.putShort((short) text.length).put(text));
    return bytes.array();
  }

  static int encode(
      int kind,
      byte[] route,
      long deadlineMicros,
      byte[] headers,
      MemorySegment target,
      long offset,
      int room) {
    int length = FIXED_BYTES - Short.BYTES + route.length + headers.length;
    if (length <= room) {
      target.set(LittleEndian.SHORT, offset, (short) (kind | route.length << 8));
      MemorySegment.copy(route, 0, target, ValueLayout.JAVA_BYTE, offset + 2, route.length);
      long at = offset + 2 + route.length;
      target.set(LittleEndian.LONG, at, deadlineMicros);
      MemorySegment.copy(
          headers, 0, target, ValueLayout.JAVA_BYTE, at + Long.BYTES, headers.length);
    }
    return length;
  }

  static void requireWhole(MemorySegment header, long offset, int length) {
    require(length >= FIXED_BYTES && length >= FIXED_BYTES + routeLength(header, offset));
  }

  static int kind(MemorySegment header, long offset) {
    return Byte.toUnsignedInt(header.get(ValueLayout.JAVA_BYTE, offset));
  }

  static int routeLength(MemorySegment header, long offset) {
    return Byte.toUnsignedInt(header.get(ValueLayout.JAVA_BYTE, offset + 1));
  }

  static long routeOffset(long offset) {
    return offset + 2;
  }

  static long deadlineMicros(MemorySegment header, long offset) {
    return header.get(LittleEndian.LONG, routeOffset(offset) + routeLength(header, offset));
  }

  static Map<String, String> headers(MemorySegment header, long offset, int length) {
    long at = offset + FIXED_BYTES + routeLength(header, offset);
    int count = Short.toUnsignedInt(header.get(LittleEndian.SHORT, at - Short.BYTES));
    if (count == 0) {
      return Map.of();
    }
    Map<String, String> headers = new LinkedHashMap<>();
    String name = "";
    for (int i = 0; i < 2 * count; i++) {
      require(at + Short.BYTES <= offset + length);
      int bytes = Short.toUnsignedInt(header.get(LittleEndian.SHORT, at));
      at += Short.BYTES + bytes;
      require(at <= offset + length);
      String text = LittleEndian.getText(header, at - bytes, bytes);
      if (i % 2 == 0) {
        name = text;
      } else {
        headers.put(name, text);
      }
    }
    return Collections.unmodifiableMap(headers);
  }

  private static void require(boolean wellFormed) {
    if (!wellFormed) {
      throw TransportException.violation("sent a malformed call header");
    }
  }
}
