package io.sluice.perf.doctor;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * A file or folder of /sys, /proc or /dev. One that cannot be read counts as empty: drivers leave
 * attributes out, and fail the read of those that have no value.
 */
record KernelFile(Path path) {
  KernelFile at(String relative) {
    return new KernelFile(path.resolve(relative));
  }

  String name() {
    return String.valueOf(path.getFileName());
  }

  boolean exists() {
    return Files.exists(path);
  }

  String text() {
    try {
      return new String(Files.readAllBytes(path), StandardCharsets.UTF_8).strip();
    } catch (IOException absent) {
      return "";
    }
  }

  /** The name in an attribute such as "4: ACTIVE". */
  String label() {
    return text().replaceFirst("^\\d+: ", "");
  }

  /** The decimal or hexadecimal value, or -1 if there is none. */
  int number() {
    try {
      return Integer.decode(text());
    } catch (NumberFormatException absent) {
      return -1;
    }
  }

  /** The value on the line "key: value". */
  String field(String key) {
    return text()
        .lines()
        .filter(line -> line.startsWith(key + ":"))
        .map(line -> line.substring(key.length() + 1).strip())
        .findFirst()
        .orElse("");
  }

  /** The last name in the target of this symbolic link. */
  String linkName() {
    try {
      return new KernelFile(Files.readSymbolicLink(path)).name();
    } catch (IOException absent) {
      return "";
    }
  }

  /** The entries of this folder, shorter names first so that numbers are in order. */
  List<KernelFile> children() {
    try (Stream<Path> entries = Files.list(path)) {
      return entries
          .map(KernelFile::new)
          .sorted(
              Comparator.comparingInt((KernelFile file) -> file.name().length())
                  .thenComparing(KernelFile::name))
          .toList();
    } catch (IOException | UncheckedIOException absent) {
      return List.of();
    }
  }
}
