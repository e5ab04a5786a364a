package io.sluice.processes;

import java.util.regex.Pattern;

/** Reads a record of numbers back from its text. */
final class Numbers {
  private static final Pattern NUMBER = Pattern.compile("-?\\d+");

  private Numbers() {}

  static long[] in(String text) {
    return NUMBER
        .matcher(text)
        .results()
        .mapToLong(found -> Long.parseLong(found.group()))
        .toArray();
  }
}
