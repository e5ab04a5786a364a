package io.sluice.internal.client;

import io.sluice.ClientSettings;
import io.sluice.ErrorCode;
import io.sluice.Service;
import io.sluice.SluiceException;
import io.sluice.internal.Failures;
import io.sluice.internal.HandlerLog;
import io.sluice.internal.call.Routes;
import io.sluice.verbs.Address;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;

/**
 * A client's checked settings.
 *
 * @param lists the addresses, as they change
 * @param standby whether their order is one of preference
 * @param queue how many calls may wait
 * @param waitsForReady whether they outlast failed attempts to connect
 * @param callbacks what the servers may call
 */
public record ClientPlan(
    Flux<List<Address>> lists, boolean standby, int queue, boolean waitsForReady, Routes callbacks)
    implements ClientSettings {
  private static final int MAX_QUEUE = 1 << 24;

  public static ClientPlan of(ClientSettings settings) {
    if (settings instanceof ClientPlan plan) {
      return plan;
    }
    throw new IllegalArgumentException(
        "A client's settings must come from ClientSettings.builder().");
  }

  /** The builder behind {@link ClientSettings#builder}. */
  public static final class Builder implements ClientSettings.Builder {
    private @Nullable Flux<List<Address>> lists;
    private boolean standby;
    private int queue = 65_536;
    private boolean waitsForReady;
    private Routes callbacks = Routes.NONE;

    @Override
    public Builder addresses(String... addresses) {
      if (addresses.length == 0) {
        throw noAddress();
      }
      return setLists(Flux.just(Stream.of(addresses).map(Failures::parseAddress).toList()));
    }

    @Override
    public Builder addresses(Publisher<? extends Collection<String>> changing) {
      return setLists(Flux.from(changing).map(Builder::parseLeniently));
    }

    /** One bad entry from a registry must not take away the good ones. */
    private static List<Address> parseLeniently(Collection<String> list) {
      List<Address> addresses = new ArrayList<>();
      for (String text : list) {
        try {
          addresses.add(Address.parse(String.valueOf(text)));
        } catch (IllegalArgumentException malformed) {
          HandlerLog.warn(
              "A client leaves out one of its addresses. " + malformed.getMessage(), null);
        }
      }
      return addresses;
    }

    @Override
    public Builder standby(String... addresses) {
      addresses(addresses).standby = true;
      return this;
    }

    private Builder setLists(Flux<List<Address>> given) {
      if (lists != null) {
        throw new IllegalArgumentException(
            "The client already has its addresses. Give them all in one call.");
      }
      lists = given;
      return this;
    }

    @Override
    public Builder queue(int calls) {
      if (calls < 1 || calls > MAX_QUEUE) {
        throw new IllegalArgumentException(
            "queue must be 1 to " + MAX_QUEUE + ", not " + calls + ".");
      }
      queue = calls;
      return this;
    }

    @Override
    public Builder waitForReady() {
      waitsForReady = true;
      return this;
    }

    @Override
    public Builder callbacks(Service service) {
      callbacks = Routes.of(service);
      return this;
    }

    @Override
    public ClientPlan build() {
      if (lists == null) {
        throw noAddress();
      }
      return new ClientPlan(lists, standby, queue, waitsForReady, callbacks);
    }

    private static SluiceException noAddress() {
      return Failures.neverRan(ErrorCode.BAD_ADDRESS, "A client needs at least one address.");
    }
  }
}
