package io.sluice.softnic.tcp;

import io.netty.channel.socket.SocketChannel;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import io.sluice.verbs.Address;
import io.sluice.verbs.VerbsException;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * A wire's encryption. A role with no context is refused, and never falls back to plain text.
 *
 * @param client for connecting
 * @param server for listening
 */
public record Tls(@Nullable SslContext client, @Nullable SslContext server) {
  SslContext context(boolean connecting) {
    SslContext context = connecting ? client : server;
    if (context == null) {
      throw new VerbsException(
          VerbsException.Reason.INVALID,
          "This TLS fabric cannot %s, as it has no %s SslContext. Give it one."
              .formatted(connecting ? "connect" : "listen", connecting ? "client" : "server"));
    }
    return context;
  }

  /**
   * Encrypts a channel that dials {@code peer}, or that was accepted if there is none. The
   * handshake's cryptography is given to {@code slowSteps}.
   */
  void secure(SocketChannel channel, @Nullable Address peer, Executor slowSteps) {
    SslHandler handler =
        peer == null
            ? context(false).newHandler(channel.alloc(), slowSteps)
            : context(true).newHandler(channel.alloc(), peer.name(), peer.port(), slowSteps);
    // The connection manager's deadline covers the whole handshake.
    handler.setHandshakeTimeoutMillis(0);
    channel.pipeline().addLast(handler);
  }
}
