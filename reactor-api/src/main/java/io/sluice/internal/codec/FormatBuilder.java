package io.sluice.internal.codec;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.TypeNames;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Walks the types that one record codec carries. It picks a format for each, and writes the
 * definitions that {@link TypeNames} compares.
 */
final class FormatBuilder {
  /** Stops a generic record that holds itself with ever longer arguments. */
  private static final int MAX_TYPE_SIZE = 32;

  private final Map<ResolvedType, Format> declared = new HashMap<>();
  private final List<String> definitions = new ArrayList<>();

  /** Stands for a type within itself, while that type's format is still being made. */
  private static final class Recursion implements Format {
    @Nullable Format target;

    @Override
    public long write(Object value, MemorySegment out, long at, long limit, int depth) {
      return requireNonNull(target).write(value, out, at, limit, depth);
    }

    @Override
    public Object read(MemorySegment in, long at, long end, int depth) {
      return requireNonNull(target).read(in, at, end, depth);
    }
  }

  List<String> definitions() {
    return definitions;
  }

  /** {@code path} is the way to the field of this type, for errors. */
  Format formatOf(ResolvedType type, String path) {
    Class<?> raw = type.raw();
    List<ResolvedType> arguments = type.arguments();
    Format fixed = FixedFormat.BY_TYPE.get(raw);
    if (type.size() > MAX_TYPE_SIZE) {
      throw refusal(path, "its type is made of more than " + MAX_TYPE_SIZE + " others.");
    } else if (fixed != null) {
      return fixed;
    } else if (raw == String.class) {
      return new StringFormat();
    } else if (raw == BigDecimal.class) {
      return new BigDecimalFormat();
    } else if (raw.isArray()) {
      return raw.componentType().isPrimitive()
          ? new PrimitiveArrayFormat(Primitives.layoutOf(raw.componentType()))
          : new Containers.OfArray(raw.componentType(), formatOf(arguments.getFirst(), path));
    } else if (raw == List.class) {
      return Containers.list(formatOf(arguments.getFirst(), path));
    } else if (raw == Set.class) {
      return Containers.set(formatOf(arguments.getFirst(), path));
    } else if (raw == Map.class) {
      return new Containers.OfMap(
          formatOf(arguments.getFirst(), path), formatOf(arguments.getLast(), path));
    } else if (raw == Optional.class) {
      return new Containers.OfOptional(formatOf(arguments.getFirst(), path));
    } else if (raw.isEnum()) {
      return once(type, List.of("enum"), () -> EnumFormat.of(raw));
    } else if (raw.isRecord()) {
      return once(type, fieldsOf(type), () -> compile(type, path));
    } else if (isSealedInterface(raw)) {
      return once(type, List.of("sealed"), () -> new SealedFormat(raw, variantsOf(type, path)));
    } else if (raw == Object.class) {
      throw refusal(
          path,
          "its type is Object, or has no type argument. Give it an exact type. A generic record can be the field of another, as in Page<Order>.");
    }
    throw refusal(
        path,
        raw.getName()
            + " is not supported. Use a primitive or its box, String, Instant, UUID, BigDecimal, an enum, a record, a sealed interface, or an array, List, Set, Map or Optional of those.");
  }

  static boolean isSealedInterface(Class<?> type) {
    return type.isInterface() && type.isSealed();
  }

  private Format once(ResolvedType type, List<String> definition, Supplier<Format> maker) {
    Recursion recursion = new Recursion();
    Format known = declared.putIfAbsent(type, recursion);
    if (known != null) {
      return known;
    }
    definitions.add(TypeNames.definition(type.name(), definition));
    Format format = maker.get();
    recursion.target = format;
    declared.put(type, format);
    return format;
  }

  private static List<String> fieldsOf(ResolvedType type) {
    List<String> parts = new ArrayList<>(List.of("record"));
    for (RecordComponent field : type.raw().getRecordComponents()) {
      parts.add(type.member(field.getGenericType()).name() + " " + field.getName());
    }
    return parts;
  }

  private Format compile(ResolvedType type, String path) {
    RecordComponent[] components = type.raw().getRecordComponents();
    Class<?>[] parameters =
        Arrays.stream(components).map(RecordComponent::getType).toArray(Class<?>[]::new);
    MethodHandles.Lookup lookup = MethodHandles.lookup();
    try {
      MethodHandle constructor =
          lookup.unreflectConstructor(
              opened(type.raw().getDeclaredConstructor(parameters), type.raw(), path));
      List<RecordCompiler.Field> fields = new ArrayList<>();
      for (RecordComponent field : components) {
        fields.add(
            new RecordCompiler.Field(
                lookup.unreflect(opened(field.getAccessor(), type.raw(), path)),
                field.getType().isPrimitive()
                    ? null
                    : formatOf(type.member(field.getGenericType()), path + "." + field.getName())));
      }
      return RecordCompiler.compile(constructor, fields);
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException("Codec.record cannot use " + type.raw().getName(), e);
    }
  }

  private static <T extends AccessibleObject> T opened(T member, Class<?> record, String path) {
    if (!member.trySetAccessible()) {
      Module own = FormatBuilder.class.getModule();
      throw refusal(
          path,
          "%s hides %s. Make the record public in an exported package, or add \"opens %s%s;\" to its module-info.java."
              .formatted(
                  record.getModule(),
                  record.getName(),
                  record.getPackageName(),
                  own.isNamed() ? " to " + own.getName() : ""));
    }
    return member;
  }

  /**
   * Sealed interfaces within a sealed interface are flattened, so a variant can move among them.
   */
  private Map<Class<?>, Format> variantsOf(ResolvedType sealed, String path) {
    Map<Class<?>, Format> variants = new LinkedHashMap<>();
    for (Class<?> permitted : sealed.raw().getPermittedSubclasses()) {
      ResolvedType variant = sealed.variant(permitted);
      if (isSealedInterface(permitted)) {
        variants.putAll(variantsOf(variant, path));
      } else if (permitted.isRecord() || permitted.isEnum()) {
        variants.put(permitted, formatOf(variant, path + "(" + permitted.getSimpleName() + ")"));
      } else {
        throw refusal(path, "its variant " + permitted.getName() + " is not a record or an enum.");
      }
    }
    return variants;
  }

  static IllegalArgumentException refusal(String path, String why) {
    return new IllegalArgumentException("Codec.record cannot carry " + path + ": " + why);
  }
}
