package io.sluice.perf.compare;

import io.sluice.perf.cli.Text;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A {@link Report} for people. */
final class ReportText {
  private final List<String> lines = new ArrayList<>();

  private ReportText() {}

  static String of(Report report) {
    ReportText text = new ReportText();
    text.lines.add(
        Text.format(
            "%d rounds of %s, idle strategy %s, %d processors, Java %s. Medians, with quartiles in brackets.",
            report.rounds(),
            Text.time((double) report.roundNs()),
            report.idle(),
            report.processors(),
            report.java()));
    report.workloads().forEach(text::add);
    return String.join("\n", text.lines);
  }

  private void add(Report.Table table) {
    Workload workload = Names.parse(Workload.values(), table.name());
    Metric metric = workload.metric;
    lines.add(
        Text.format(
            "\n%s: %s %s; %s",
            table.name(), Text.bytes(table.size()), table.title(), metric.title));
    table.contenders().forEach(standing -> add(standing, metric));
    table.ratios().forEach(ratio -> add(ratio, metric));
    if (table.contenders().size() == 2) {
      addMemory(table.contenders().getFirst().memory(), table.contenders().getLast().memory());
    }
  }

  private void add(Report.Standing standing, Metric metric) {
    String name = Text.format("  %-16s", standing.name());
    Spread value = standing.value();
    if (value != null) {
      Double allocated = standing.allocatedBytesPerOperation();
      String quartiles =
          "["
              + metric.format(value.lowerQuartile())
              + ", "
              + metric.format(value.upperQuartile())
              + "]";
      lines.add(
          (name
                  + Text.format("%12s  %-28s", metric.format(value.median()), quartiles)
                  + (allocated == null ? "" : Text.format("%9.2f B allocated each", allocated)))
              .stripTrailing());
    }
    if (standing.skipped() != null) {
      lines.add(name + "skipped: " + standing.skipped());
    }
    if (standing.failure() != null) {
      lines.add(name + "FAILED. " + standing.failure());
    }
  }

  private void add(Report.Ratio ratio, Metric metric) {
    String name = "  " + ratio.subject() + " / " + ratio.peer();
    Spread spread = ratio.ratio();
    if (spread == null) {
      lines.add(name + ": no two rounds had like probes. Run more rounds, on an idle machine.");
      return;
    }
    Double target = ratio.target();
    String verdict =
        target == null
            ? ""
            : Text.format(
                "; target at %s %s: %s",
                metric.isTime() ? "most" : "least",
                number(target),
                Boolean.TRUE.equals(ratio.met()) ? "met" : "MISSED");
    lines.add(
        Text.format(
            "%s = %s [%s, %s], %s%s",
            name,
            number(spread.median()),
            number(spread.lowerQuartile()),
            number(spread.upperQuartile()),
            pairs(ratio.pairs()),
            verdict));
    for (Report.Distance at : ratio.byProbe()) {
      lines.add(
          Text.format(
              "      probe %s: %s (%s against %s), %s",
              Text.time(at.probeNs()),
              number(at.ratio()),
              metric.format(at.subject()),
              metric.format(at.peer()),
              pairs(at.pairs())));
    }
  }

  private void addMemory(@Nullable Memory alone, @Nullable Memory crowded) {
    if (alone != null && crowded != null) {
      lines.add(
          Text.format(
              "  the crowd adds, in both processes: %s resident off the heap (pinned by the formula: %s), %s shared, %s of live heap",
              Text.bytes((double) (crowded.residentBytes() - alone.residentBytes())),
              Text.bytes((double) (crowded.pinnedBytesByFormula() - alone.pinnedBytesByFormula())),
              Text.bytes((double) (crowded.sharedBytes() - alone.sharedBytes())),
              Text.bytes((double) (crowded.heapBytes() - alone.heapBytes()))));
    }
  }

  private static String pairs(int count) {
    return count == 1 ? "1 pair" : count + " pairs";
  }

  private static String number(double ratio) {
    return new BigDecimal(ratio, new MathContext(3)).toPlainString();
  }
}
