package io.sluice.internal.client;

import io.sluice.internal.call.Lane;
import io.sluice.verbs.Address;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One server, and at most one connection to it. */
final class Backend {
  /** A server that has left the list may take as long as its calls need. */
  private static final Duration RETIREMENT = Duration.ofDays(3650);

  final Attempts attempts;
  private final Servers servers;
  private Network.@Nullable Dialled dialled;
  private @Nullable Lane lane;
  private boolean retired;

  Backend(Servers servers, Address address) {
    this.servers = servers;
    attempts = new Attempts(servers, address);
  }

  @Nullable Lane lane() {
    return lane;
  }

  /** Whether it has no connection, and none on the way. */
  boolean isIdle() {
    return lane == null && !attempts.isUnderWay();
  }

  void connect() {
    attempts.start(servers.network::dial, this::onConnected);
  }

  private void onConnected(Network.Dialled opened) {
    dialled = opened;
    if (retired) {
      retire();
      return;
    }
    Lane added = new Lane(opened.session(), servers.queue);
    lane = added;
    opened
        .unusable()
        .subscribe(
            null,
            null,
            () -> {
              added.close();
              servers.change(this::onLost);
            });
  }

  private void onLost() {
    dialled = null;
    lane = null;
    if (!retired) {
      servers.onConnectionLost();
      attempts.onLost();
    }
  }

  /** Takes no more calls, and closes once it has finished those that it has. */
  void retire() {
    retired = true;
    attempts.stop();
    if (dialled != null && !servers.isStopped()) {
      dialled.connection().shutdown(RETIREMENT).subscribe();
    }
  }
}
