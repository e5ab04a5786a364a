package io.sluice.internal.node;

import io.sluice.transport.TransportException;
import io.sluice.verbs.Address;
import java.net.InetAddress;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Resolves an address's host, on a thread that may block if it is a name. */
final class LookUp {
  private LookUp() {}

  static Mono<Address> of(Address address) {
    Mono<Address> resolved = Mono.fromCallable(address::resolve);
    if (!address.scheme().hasPort() || isLiteral(address.name())) {
      return resolved;
    }
    return Mono.create(
        result -> {
          try {
            result.onCancel(
                resolved
                    .subscribeOn(Schedulers.boundedElastic())
                    .subscribe(result::success, result::error));
          } catch (OutOfMemoryError noThread) {
            // Reactor would throw this past the subscriber, which would then never end.
            result.error(TransportException.from(noThread));
          }
        });
  }

  private static boolean isLiteral(String host) {
    try {
      var _ = InetAddress.ofLiteral(host);
      return true;
    } catch (IllegalArgumentException name) {
      return false;
    }
  }
}
