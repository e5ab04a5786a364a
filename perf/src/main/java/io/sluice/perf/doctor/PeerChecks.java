package io.sluice.perf.doctor;

import static java.util.Objects.requireNonNull;

import io.sluice.Connection;
import io.sluice.Node;
import io.sluice.perf.cli.Failure;
import io.sluice.perf.cli.Formats;
import io.sluice.perf.cli.Nodes;
import io.sluice.verbs.Address;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Tries a connection to {@code sluice serve}. Each check needs the one before it to pass. */
final class PeerChecks {
  /** With their headers, these fit one packet of the smallest MTU. */
  private static final List<Integer> SMALL = List.of(1, 8, 64, 128);

  /** Each of the first five outgrows one more MTU, and the last goes in chunks. */
  private static final List<Integer> LARGE = List.of(256, 512, 1024, 2048, 4096, 32 << 10, 1 << 20);

  private final Node node;
  private final Address address;
  private final TimeLimit limit;
  private final Consumer<Finding> findings;
  private volatile @Nullable Traffic traffic;
  private @Nullable Check failed;

  PeerChecks(Node node, Address address, TimeLimit limit, Consumer<Finding> findings) {
    this.node = node;
    this.address = address;
    this.limit = limit;
    this.findings = findings;
  }

  void run() {
    attempt(Check.CONNECT, this::connect, () -> "");
    echo(Check.SMALL_MESSAGES, SMALL);
    echo(Check.LARGE_MESSAGES, LARGE);
    transfer(Check.READ, Traffic::read, " of the server's memory arrived intact.");
    transfer(Check.WRITE, Traffic::write, " went to the server's memory, and read back intact.");
  }

  private String connect() {
    Connection connection = Nodes.await(node.connect(address.toString()));
    traffic = new Traffic(node, connection);
    return "Reached "
        + connection.peerAddress()
        + (address.scheme().hasPort() ? " from " + connection.localAddress() : "")
        + ".";
  }

  /** Sends one at a time, since small messages that wait together leave in one large packet. */
  private void echo(Check check, List<Integer> sizes) {
    AtomicInteger trying = new AtomicInteger(sizes.getFirst());
    attempt(
        check,
        () -> {
          for (int size : sizes) {
            trying.set(size);
            requireNonNull(traffic).echo(size);
          }
          return Formats.format(
              "%s to %s went there and back intact.",
              Formats.bytes(sizes.getFirst()), Formats.bytes(sizes.getLast()));
        },
        () ->
            Formats.format(
                "A message of %s failed%s. ",
                Formats.bytes(trying.get()),
                trying.get() > SMALL.getFirst() ? ", though smaller ones passed" : ""));
  }

  private void transfer(Check check, Consumer<Traffic> work, String outcome) {
    attempt(
        check,
        () -> {
          work.accept(requireNonNull(traffic));
          return Formats.bytes(Traffic.REGION_BYTES) + outcome;
        },
        () -> "");
  }

  private void attempt(Check check, Supplier<String> work, Supplier<String> progress) {
    Finding finding =
        failed != null
            ? check.skipped("Not tried, because " + failed.label() + " failed.")
            : limit.run(
                () -> check.ok(work.get()),
                e ->
                    check.failed(
                        progress.get() + Failure.describe(e), PeerRemedies.of(check, address, e)));
    if (finding.failed()) {
      failed = check;
    }
    findings.accept(finding);
  }
}
