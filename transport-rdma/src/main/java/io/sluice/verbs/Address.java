package io.sluice.verbs;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where to listen or connect: {@code rdma://host:port}, {@code tcp://host:port}, {@code shm://name}
 * or {@code sim://name}.
 */
public final class Address {
  private static final Pattern FORM = Pattern.compile("([A-Za-z]+)://(.*?)/?");
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9_][A-Za-z0-9_.:-]{0,63}");
  private static final Pattern HOST_AND_PORT =
      Pattern.compile("(?:\\[([0-9A-Fa-f:.]+(?:%[\\w.-]+)?)]|([\\w.-]+)):(\\d{1,5})");

  private final Scheme scheme;
  private final String name;
  private final int port;
  private final @Nullable InetSocketAddress resolved;

  private Address(Scheme scheme, String name, int port, @Nullable InetSocketAddress resolved) {
    this.scheme = scheme;
    this.name = name;
    this.port = port;
    this.resolved = resolved;
  }

  /**
   * Reads an address, ignoring surrounding space, the scheme's case and a trailing slash.
   *
   * @throws IllegalArgumentException if the text is malformed
   */
  public static Address parse(String text) {
    Matcher form = FORM.matcher(text.strip());
    if (!form.matches()) {
      throw malformed(text, "write shm://name, rdma://host:port, tcp://host:port or sim://name");
    }
    Scheme scheme =
        Arrays.stream(Scheme.values())
            .filter(known -> known.name().equalsIgnoreCase(form.group(1)))
            .findAny()
            .orElseThrow(() -> malformed(text, "the scheme must be shm, rdma, tcp or sim"));
    if (!scheme.hasPort()) {
      if (!NAME.matcher(form.group(2)).matches()) {
        throw malformed(
            text, "a name is 1 to 64 letters, digits or _ . : - as in " + scheme + "://orders");
      }
      return new Address(scheme, form.group(2), 0, null);
    }
    Matcher parts = HOST_AND_PORT.matcher(form.group(2));
    if (!parts.matches()) {
      throw malformed(text, "write " + scheme + "://host:port, with an IPv6 host in [brackets]");
    }
    int port = Integer.parseInt(parts.group(3));
    if (port > 0xffff) {
      throw malformed(text, "the port must be 0 to 65535");
    }
    return new Address(
        scheme, parts.group(1) != null ? parts.group(1) : parts.group(2), port, null);
  }

  /** The address of a resolved socket, for a scheme that {@linkplain Scheme#hasPort has ports}. */
  public static Address of(Scheme scheme, InetSocketAddress socket) {
    if (!scheme.hasPort() || socket.isUnresolved()) {
      throw malformed(scheme + "://" + socket, "it needs rdma or tcp, and a resolved host");
    }
    return new Address(scheme, socket.getHostString(), socket.getPort(), socket);
  }

  private static IllegalArgumentException malformed(String text, String remedy) {
    return new IllegalArgumentException("Malformed address \"" + text + "\": " + remedy + ".");
  }

  /** The kind of device. */
  public Scheme scheme() {
    return scheme;
  }

  /** The host, or the name on {@code shm} and {@code sim}. */
  public String name() {
    return name;
  }

  /** The port, or 0 on {@code shm} and {@code sim}. */
  public int port() {
    return port;
  }

  /** Whether its host is a name that has yet to be looked up, which may block. */
  public boolean needsLookUp() {
    if (resolved != null || !scheme.hasPort()) {
      return false;
    }
    try {
      var _ = InetAddress.ofLiteral(name);
      return false;
    } catch (IllegalArgumentException hostName) {
      return true;
    }
  }

  /** This address with its host looked up, so that {@link #socket} cannot block. May block. */
  public Address resolve() {
    return scheme.hasPort() ? new Address(scheme, name, port, socket()) : this;
  }

  /** As {@link #resolve}, once for each IP address of the host, the preferred first. May block. */
  public List<Address> resolveAll() {
    if (resolved != null || !scheme.hasPort()) {
      return List.of(this);
    }
    try {
      return Arrays.stream(InetAddress.getAllByName(name))
          .distinct()
          .map(host -> new Address(scheme, name, port, new InetSocketAddress(host, port)))
          .toList();
    } catch (UnknownHostException e) {
      throw new VerbsException(
          VerbsException.Reason.ADDRESS_UNAVAILABLE,
          "The host of " + this + " does not resolve. Check its spelling, or use an IP address.",
          e);
    }
  }

  /**
   * The IP address and port. Blocks to look a host name up, unless {@link #resolve} already has.
   */
  public InetSocketAddress socket() {
    if (!scheme.hasPort()) {
      throw new IllegalStateException(this + " has a name, not a host and port.");
    }
    return resolved != null ? resolved : resolveAll().getFirst().socket();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Address that
        && scheme == that.scheme
        && name.equals(that.name)
        && port == that.port;
  }

  @Override
  public int hashCode() {
    return toString().hashCode();
  }

  @Override
  public String toString() {
    if (!scheme.hasPort()) {
      return scheme + "://" + name;
    }
    return scheme + "://" + (name.contains(":") ? "[" + name + "]" : name) + ":" + port;
  }
}
