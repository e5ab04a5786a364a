package io.sluice.softnic.wire;

import static java.util.Objects.requireNonNull;

/** The peer sent what no Sluice would. It costs the peer its connection, and nothing else. */
public final class WireViolation extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Takes what the peer sent, such as "a packet of 3 bytes". */
  public WireViolation(String sent) {
    super(explain(sent), null, false, false);
  }

  /** The cause and the remedy, in plain words. */
  public static String explain(String sent) {
    return "The peer sent "
        + sent
        + ", so the connection was ended. Check that the address belongs to Sluice, and that both"
        + " ends run compatible versions.";
  }

  public String explanation() {
    return requireNonNull(getMessage());
  }
}
