package io.sluice.netty;

import io.netty.channel.socket.DefaultServerSocketChannelConfig;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ServerSocket;

/** Netty's server socket options, over a socket that only remembers them. */
final class ServerConfig extends DefaultServerSocketChannelConfig {
  ServerConfig(SluiceServerSocketChannel channel) {
    super(channel, newOptions());
  }

  private static Options newOptions() {
    try {
      return new Options();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  protected void autoReadCleared() {
    ((SluiceChannel) channel).onAutoReadCleared();
  }

  /** Never opened. Accepted channels start with its receive buffer. */
  private static final class Options extends ServerSocket {
    private volatile int receiveBytes = SocketConfig.DEFAULT_BUFFER_BYTES;
    private volatile boolean reuseAddress;

    Options() throws IOException {}

    @Override
    public int getReceiveBufferSize() {
      return receiveBytes;
    }

    @Override
    public void setReceiveBufferSize(int bytes) {
      receiveBytes = SocketConfig.checkedSize(bytes);
    }

    @Override
    public boolean getReuseAddress() {
      return reuseAddress;
    }

    @Override
    public void setReuseAddress(boolean on) {
      reuseAddress = on;
    }
  }
}
