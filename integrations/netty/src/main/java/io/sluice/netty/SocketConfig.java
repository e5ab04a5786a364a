package io.sluice.netty;

import io.netty.channel.socket.DefaultSocketChannelConfig;
import java.net.Socket;

/** Netty's socket options, over a socket that only remembers them. */
final class SocketConfig extends DefaultSocketChannelConfig {
  /** More than the default slots hold, so that credits rather than demand pace a keen reader. */
  static final int DEFAULT_BUFFER_BYTES = 512 << 10;

  SocketConfig(SluiceSocketChannel channel) {
    super(channel, new Options());
  }

  @Override
  protected void autoReadCleared() {
    ((SluiceChannel) channel).onAutoReadCleared();
  }

  static int checkedSize(int bytes) {
    if (bytes <= 0) {
      throw new IllegalArgumentException("A buffer size is " + bytes + ", but must be positive.");
    }
    return bytes;
  }

  /** Never opened. Only the receive buffer and the linger have an effect. */
  private static final class Options extends Socket {
    private volatile int receiveBytes = DEFAULT_BUFFER_BYTES;
    private volatile int sendBytes = DEFAULT_BUFFER_BYTES;
    private volatile int lingerSeconds = -1;
    private volatile int trafficClass;
    private volatile boolean noDelay;
    private volatile boolean keepAlive;
    private volatile boolean reuseAddress;

    @Override
    public int getReceiveBufferSize() {
      return receiveBytes;
    }

    @Override
    public void setReceiveBufferSize(int bytes) {
      receiveBytes = checkedSize(bytes);
    }

    @Override
    public int getSendBufferSize() {
      return sendBytes;
    }

    @Override
    public void setSendBufferSize(int bytes) {
      sendBytes = checkedSize(bytes);
    }

    @Override
    public int getSoLinger() {
      return lingerSeconds;
    }

    @Override
    public void setSoLinger(boolean on, int seconds) {
      lingerSeconds = on ? seconds : -1;
    }

    @Override
    public int getTrafficClass() {
      return trafficClass;
    }

    @Override
    public void setTrafficClass(int value) {
      trafficClass = value;
    }

    @Override
    public boolean getTcpNoDelay() {
      return noDelay;
    }

    @Override
    public void setTcpNoDelay(boolean on) {
      noDelay = on;
    }

    @Override
    public boolean getKeepAlive() {
      return keepAlive;
    }

    @Override
    public void setKeepAlive(boolean on) {
      keepAlive = on;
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
