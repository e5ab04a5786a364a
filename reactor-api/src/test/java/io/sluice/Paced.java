package io.sluice;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.reactivestreams.Subscription;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.SignalType;

/** A subscriber whose demand comes from the test's own thread, which may block in between. */
final class Paced<T> extends BaseSubscriber<T> {
  private final List<T> received = new CopyOnWriteArrayList<>();
  private volatile SignalType end;

  /** Requests {@code count} more, and gives them. */
  List<T> take(int count) {
    int before = received.size();
    request(count);
    Rig.eventually(() -> received.size() >= before + count || end != null);
    assertThat(received).hasSize(before + count);
    return List.copyOf(received).subList(before, before + count);
  }

  void assertCompletes() {
    Rig.eventually(() -> end != null);
    assertThat(end).isEqualTo(SignalType.ON_COMPLETE);
  }

  @Override
  protected void hookOnSubscribe(Subscription subscription) {}

  @Override
  protected void hookOnNext(T value) {
    received.add(value);
  }

  @Override
  protected void hookOnError(Throwable failure) {}

  @Override
  protected void hookFinally(SignalType type) {
    end = type;
  }
}
