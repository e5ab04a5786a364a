package io.sluice.perf.doctor;

import io.sluice.perf.cli.Formats;
import io.sluice.transport.Printable;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The result of one check.
 *
 * @param subject the device or port, if it is about one
 * @param remedy what to change, which every warning and failure has
 */
record Finding(
    Check check, @Nullable String subject, Status status, String detail, @Nullable String remedy) {
  private static final String ROW = "%-8s %-15s %s";

  enum Status {
    OK,
    WARNING,
    FAILED,
    SKIPPED
  }

  // The text quotes devices and peers, which must not be able to drive a terminal.
  Finding {
    subject = subject == null ? null : Printable.text(subject);
    detail = Printable.text(detail);
    remedy = remedy == null ? null : Printable.text(remedy);
  }

  boolean failed() {
    return status == Status.FAILED;
  }

  Finding about(String subject) {
    return new Finding(check, subject, status, detail, remedy);
  }

  /** The same as a warning at most, for a fault in something that can be done without. */
  Finding tolerated() {
    return failed() ? new Finding(check, subject, Status.WARNING, detail, remedy) : this;
  }

  String text() {
    String row =
        Formats.format(
            ROW,
            failed() ? status.name() : status.name().toLowerCase(Locale.ROOT),
            check.label(),
            subject == null ? detail : subject + ": " + detail);
    return remedy == null ? row : row + "\n" + Formats.format(ROW, "", "", "-> " + remedy);
  }
}
