package io.sluice.perf.stat;

import io.sluice.perf.cli.Formats;
import io.sluice.perf.cli.ResultPrinter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code sluice stat}. */
@Command(name = "stat", description = "Show a running process's counters.")
public final class StatCommand implements Callable<Integer> {
  private static final long STALE_MILLIS = 5000;
  private static final List<Column> COLUMNS =
      List.of(
          new Column("streams", "open_streams"),
          new Column("sent", "messages_sent"),
          new Column("received", "messages_received"),
          new Column("peer credits", "peer_credits"),
          new Column("CQ credits", "cq_credits"),
          new Column("errors", "errors"),
          new Column("no demand", "no_demand_nanos"),
          new Column("no peer credit", "no_peer_credit_nanos"),
          new Column("no CQ credit", "no_cq_credit_nanos"));

  private record Column(String heading, String counter) {}

  private record StatResult(long pid, List<Snapshot> nodes) {}

  @Parameters(
      paramLabel = "PID",
      showDefaultValue = Visibility.NEVER,
      description = "The id of a process on this host that runs a Sluice node.")
  private long pid;

  @Mixin private final ResultPrinter output = new ResultPrinter();

  @Override
  public Integer call() throws IOException, InterruptedException {
    List<Snapshot> nodes = CounterFiles.read(pid);
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < nodes.size(); i++) {
      Snapshot node = nodes.get(i);
      text.append(
          Formats.format(
              "Node %d of process %d, %s ago%s%n",
              i + 1,
              pid,
              Formats.time(node.ageMs() * 1e6),
              node.ageMs() > STALE_MILLIS ? ": the process is stopped or starved" : ""));
      text.append(sums(node)).append(connections(node));
    }
    output.result(new StatResult(pid, nodes), text.toString());
    return 0;
  }

  private static String sums(Snapshot node) {
    return table(
        node.counters().keySet().stream()
            .map(name -> List.of(name.replace("_nanos", ""), show(name, node.counters())))
            .toList());
  }

  private static String connections(Snapshot node) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(cells("peer", COLUMNS.stream().map(Column::heading)));
    for (Snapshot.Row row : node.connections()) {
      rows.add(
          cells(row.peer(), COLUMNS.stream().map(column -> show(column.counter, row.counters()))));
    }
    return node.connections().isEmpty() ? "" : table(rows);
  }

  private static List<String> cells(String first, Stream<String> rest) {
    return Stream.concat(Stream.of(first), rest).toList();
  }

  private static String show(String name, Map<String, Long> counters) {
    long value = counters.getOrDefault(name, 0L);
    if (name.endsWith("_nanos")) {
      return Formats.time((double) value);
    }
    return name.contains("bytes") ? Formats.bytes((double) value) : Formats.count(value);
  }

  /** The first column to the left and the others to the right, and then an empty line. */
  private static String table(List<List<String>> rows) {
    int[] widths = new int[rows.getFirst().size()];
    for (List<String> row : rows) {
      for (int i = 0; i < widths.length; i++) {
        widths[i] = Math.max(widths[i], row.get(i).length());
      }
    }
    StringBuilder text = new StringBuilder();
    for (List<String> row : rows) {
      for (int i = 0; i < widths.length; i++) {
        text.append(Formats.format("  %" + (i == 0 ? -widths[i] : widths[i]) + "s", row.get(i)));
      }
      text.append('\n');
    }
    return text.append('\n').toString();
  }
}
