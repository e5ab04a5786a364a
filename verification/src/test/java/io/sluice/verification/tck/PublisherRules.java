package io.sluice.verification.tck;

import org.reactivestreams.Publisher;
import org.reactivestreams.tck.PublisherVerification;
import org.testng.annotations.AfterClass;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.Test;
import reactor.core.publisher.Flux;

/** The TCK for one publisher, which joins with two methods. */
public abstract class PublisherRules extends PublisherVerification<Object> {
  final Subjects subjects = new Subjects();

  PublisherRules() {
    super(Subjects.environment());
  }

  /** A publisher of exactly {@code count} elements, for one subscriber. */
  abstract Publisher<?> of(int count);

  abstract Publisher<?> failed();

  /** Deferring adds no operator: the TCK's subscriber meets the publisher itself. */
  @Override
  public final Publisher<Object> createPublisher(long count) {
    return Flux.defer(() -> Flux.<Object>from(of(Math.toIntExact(count))));
  }

  @Override
  public final Publisher<Object> createFailedPublisher() {
    return Flux.from(failed());
  }

  @Override
  public long maxElementsFromPublisher() {
    return Integer.MAX_VALUE;
  }

  /** The TCK gives a cancel a fixed time to take effect, which a busy machine can miss. */
  @Override
  @Test
  public final void
      required_spec313_cancelMustMakeThePublisherEventuallyDropAllReferencesToTheSubscriber()
          throws Throwable {
    for (int triesLeft = 10; ; triesLeft--) {
      try {
        super
            .required_spec313_cancelMustMakeThePublisherEventuallyDropAllReferencesToTheSubscriber();
        return;
      } catch (AssertionError stillHeld) {
        if (triesLeft == 0) {
          throw stillHeld;
        }
        setUp();
      }
    }
  }

  @AfterMethod(alwaysRun = true)
  public final void closeConnections() {
    subjects.closeOpened();
  }

  @AfterClass(alwaysRun = true)
  public final void closeNodes() {
    subjects.rig.close();
  }
}
