package io.sluice.internal.memory;

import io.sluice.CallInfo;
import io.sluice.Codec;
import io.sluice.Route;
import java.util.LinkedHashMap;
import java.util.SequencedMap;
import reactor.core.publisher.Mono;

/**
 * The handles that one connection has received. A device ends a connection over a revoked key, so
 * an owner asks for the handle back first. Poller only.
 */
public final class Borrowed {
  /** Takes a key, and is answered once the peer has stopped using it. */
  public static final Route.Call<Integer, Integer> RECALL =
      Route.call("sluice.recall", Codec.int32(), Codec.int32());

  /** More than an owner may expose, so only the oldest from one that never asks are forgotten. */
  private static final int MAX_KEYS = 2 * Exposures.MAX_EXPOSURES;

  private final SequencedMap<Integer, Grant> byKey = new LinkedHashMap<>(0);

  /** The handler of {@link #RECALL}. */
  public static Mono<Integer> onRecall(CallInfo call, Integer key) {
    Grant grant = ((OneSided) call.connection()).borrowed.byKey.remove(key);
    return grant == null ? Mono.just(key) : grant.giveBack().thenReturn(key);
  }

  /** Returns the grant that all handles with this key share. */
  Grant add(int key, Grant fresh) {
    if (fresh.isEmpty()) {
      return fresh;
    }
    Grant known = byKey.get(key);
    if (known != null && known.equals(fresh)) {
      return known;
    }
    byKey.putLast(key, fresh);
    if (byKey.size() > MAX_KEYS) {
      byKey.pollFirstEntry();
    }
    return fresh;
  }
}
