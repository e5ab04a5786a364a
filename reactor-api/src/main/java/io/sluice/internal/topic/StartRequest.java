package io.sluice.internal.topic;

import io.sluice.internal.flow.CodecEncoder;
import io.sluice.internal.flow.Sender;
import io.sluice.transport.stream.Stream;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import reactor.util.context.Context;

/**
 * The position that a remote subscriber asks for. It comes in a header of the call, and reaches the
 * topic through the context of the call's sender, so a handler has nothing to pass on.
 */
public final class StartRequest {
  /** The header's name. */
  public static final String HEADER = "sluice-position";

  private final String position;
  private final AtomicReference<@Nullable DefaultTopic<?>> takenBy = new AtomicReference<>();

  private StartRequest(String position) {
    this.position = position;
  }

  /**
   * The handler's headers. One that copied the position to a call of its own would get a notice.
   */
  public static Map<String, String> hiddenFrom(Map<String, String> headers) {
    if (!headers.containsKey(HEADER)) {
      return headers;
    }
    Map<String, String> others = new LinkedHashMap<>(headers);
    others.remove(HEADER);
    return Collections.unmodifiableMap(others);
  }

  /**
   * The encoder of a call's replies, which numbers a topic's deliveries if the peer can read that.
   */
  @SuppressWarnings("unchecked") // Both codecs have the same type.
  public static <R> CodecEncoder<R> encoder(CodecEncoder<R> replies, Stream stream) {
    return replies.codec() instanceof DeliveryCodec<?> plain && stream.hasHeadroom()
        ? (CodecEncoder<R>) new CodecEncoder<>(new DeliveryCodec<>(plain.messages(), true))
        : replies;
  }

  /** The context for the sender of a call's replies. */
  public static Context context(@Nullable String position) {
    return position == null
        ? Context.empty()
        : Context.of(StartRequest.class, new StartRequest(position));
  }

  /**
   * The position asked of {@code topic}, if any. A handler that subscribes to it again, as with
   * {@code retry}, does not go back there.
   *
   * @throws IllegalArgumentException if the position is malformed
   */
  static @Nullable TopicPosition take(Sender<?> sender, DefaultTopic<?> topic) {
    // The context also reaches the senders of a handler's own calls, which cannot carry a notice.
    return sender.codec() instanceof DeliveryCodec<?> codec
            && codec.numbered()
            && sender.currentContext().getOrDefault(StartRequest.class, null)
                instanceof StartRequest request
            && !topic.equals(request.takenBy.getAndSet(topic))
        ? TopicPosition.parse(request.position)
        : null;
  }
}
