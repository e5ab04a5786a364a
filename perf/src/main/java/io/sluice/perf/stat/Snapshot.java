package io.sluice.perf.stat;

import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32;

/**
 * One node's counters, by their names in lower case.
 *
 * @param ageMs how long ago the node wrote them
 * @param counters the sums over its connections, past and present
 * @param connections those that are open
 */
record Snapshot(long ageMs, Map<String, Long> counters, List<Row> connections) {
  private static final Pattern LAST_LINE = Pattern.compile("(?m)^crc32\t(\\d{1,10})\n");

  record Row(String peer, Map<String, Long> counters) {}

  /** Reads a node's counter file, unless it was caught in the middle of a write. */
  static Optional<Snapshot> parse(String text, long nowMillis) {
    Matcher last = LAST_LINE.matcher(text);
    if (!last.find()) {
      return Optional.empty();
    }
    String table = text.substring(0, last.start());
    CRC32 check = new CRC32();
    check.update(table.getBytes(StandardCharsets.UTF_8));
    if (check.getValue() != Long.parseLong(last.group(1))) {
      return Optional.empty();
    }
    List<String[]> lines = table.lines().map(line -> line.split("\t", -1)).toList();
    String[] names = lines.getFirst();
    List<Row> rows = lines.stream().skip(1).map(fields -> row(names, fields)).toList();
    return Optional.of(
        new Snapshot(
            Math.max(0, nowMillis - Long.parseLong(names[0])),
            rows.getFirst().counters(),
            rows.subList(1, rows.size())));
  }

  private static Row row(String[] names, String[] fields) {
    Map<String, Long> counters = new LinkedHashMap<>();
    for (int i = 1; i < names.length; i++) {
      counters.put(names[i].toLowerCase(Locale.ROOT), Long.parseLong(fields[i]));
    }
    return new Row(fields[0], counters);
  }
}
