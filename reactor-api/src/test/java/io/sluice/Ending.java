package io.sluice;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;

/** Records every terminal signal, where Reactor's own subscribers would hide a second one. */
final class Ending implements CoreSubscriber<Object> {
  static final String COMPLETED = "completed";

  private final List<Object> ends = new CopyOnWriteArrayList<>();

  static Ending of(Publisher<?> publisher) {
    Ending ending = new Ending();
    publisher.subscribe(ending);
    return ending;
  }

  /** Waits for the end, and gives {@link #COMPLETED} or the error's code. */
  Object only() {
    Rig.eventually(() -> !ends.isEmpty());
    return now();
  }

  /** The same for an end that has come, where waiting would move nothing. */
  Object now() {
    assertThat(ends).hasSize(1);
    return ends.getFirst();
  }

  @Override
  public void onSubscribe(Subscription subscription) {
    subscription.request(Long.MAX_VALUE);
  }

  @Override
  public void onNext(Object message) {}

  @Override
  public void onError(Throwable failure) {
    ends.add(failure instanceof SluiceException known ? known.code() : failure);
  }

  @Override
  public void onComplete() {
    ends.add(COMPLETED);
  }
}
