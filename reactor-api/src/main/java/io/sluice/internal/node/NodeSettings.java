package io.sluice.internal.node;

import static java.util.Objects.requireNonNull;

import io.netty.handler.ssl.SslContext;
import io.sluice.Settings;
import io.sluice.transport.Limits;
import io.sluice.transport.session.Secret;
import io.sluice.verbs.Address;
import io.sluice.verbs.RdmaOptions;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The checked values behind {@link Settings}. */
public record NodeSettings(
    Limits limits,
    Settings.Idle idle,
    int pollers,
    int maxConnections,
    int maxHandshakes,
    Duration firstBackoff,
    Duration maxBackoff,
    Predicate<Address> accept,
    @Nullable Secret secret,
    Devices devices)
    implements Settings {

  public static NodeSettings of(Settings settings) {
    if (settings instanceof NodeSettings checked) {
      return checked;
    }
    throw new IllegalArgumentException("Settings must come from Settings.builder().");
  }

  /** The builder behind {@link Settings#builder}. */
  public static final class Builder implements Settings.Builder {
    private static final Duration MILLISECOND = Duration.ofMillis(1);
    private static final Duration DAY = Duration.ofDays(1);

    private Settings.Idle idle = Settings.Idle.SLEEP;
    private int pollers = 1;
    private int slotBytes = Limits.DEFAULT.slotBytes();
    private int depth = Limits.DEFAULT.depth();
    private int maxMessageBytes = Limits.DEFAULT.maxMessageBytes();
    private int maxStreams = Limits.DEFAULT.maxStreams();
    private int maxTransfers = Limits.DEFAULT.maxTransfers();
    private int maxConnections = 4096;
    private int maxHandshakes = 1024;
    private Duration connectTimeout = Limits.DEFAULT.connectTimeout();
    private Duration peerTimeout = Limits.DEFAULT.peerTimeout();
    private Duration closeTimeout = Limits.DEFAULT.closeTimeout();
    private Duration firstBackoff = Duration.ofMillis(50);
    private Duration maxBackoff = Duration.ofSeconds(2);
    private Predicate<Address> accept = _ -> true;
    private byte @Nullable [] secret;
    private @Nullable SslContext clientTls;
    private @Nullable SslContext serverTls;
    private @Nullable Path shmDirectory;
    private @Nullable InetAddress localAddress;
    private @Nullable Integer trafficClass;
    private @Nullable Duration ackTimeout;
    private @Nullable Integer retryCount;

    @Override
    public Builder idle(Settings.Idle value) {
      idle = value;
      return this;
    }

    @Override
    public Builder pollers(int value) {
      pollers = value;
      return this;
    }

    @Override
    public Builder slotBytes(int value) {
      slotBytes = value;
      return this;
    }

    @Override
    public Builder depth(int value) {
      depth = value;
      return this;
    }

    @Override
    public Builder maxMessageBytes(int value) {
      maxMessageBytes = value;
      return this;
    }

    @Override
    public Builder maxStreams(int value) {
      maxStreams = value;
      return this;
    }

    @Override
    public Builder maxTransfers(int value) {
      maxTransfers = value;
      return this;
    }

    @Override
    public Builder maxConnections(int value) {
      maxConnections = value;
      return this;
    }

    @Override
    public Builder maxHandshakes(int value) {
      maxHandshakes = value;
      return this;
    }

    @Override
    public Builder connectTimeout(Duration value) {
      connectTimeout = value;
      return this;
    }

    @Override
    public Builder peerTimeout(Duration value) {
      peerTimeout = value;
      return this;
    }

    @Override
    public Builder closeTimeout(Duration value) {
      closeTimeout = value;
      return this;
    }

    @Override
    public Builder accept(Predicate<Address> value) {
      accept = value;
      return this;
    }

    @Override
    public Builder reconnectBackoff(Duration first, Duration max) {
      firstBackoff = first;
      maxBackoff = max;
      return this;
    }

    @Override
    public Builder secret(byte[] bytes) {
      secret = bytes.clone();
      return this;
    }

    @Override
    public Builder tls(SslContext context) {
      if (context.isClient()) {
        clientTls = context;
      } else {
        serverTls = context;
      }
      return this;
    }

    @Override
    public Builder shmDirectory(Path directory) {
      shmDirectory = requireNonNull(directory, "shmDirectory");
      return this;
    }

    @Override
    public Builder localAddress(InetAddress address) {
      localAddress = requireNonNull(address, "localAddress");
      return this;
    }

    @Override
    public Builder trafficClass(int value) {
      trafficClass = value;
      return this;
    }

    @Override
    public Builder ackTimeout(Duration timeout) {
      ackTimeout = requireNonNull(timeout, "ackTimeout");
      return this;
    }

    @Override
    public Builder retryCount(int count) {
      retryCount = count;
      return this;
    }

    private RdmaOptions rdma() {
      RdmaOptions options = RdmaOptions.NONE.withPeerTimeout(peerTimeout);
      if (localAddress != null) {
        options = options.withLocalAddress(localAddress);
      }
      if (trafficClass != null) {
        options = options.withTrafficClass(within("trafficClass", trafficClass, 0, 255));
      }
      if (ackTimeout != null) {
        options =
            options.withAckTimeout(
                within("ackTimeout", ackTimeout, MILLISECOND, Duration.ofHours(1)));
      }
      return retryCount == null
          ? options
          : options.withRetryCount(within("retryCount", retryCount, 0, 7));
    }

    @Override
    public NodeSettings build() {
      Limits limits =
          new Limits(
              within("slotBytes", slotBytes, Limits.MIN_SLOT_BYTES, Limits.MAX_SLOT_BYTES),
              within("depth", depth, Limits.MIN_DEPTH, Limits.MAX_DEPTH),
              within("maxMessageBytes", maxMessageBytes, 64, 1 << 30),
              within("maxStreams", maxStreams, 1, 1 << 20),
              within("maxTransfers", maxTransfers, 1, 1 << 20),
              within("peerTimeout", peerTimeout, Limits.MIN_PEER_TIMEOUT, DAY),
              within("connectTimeout", connectTimeout, MILLISECOND, DAY),
              within("closeTimeout", closeTimeout, MILLISECOND, DAY));
      if (secret != null) {
        within("The length of secret", secret.length, 16, 1024);
      }
      return new NodeSettings(
          limits,
          requireNonNull(idle, "idle"),
          within("pollers", pollers, 1, 256),
          within("maxConnections", maxConnections, 1, 1 << 19),
          within("maxHandshakes", maxHandshakes, 1, 1 << 16),
          within("The first reconnectBackoff", firstBackoff, MILLISECOND, DAY),
          within("The longest reconnectBackoff", maxBackoff, firstBackoff, DAY),
          requireNonNull(accept, "accept"),
          secret == null ? null : new Secret(secret),
          new Devices(clientTls, serverTls, shmDirectory, rdma()));
    }

    private static <T extends Comparable<T>> T within(String setting, T value, T min, T max) {
      if (requireNonNull(value, setting).compareTo(min) < 0 || value.compareTo(max) > 0) {
        throw new IllegalArgumentException(
            "%s is %s, but must be from %s to %s."
                .formatted(setting, show(value), show(min), show(max)));
      }
      return value;
    }

    private static String show(Object value) {
      return value instanceof Duration time
          ? TimeUnit.MILLISECONDS.convert(time) + " ms"
          : value.toString();
    }
  }
}
