package io.sluice.internal.codec;

import io.sluice.Codec;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.Optional;

/** The codec of {@link Codec#record}. docs/codecs.md specifies its format. */
public final class RecordCodec<T> implements Codec<T> {
  /** Making one defines classes, so there is one for each type. */
  private static final ClassValue<RecordCodec<?>> MADE =
      new ClassValue<>() {
        @Override
        protected RecordCodec<?> computeValue(Class<?> type) {
          return new RecordCodec<>(type);
        }
      };

  private final Format format;
  private final Optional<String> typeName;

  private RecordCodec(Class<T> type) {
    if (!type.isRecord() && !FormatBuilder.isSealedInterface(type)) {
      throw FormatBuilder.refusal(type.getName(), "it is not a record or a sealed interface.");
    }
    ResolvedType root = ResolvedType.of(type, Map.of());
    FormatBuilder builder = new FormatBuilder();
    format = builder.formatOf(root, type.getSimpleName());
    typeName = Optional.of(TypeNames.of(root.name(), builder.definitions()));
  }

  @SuppressWarnings("unchecked") // Each class is given its own codec.
  public static <T> Codec<T> of(Class<T> type) {
    return (Codec<T>) MADE.get(type);
  }

  @Override
  public int encode(T message, MemorySegment target, long offset, int room) {
    return Math.toIntExact(format.write(message, target, offset, offset + room, 0) - offset);
  }

  @Override
  @SuppressWarnings("unchecked") // The format is that of T.
  public T decode(MemorySegment source, long offset, int length) {
    return (T) format.read(source, offset, offset + length, 0);
  }

  @Override
  public Optional<String> typeName() {
    return typeName;
  }
}
