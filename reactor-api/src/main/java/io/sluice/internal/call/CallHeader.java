package io.sluice.internal.call;

import io.sluice.Route;
import io.sluice.buffer.SegmentBuffer;
import io.sluice.transport.TransportException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What a call's first frame says: the kind (1 byte), the route's length (1) and the route, the
 * deadline in microseconds or 0 (8), then the count of headers (2) and each name and value behind
 * its length (2). Later versions may append fields.
 */
final class CallHeader {
  static final int ONE_WAY = 1;
  static final int CALL = 2;
  static final int STREAM = 3;
  static final int CHANNEL = 4;

  static final int ROUTE_OFFSET = 2;

  /** All but the route and the headers. */
  static final int FIXED_BYTES = 12;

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

  /** A whole header with no deadline. It is made once for all of a caller's calls on a route. */
  static byte[] encode(Route route, Map<String, String> headers) {
    byte[] name = route.name().getBytes(StandardCharsets.UTF_8);
    List<byte[]> texts = new ArrayList<>();
    headers.forEach(
        (key, value) -> {
          texts.add(key.getBytes(StandardCharsets.UTF_8));
          texts.add(value.getBytes(StandardCharsets.UTF_8));
        });
    int length =
        FIXED_BYTES
            + name.length
            + texts.stream().mapToInt(text -> Short.BYTES + text.length).sum();
    // A length that overflows its field is far over the limit on the whole, which refuses the call.
    ByteBuffer header =
        ByteBuffer.allocate(length)
            .order(ByteOrder.LITTLE_ENDIAN)
            .put((byte) kindOf(route))
            .put((byte) name.length)
            .put(name)
            .putLong(0)
            .putShort((short) headers.size());
    texts.forEach(text -> header.putShort((short) text.length).put(text));
    return header.array();
  }

  static int deadlineOffset(byte[] header) {
    return ROUTE_OFFSET + Byte.toUnsignedInt(header[1]);
  }

  /** Reads the count at {@code at}, and that many headers, which must end by {@code end}. */
  static Map<String, String> readHeaders(SegmentBuffer header, int at, int end) {
    int count = header.getUnsignedShort(at);
    if (count == 0) {
      return Map.of();
    }
    at += Short.BYTES;
    Map<String, String> headers = new LinkedHashMap<>();
    String name = "";
    for (int i = 0; i < 2 * count; i++) {
      require(at + Short.BYTES <= end);
      int bytes = header.getUnsignedShort(at);
      at += Short.BYTES + bytes;
      require(at <= end);
      String text = header.getText(at - bytes, bytes);
      if (i % 2 == 0) {
        name = text;
      } else {
        headers.put(name, text);
      }
    }
    return Collections.unmodifiableMap(headers);
  }

  static void require(boolean wellFormed) {
    if (!wellFormed) {
      throw TransportException.violation("sent a malformed call header");
    }
  }
}
