package io.sluice.spring;

import io.sluice.Settings;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

/** The properties under {@code sluice.rdma}, for the node that the starter makes. */
record RdmaProperties(
    @Nullable InetAddress localAddress,
    @Nullable Integer trafficClass,
    @Nullable Duration ackTimeout,
    @Nullable Integer retryCount) {

  static RdmaProperties of(Environment environment) {
    return Binder.get(environment).bindOrCreate("sluice.rdma", RdmaProperties.class);
  }

  /** Settings cannot be added to, so a bean and these properties exclude each other. */
  Settings settings(@Nullable Settings bean) {
    if (bean == null) {
      return settings();
    }
    if (!equals(new RdmaProperties(null, null, null, null))) {
      throw new IllegalStateException(
          "The properties under sluice.rdma do not apply to a Settings bean. Set them in its builder, or remove the bean.");
    }
    return bean;
  }

  private Settings settings() {
    Settings.Builder settings = Settings.builder();
    Optional.ofNullable(localAddress).ifPresent(settings::localAddress);
    Optional.ofNullable(trafficClass).ifPresent(settings::trafficClass);
    Optional.ofNullable(ackTimeout).ifPresent(settings::ackTimeout);
    Optional.ofNullable(retryCount).ifPresent(settings::retryCount);
    return settings.build();
  }
}
