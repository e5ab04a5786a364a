package io.sluice.internal.memory;

import io.sluice.transport.TransportException;
import io.sluice.transport.session.Registration;
import io.sluice.transport.session.Session;
import io.sluice.verbs.Access;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** The regions of one connection's transfers, each registered on its first use. Poller only. */
final class LocalLeases {
  private static final Set<Access> LOCAL_ONLY = Set.of(Access.LOCAL_WRITE);

  /** A transfer that needs its region registered. It is told once, at once or later. */
  interface Borrower {
    void onRegistered(WholeRegion whole, Registration registration);

    void onRefused(TransportException why);
  }

  private record Purpose(WholeRegion whole, Set<Access> access) {}

  private final Supplier<Session> session;

  /** Filled by whichever thread registers. */
  private final Map<Purpose, Lease> leases = new ConcurrentHashMap<>();

  private final Map<Purpose, List<Borrower>> waiting = new HashMap<>();

  LocalLeases(Supplier<Session> session) {
    this.session = session;
  }

  /** Takes over the borrower's hold on {@code whole}. */
  void borrow(WholeRegion whole, boolean isSink, Borrower borrower) {
    // On iWARP the peer may write to a READ's sink, so a mere source is registered apart.
    Set<Access> access =
        isSink ? session.get().sinkAccess() : whole.segment().isReadOnly() ? Set.of() : LOCAL_ONLY;
    Purpose purpose = new Purpose(whole, access);
    if (session.get().isEnded() || leases.containsKey(purpose)) {
      lend(purpose, borrower, null);
    } else if (waiting.containsKey(purpose)) {
      waiting.get(purpose).add(borrower);
    } else {
      List<Borrower> borrowers = new ArrayList<>(List.of(borrower));
      waiting.put(purpose, borrowers);
      register(purpose, borrowers);
    }
  }

  private void register(Purpose purpose, List<Borrower> borrowers) {
    Session owner = session.get();
    WholeRegion whole = purpose.whole();
    owner
        .poller()
        .slowVerbs()
        .run(
            () ->
                leases.put(
                    purpose,
                    new Lease(
                        owner,
                        whole,
                        whole.segment(),
                        purpose.access(),
                        _ -> Mono.empty(),
                        () -> leases.remove(purpose))),
            thrown -> {
              waiting.remove(purpose);
              borrowers.forEach(borrower -> lend(purpose, borrower, thrown));
              owner.poller().raise(owner);
            });
  }

  private void lend(Purpose purpose, Borrower borrower, @Nullable Throwable thrown) {
    Lease lease = leases.get(purpose);
    if (lease != null && !session.get().isEnded()) {
      borrower.onRegistered(purpose.whole(), lease.registration);
    } else {
      borrower.onRefused(thrown == null ? session.get().cause() : TransportException.from(thrown));
    }
    purpose.whole().drop();
  }
}
