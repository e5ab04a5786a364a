package io.sluice.codecs;

import io.sluice.Codec;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ObjectWriter;

/**
 * JSON, or whichever format a Jackson 3 mapper speaks. Needs {@code
 * tools.jackson.core:jackson-databind}.
 */
public final class JacksonCodec {
  private JacksonCodec() {}

  /** The codec of a class. */
  public static <T> Codec<T> of(ObjectMapper mapper, Class<T> type) {
    return forType(mapper, mapper.constructType(type));
  }

  /** The codec of a generic type, such as {@code new TypeReference<List<Order>>() {}}. */
  public static <T> Codec<T> of(ObjectMapper mapper, TypeReference<T> type) {
    return forType(mapper, mapper.constructType(type));
  }

  private static <T> Codec<T> forType(ObjectMapper mapper, JavaType type) {
    ObjectReader reader = mapper.readerFor(type);
    ObjectWriter writer = mapper.writerFor(type);
    // Fields go by name, so the ends may well use different classes, and JSON may be read as text.
    String format = mapper.tokenStreamFactory().getFormatName();
    return Codec.bytes()
        .<T>map(reader::readValue, writer::writeValueAsBytes)
        .named(format.equals(JsonFactory.FORMAT_NAME_JSON) ? "utf8" : format);
  }
}
