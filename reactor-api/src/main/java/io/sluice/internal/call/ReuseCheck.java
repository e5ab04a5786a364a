package io.sluice.internal.call;

import io.sluice.Codec;
import io.sluice.transport.stream.MessageCursor;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.Set;
import java.util.UUID;

/**
 * Finds a codec that decodes into one object, which the next request would overwrite under a
 * blocking handler. It decodes each request twice until it has once been given two objects.
 */
final class ReuseCheck {
  private static final Set<String> VALUE_PACKAGES = Set.of("java.math", "java.time");
  private static final Set<Class<?>> VALUE_TYPES =
      Set.of(
          String.class,
          Boolean.class,
          Character.class,
          Byte.class,
          Short.class,
          Integer.class,
          Long.class,
          Float.class,
          Double.class,
          UUID.class);

  /** A record may contain itself. */
  private static final int MAX_DEPTH = 4;

  private volatile boolean passed;

  /**
   * @throws IllegalStateException if {@code request} is not the handler's to keep
   */
  @SuppressWarnings("ReferenceEquality")
  void check(Codec<Object> codec, Object request, MessageCursor message) {
    if (passed) {
      return;
    }
    if (codec.decode(message.memory(), message.offset(), message.length()) != request) {
      passed = true;
    } else if (!(request instanceof Enum<?>) && !isImmutable(request.getClass(), MAX_DEPTH)) {
      throw new IllegalStateException(
          "The codec returns the same %s for every decode, so the next request could change it under a blocking handler. Decode to a new object, and look shared ones up in the handler."
              .formatted(request.getClass().getName()));
    }
  }

  /** Whether sharing is harmless, as it is for a small Integer or a constant. */
  private static boolean isImmutable(Class<?> type, int depth) {
    if (type.isArray() || depth == 0) {
      return false;
    } else if (type.isRecord()) {
      return Arrays.stream(type.getRecordComponents())
          .map(RecordComponent::getType)
          .allMatch(field -> isImmutable(field, depth - 1));
    }
    return type.isPrimitive()
        || type.isEnum()
        || VALUE_TYPES.contains(type)
        || VALUE_PACKAGES.contains(type.getPackageName())
        || (depth == MAX_DEPTH && hasNoState(type));
  }

  private static boolean hasNoState(Class<?> type) {
    return Arrays.stream(type.getDeclaredFields())
            .allMatch(field -> Modifier.isStatic(field.getModifiers()))
        && (type.getSuperclass() == null || hasNoState(type.getSuperclass()));
  }
}
