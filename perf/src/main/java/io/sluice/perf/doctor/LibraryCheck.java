package io.sluice.perf.doctor;

import io.sluice.perf.devices.Listing;
import java.util.Optional;
import java.util.regex.Pattern;

/** Whether making the listing loaded rdma-core's libraries, and which files it took. */
final class LibraryCheck {
  /** The third number in the name of libibverbs's file is rdma-core's release. */
  private static final Pattern BEFORE_RELEASE_32 =
      Pattern.compile("libibverbs\\.so\\.1\\.\\d+\\.([12]?\\d|3[01])(\\.|$)");

  private LibraryCheck() {}

  static Finding run(Host host, Listing listing) {
    String maps = host.process().at("maps").text();
    Optional<String> verbs = mapped(maps, "libibverbs");
    Optional<String> manager = mapped(maps, "librdmacm");
    String refusal = listing.unavailable().get("rdma");
    if (refusal != null && (verbs.isEmpty() || manager.isEmpty())) {
      return Check.LIBRARIES.failed(
          (verbs.isEmpty() ? "libibverbs" : "librdmacm") + " did not load.", refusal);
    }
    if (refusal != null && verbs.filter(BEFORE_RELEASE_32.asPredicate()).isPresent()) {
      return Check.LIBRARIES.failed(verbs.get() + " is too old.", refusal);
    }
    return Check.LIBRARIES.ok(verbs.orElse("libibverbs") + ", " + manager.orElse("librdmacm"));
  }

  private static Optional<String> mapped(String maps, String library) {
    return maps.lines()
        .filter(line -> line.contains("/" + library + ".so"))
        .map(line -> line.substring(line.indexOf('/')))
        .findFirst();
  }
}
