package io.sluice.perf.doctor;

import io.sluice.perf.cli.Formats;
import java.util.BitSet;
import java.util.regex.Pattern;

/** Whether this process may run, and keep its memory, on a card's NUMA node. */
final class NumaCheck {
  private static final Pattern RANGE = Pattern.compile("(\\d+)(?:-(\\d+))?");

  private NumaCheck() {}

  static Finding run(Host host, KernelFile device) {
    int node = device.at("device/numa_node").number();
    if (node < 0) {
      return Check.NUMA.ok("It is tied to no NUMA node.");
    }
    String local = device.at("device/local_cpulist").text();
    KernelFile status = host.process().at("status");
    String cpus = status.field("Cpus_allowed_list");
    String nodes = status.field("Mems_allowed_list");
    if (local.isEmpty() || cpus.isEmpty()) {
      return Check.NUMA.skipped("It is on node " + node + ", but the CPUs are not known.");
    }
    String where = "It is on node " + node + ", with CPUs " + local;
    String bind = Formats.format("'numactl --cpunodebind=%d --membind=%<d'", node);
    String remedy = "Start the process under " + bind + ", or give its cpuset that node.";
    if (!parse(cpus).intersects(parse(local))) {
      return Check.NUMA.warning(
          where + ", but this process may run only on " + cpus + ", which adds latency.", remedy);
    }
    if (!nodes.isEmpty() && !parse(nodes).get(node)) {
      return Check.NUMA.warning(
          where + ", but this process may take memory only from node " + nodes + ".", remedy);
    }
    BitSet remote = parse(cpus);
    remote.andNot(parse(local));
    return Check.NUMA.ok(
        where
            + (remote.isEmpty()
                ? ", and this process stays there."
                : ". This process may run elsewhere too; " + bind + " would keep it there."));
  }

  /** Reads a list such as "0-3,8". */
  private static BitSet parse(String list) {
    BitSet members = new BitSet();
    RANGE
        .matcher(list)
        .results()
        .forEach(
            range ->
                members.set(
                    Integer.parseInt(range.group(1)),
                    Integer.parseInt(range.group(range.group(2) == null ? 1 : 2)) + 1));
    return members;
  }
}
