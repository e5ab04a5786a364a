package io.sluice.perf.measure;

import io.sluice.Connection;
import io.sluice.ErrorCode;
import io.sluice.SluiceException;
import io.sluice.perf.bench.Bench;
import io.sluice.perf.cli.Jvm;
import java.time.Duration;
import java.util.Objects;
import java.util.function.LongSupplier;

/** The milliseconds that this JVM and the server's have spent compiling, together. */
final class CompileTime implements LongSupplier {
  // A frozen server must not hold up the warm-up, or a run that a signal ends.
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  private final Connection connection;
  private boolean serverReports = true;
  private long serverMillis;

  CompileTime(Connection connection) {
    this.connection = connection;
  }

  @Override
  public long getAsLong() {
    if (serverReports) {
      askServer();
    }
    return Jvm.compiledMillis() + serverMillis;
  }

  private void askServer() {
    try {
      serverMillis = Objects.requireNonNull(connection.call(Bench.COMPILED, 0).block(PATIENCE));
    } catch (RuntimeException e) {
      // Any other failure strikes the load too, which reports it. The last answer stands meanwhile.
      if (e instanceof SluiceException known && known.code() == ErrorCode.UNKNOWN_ROUTE) {
        serverReports = false;
        System.err.println(
            "the server does not report its compilers, so the warm-up watches only this process's");
      }
    }
  }
}
