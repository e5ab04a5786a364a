package io.sluice.internal.codec;

import io.sluice.Codec;
import java.lang.foreign.MemorySegment;
import java.util.Optional;

/** The codec of {@link Codec#named}. */
public record NamedCodec<T>(Codec<T> inner, String name) implements Codec<T> {
  private static final int MAX_NAME_LENGTH = 200;

  public NamedCodec {
    if (name.isEmpty() || name.length() > MAX_NAME_LENGTH || name.matches("(?s).*[\r\n].*")) {
      throw new IllegalArgumentException(
          "A type's name takes 1 to 200 characters on one line, and cannot be \"" + name + "\".");
    }
  }

  @Override
  public int encode(T message, MemorySegment target, long offset, int room) {
    return inner.encode(message, target, offset, room);
  }

  @Override
  public T decode(MemorySegment source, long offset, int length) {
    return inner.decode(source, offset, length);
  }

  @Override
  public void discard(T message) {
    inner.discard(message);
  }

  @Override
  public Optional<String> typeName() {
    return Optional.of(name);
  }
}
