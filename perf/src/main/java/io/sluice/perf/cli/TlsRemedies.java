package io.sluice.perf.cli;

import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** Which option to change when TLS fails a connect. Only the failure's text tells the cause. */
public final class TlsRemedies {
  private TlsRemedies() {}

  /** Nothing, if the failure has nothing to do with TLS. */
  public static Optional<String> of(Throwable failure) {
    String text = Failure.describe(failure).toLowerCase(Locale.ROOT);
    return text.contains(" tls") ? Optional.of(remedy(text)) : Optional.empty();
  }

  private static String remedy(String text) {
    if (hasAny(text, "received fatal alert")) {
      return "The server refused this end. If it has --tls-ca, give --tls-cert and --tls-key a valid certificate that it trusts.";
    }
    if (hasAny(text, "no name matching", "no subject alternative")) {
      return "The server's certificate is for another name. Connect by a name or IP address that it lists.";
    }
    if (hasAny(text, "validity check", "notafter", "notbefore")) {
      return "The server's certificate has expired, or is not valid yet. Renew it, and check the clocks.";
    }
    if (hasAny(text, "pkix", "certificate_unknown")) {
      return "The server's certificate is not trusted. Give --tls-ca that certificate, or its issuer's.";
    }
    return "For TLS, the server needs --tls-cert and --tls-key, and this end --tls-ca. Otherwise leave them out at both.";
  }

  private static boolean hasAny(String text, String... phrases) {
    return Stream.of(phrases).anyMatch(text::contains);
  }
}
