package io.sluice.internal.node;

import io.sluice.Lifecycle;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import reactor.core.publisher.Mono;

/** Things that close together. Each leaves by itself when it closes. Any thread. */
final class Group<T extends Lifecycle> {
  private final Set<T> members = new LinkedHashSet<>();
  private boolean closing;

  /** Returns false, and adds nothing, once the group is shutting down. */
  boolean add(T member) {
    synchronized (this) {
      if (closing) {
        return false;
      }
      members.add(member);
    }
    member.onClose().subscribe(null, _ -> remove(member), () -> remove(member));
    return true;
  }

  private synchronized void remove(T member) {
    members.remove(member);
  }

  /** Shuts every member down, side by side. One that fails says so by its own {@code onClose}. */
  Mono<Void> shutdown(Duration grace) {
    return Mono.defer(
        () ->
            Mono.when(
                close().stream().map(member -> member.shutdown(grace).onErrorComplete()).toList()));
  }

  synchronized List<T> close() {
    closing = true;
    return List.copyOf(members);
  }
}
