package io.sluice.rsocket;

import java.net.SocketAddress;
import org.jspecify.annotations.Nullable;

/** A Sluice address, in the type that RSocket asks for. */
final class PeerAddress extends SocketAddress {
  private static final long serialVersionUID = 1;

  private final String address;

  PeerAddress(String address) {
    this.address = address;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof PeerAddress that && address.equals(that.address);
  }

  @Override
  public int hashCode() {
    return address.hashCode();
  }

  @Override
  public String toString() {
    return address;
  }
}
