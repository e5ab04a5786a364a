package io.sluice.rsocket;

import io.rsocket.Closeable;
import io.sluice.Server;
import java.time.Duration;
import reactor.core.publisher.Mono;

/** A listening RSocket server. Disposing of it also closes the connections that it accepted. */
public final class CloseableServer implements Closeable {
  private final Server server;
  private volatile boolean disposed;

  CloseableServer(Server server) {
    this.server = server;
    server.onClose().onErrorComplete().doOnTerminate(() -> disposed = true).subscribe();
  }

  /** The address to connect to, with the real port if 0 was asked for. */
  public String address() {
    return server.address();
  }

  @Override
  public Mono<Void> onClose() {
    return server.onClose();
  }

  @Override
  public void dispose() {
    disposed = true;
    server.shutdown(Duration.ZERO).subscribe();
  }

  @Override
  public boolean isDisposed() {
    return disposed;
  }
}
