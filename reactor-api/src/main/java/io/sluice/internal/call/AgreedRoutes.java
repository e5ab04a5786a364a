package io.sluice.internal.call;

import io.sluice.Route;
import io.sluice.transport.session.FramedSession;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The routes whose types one connection's peer has accepted. A call names its types only until one
 * on its route has been answered, since the peer's service cannot change. There are no more of them
 * than the peer has routes. Poller only.
 */
final class AgreedRoutes {
  private final Map<String, Route> byName = new HashMap<>();

  /** Spares a run of calls on one route the look-up. */
  private @Nullable Route latest;

  private AgreedRoutes() {}

  private static AgreedRoutes of(FramedSession session) {
    if (session.attachment() instanceof AgreedRoutes known) {
      return known;
    }
    AgreedRoutes none = new AgreedRoutes();
    session.attach(none);
    return none;
  }

  /** The plan's own header if its route is agreed, and otherwise another that names the types. */
  static byte[] headerFor(CallPlan plan, FramedSession session) {
    return of(session).has(plan.route())
        ? plan.header()
        : CallHeader.withTypes(
            plan.header(), plan.requestType(), plan.replyType(), session.streams().maxCallHeader());
  }

  @SuppressWarnings("ReferenceEquality")
  private boolean has(Route route) {
    if (route != latest && route.equals(byName.get(route.name()))) {
      latest = route;
    }
    return route == latest;
  }

  /** Takes note of an answer to a call that was opened with {@code header}. */
  @SuppressWarnings("ReferenceEquality")
  static void onAnswered(CallPlan plan, byte[] header, FramedSession session) {
    if (header != plan.header()) {
      of(session).byName.put(plan.route().name(), plan.route());
    }
  }
}
