package io.sluice.internal.call;

import io.sluice.Route;
import io.sluice.buffer.SegmentBuffer;
import io.sluice.internal.TypeNames;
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
 * its length (2). Then may come a 1, and the type names of the request and the reply, each behind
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

  private static final int TYPES_FOLLOW = 1;
  private static final int TYPES_FIXED_BYTES = 1 + 2 * Short.BYTES;

  /** What follows the deadline. A type that the caller has not named is empty. */
  record Tail(Map<String, String> headers, String requestType, String replyType) {
    static final Tail EMPTY = new Tail(Map.of(), "", "");

    boolean namesTypes() {
      return !requestType.isEmpty() || !replyType.isEmpty();
    }
  }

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

  /** A new header with as much of the type names as fits, since they must never fail a call. */
  static byte[] withTypes(byte[] header, String requestType, String replyType, int maxBytes) {
    int room = maxBytes - header.length - TYPES_FIXED_BYTES;
    if (room <= 0 || (requestType.isEmpty() && replyType.isEmpty())) {
      return header.clone();
    }
    byte[] request =
        TypeNames.within(requestType, room - TypeNames.within(replyType, room / 2).length);
    byte[] reply = TypeNames.within(replyType, room - request.length);
    return ByteBuffer.allocate(header.length + TYPES_FIXED_BYTES + request.length + reply.length)
        .order(ByteOrder.LITTLE_ENDIAN)
        .put(header)
        .put((byte) TYPES_FOLLOW)
        .putShort((short) request.length)
        .put(request)
        .putShort((short) reply.length)
        .put(reply)
        .array();
  }

  /** Reads from the count of headers at {@code at}, up to {@code end}. */
  static Tail readTail(SegmentBuffer header, int at, int end) {
    int count = header.getUnsignedShort(at);
    at += Short.BYTES;
    if (count == 0 && at == end) {
      return Tail.EMPTY;
    }
    Texts texts = new Texts(header, at, end);
    Map<String, String> read = new LinkedHashMap<>();
    for (int i = 0; i < count; i++) {
      read.put(texts.next(), texts.next());
    }
    Map<String, String> headers = Collections.unmodifiableMap(read);
    return texts.skip(TYPES_FOLLOW)
        ? new Tail(headers, texts.next(), texts.next())
        : new Tail(headers, "", "");
  }

  /** Reads texts that each lie behind their length. */
  private static final class Texts {
    private final SegmentBuffer header;
    private final int end;
    private int at;

    Texts(SegmentBuffer header, int at, int end) {
      this.header = header;
      this.at = at;
      this.end = end;
    }

    String next() {
      require(at + Short.BYTES <= end);
      int bytes = header.getUnsignedShort(at);
      at += Short.BYTES + bytes;
      require(at <= end);
      return header.getText(at - bytes, bytes);
    }

    boolean skip(int expected) {
      return at < end && header.getUnsignedByte(at++) == expected;
    }
  }

  static void require(boolean wellFormed) {
    if (!wellFormed) {
      throw TransportException.violation("sent a malformed call header");
    }
  }
}
