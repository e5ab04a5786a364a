package io.sluice.examples.simulation;

import io.sluice.Caller;
import io.sluice.Codec;
import io.sluice.Route;
import io.sluice.Service;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import reactor.core.publisher.Mono;
import reactor.util.retry.Retry;

/** An account whose clients retry. It knows nothing of simulation. */
final class Bank {
  static final long PRICE = 10;

  /** Takes a payment's id, and gives the total charged. */
  private static final Route.Call<Long, Long> PAY = Route.call("pay", Codec.int64(), Codec.int64());

  private final Set<Long> paid = new HashSet<>();
  private long charged;

  /** The bug: if only the reply was lost, the retry is charged too. */
  Service naive() {
    return Service.builder().call(PAY, (_, _) -> Mono.just(charge())).build();
  }

  /** The fix: a payment that comes again is answered, but not charged. */
  Service idempotent() {
    return Service.builder()
        .call(PAY, (_, id) -> Mono.just(paid.add(id) ? charge() : charged))
        .build();
  }

  private long charge() {
    charged += PRICE;
    return charged;
  }

  static Mono<Long> pay(Caller bank, long id) {
    return bank.call(PAY, id)
        .timeout(Duration.ofMillis(100))
        .retryWhen(Retry.fixedDelay(20, Duration.ofMillis(50)));
  }
}
