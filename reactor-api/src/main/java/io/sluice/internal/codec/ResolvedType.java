package io.sluice.internal.codec;

import static java.util.stream.Collectors.joining;

import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A type with its variables filled in. An array's one argument is its component. A variable that
 * nothing fills in is {@code Object}, which no format carries.
 */
record ResolvedType(Class<?> raw, List<ResolvedType> arguments) {
  private static final ResolvedType UNKNOWN = new ResolvedType(Object.class, List.of());

  static ResolvedType of(Type type, Map<Type, ResolvedType> variables) {
    return switch (type) {
      case Class<?> array when array.isArray() -> arrayOf(of(array.componentType(), variables));
      case Class<?> raw -> applied(raw, raw.getTypeParameters(), Map.of());
      case ParameterizedType generic ->
          applied((Class<?>) generic.getRawType(), generic.getActualTypeArguments(), variables);
      case GenericArrayType array -> arrayOf(of(array.getGenericComponentType(), variables));
      case WildcardType wildcard -> of(wildcard.getUpperBounds()[0], variables);
      default -> variables.getOrDefault(type, UNKNOWN);
    };
  }

  private static ResolvedType applied(
      Class<?> raw, Type[] arguments, Map<Type, ResolvedType> variables) {
    return new ResolvedType(raw, Arrays.stream(arguments).map(one -> of(one, variables)).toList());
  }

  private static ResolvedType arrayOf(ResolvedType component) {
    return new ResolvedType(component.raw.arrayType(), List.of(component));
  }

  /** The type of one of this type's fields. */
  ResolvedType member(Type declared) {
    return of(declared, bind(raw.getTypeParameters()));
  }

  /** A variant of this sealed interface, with the arguments that it passes on to it. */
  ResolvedType variant(Class<?> permitted) {
    Map<Type, ResolvedType> variables = new HashMap<>();
    for (Type parent : permitted.getGenericInterfaces()) {
      if (parent instanceof ParameterizedType generic && generic.getRawType().equals(raw)) {
        variables.putAll(bind(generic.getActualTypeArguments()));
      }
    }
    return applied(permitted, permitted.getTypeParameters(), variables);
  }

  private Map<Type, ResolvedType> bind(Type[] variables) {
    Map<Type, ResolvedType> bound = new HashMap<>();
    for (int i = 0; i < variables.length; i++) {
      bound.put(variables[i], arguments.get(i));
    }
    return bound;
  }

  /** How many types it is made of. */
  int size() {
    return 1 + arguments.stream().mapToInt(ResolvedType::size).sum();
  }

  /** As it is written in source, with no package or outer class. */
  String name() {
    if (raw.isArray()) {
      return arguments.getFirst().name() + "[]";
    }
    return arguments.isEmpty()
        ? raw.getSimpleName()
        : arguments.stream()
            .map(ResolvedType::name)
            .collect(joining(",", raw.getSimpleName() + "<", ">"));
  }
}
