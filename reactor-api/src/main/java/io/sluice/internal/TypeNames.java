package io.sluice.internal;

import io.sluice.Codec;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Writes and compares what {@link Codec#typeName} gives. The first line is the name. Each later
 * line defines a type within it, as parts between semicolons: its name, its kind and its fields. A
 * definition agrees with a longer one that starts with it, so a name that is cut short is still
 * true. The empty name agrees with every other.
 */
public final class TypeNames {
  private static final char LINE = '\n';
  private static final char PART = ';';

  private TypeNames() {}

  /** A one-way route has no codec for replies. */
  public static String of(@Nullable Codec<?> codec) {
    return codec == null ? "" : codec.typeName().orElse("");
  }

  public static String of(String name, List<String> definitions) {
    return name + LINE + String.join(String.valueOf(LINE), definitions);
  }

  public static String definition(String name, List<String> parts) {
    return name + PART + String.join(String.valueOf(PART), parts);
  }

  /** As many whole parts as fit, in UTF-8. */
  public static byte[] within(String typeName, int maxBytes) {
    byte[] all = typeName.getBytes(StandardCharsets.UTF_8);
    if (all.length <= maxBytes) {
      return all;
    }
    int firstLine = typeName.lines().findFirst().orElse("").getBytes(StandardCharsets.UTF_8).length;
    int end = maxBytes;
    while (end > firstLine && all[end] != LINE && all[end] != PART) {
      end--;
    }
    return Arrays.copyOf(all, end < firstLine ? 0 : end);
  }

  /** Says how two types differ, as "A at the caller and B at the handler", unless they agree. */
  public static Optional<String> mismatch(String one, String end, String other, String otherEnd) {
    if (one.isEmpty() || other.isEmpty() || one.equals(other)) {
      return Optional.empty();
    }
    String both = "%s at the " + end + " and %s at the " + otherEnd;
    List<String> lines = one.lines().toList();
    List<String> otherLines = other.lines().toList();
    if (!lines.getFirst().equals(otherLines.getFirst())) {
      return Optional.of(both.formatted(lines.getFirst(), otherLines.getFirst()));
    }
    Map<String, List<List<String>>> otherByName = definitionsByName(otherLines);
    for (var named : definitionsByName(lines).entrySet()) {
      List<List<String>> these = named.getValue();
      List<List<String>> those = otherByName.getOrDefault(named.getKey(), List.of());
      // Types in different packages may share a name, and either end may have gained one.
      Optional<List<String>> stray = unmatched(these, those);
      Optional<List<String>> otherStray = unmatched(those, these);
      if (stray.isPresent() && otherStray.isPresent()) {
        int at = firstDifference(stray.get(), otherStray.get());
        return Optional.of(
            "%s, in which %s %s "
                    .formatted(lines.getFirst(), named.getKey(), at == 1 ? "is" : "has")
                + both.formatted(
                    '"' + stray.get().get(at) + '"', '"' + otherStray.get().get(at) + '"'));
      }
    }
    return Optional.empty();
  }

  private static Map<String, List<List<String>>> definitionsByName(List<String> lines) {
    Map<String, List<List<String>>> byName = new HashMap<>();
    for (String line : lines.subList(1, lines.size())) {
      List<String> parts = List.of(line.split(String.valueOf(PART), -1));
      byName.computeIfAbsent(parts.getFirst(), _ -> new ArrayList<>()).add(parts);
    }
    return byName;
  }

  private static Optional<List<String>> unmatched(
      List<List<String>> these, List<List<String>> those) {
    return these.stream()
        .filter(one -> those.stream().allMatch(other -> firstDifference(one, other) >= 0))
        .findFirst();
  }

  /** Gives -1 if one starts with the other. */
  private static int firstDifference(List<String> one, List<String> other) {
    int at = Arrays.mismatch(one.toArray(), other.toArray());
    return at < Math.min(one.size(), other.size()) ? at : -1;
  }
}
