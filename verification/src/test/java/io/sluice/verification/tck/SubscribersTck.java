package io.sluice.verification.tck;

import static io.sluice.verification.tck.Subjects.CHANNEL;
import static io.sluice.verification.tck.Subjects.INTS;
import static io.sluice.verification.tck.Subjects.STREAM;

import io.sluice.Rig;
import io.sluice.Service;
import io.sluice.Topic;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscriber;
import org.reactivestreams.tck.SubscriberBlackboxVerification;
import org.testng.annotations.AfterClass;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;

/** Every subscriber that the API gives to a user's source. */
public final class SubscribersTck {
  private SubscribersTck() {}

  public abstract static class Rules extends SubscriberBlackboxVerification<Integer> {
    final Subjects subjects = new Subjects();

    Rules() {
      super(Subjects.environment());
    }

    /** Starts something that subscribes to {@code source} and wants all of it. */
    abstract Publisher<?> consume(Publisher<Integer> source);

    @Override
    @SuppressWarnings("unchecked")
    public final Subscriber<Integer> createSubscriber() {
      Sinks.One<Subscriber<? super Integer>> given = Sinks.one();
      Flux.from(consume(given::tryEmitValue)).onErrorComplete().subscribe();
      return (Subscriber<Integer>) Rig.await(given.asMono());
    }

    @Override
    public final Integer createElement(int element) {
      return element;
    }

    @AfterClass(alwaysRun = true)
    public final void closeNodes() {
      subjects.rig.close();
    }
  }

  public static class Send extends Rules {
    @Override
    Publisher<?> consume(Publisher<Integer> source) {
      Rig.Pair pair = subjects.pair();
      pair.server().receive(INTS).onErrorComplete().subscribe();
      return pair.client().send(source, INTS);
    }
  }

  public static class ChannelRequests extends Rules {
    @Override
    Publisher<?> consume(Publisher<Integer> source) {
      return subjects
          .connectTo(Service.builder().channel(CHANNEL, (_, requests) -> requests))
          .channel(CHANNEL, source);
    }
  }

  public static class HandlerReplies extends Rules {
    @Override
    Publisher<?> consume(Publisher<Integer> source) {
      return subjects.connectTo(Service.builder().stream(STREAM, (_, _) -> source)).stream(
          STREAM, 0);
    }
  }

  public static class TopicPublish extends Rules {
    @Override
    Publisher<?> consume(Publisher<Integer> source) {
      Topic<Integer> topic = Topic.holding(INTS, 8);
      topic.deliveries().subscribe();
      return topic.publish(source);
    }
  }
}
