package io.sluice.fabrics;

/** Reaches a switch that is no part of the API. */
public final class PolledWires {
  private PolledWires() {}

  /** Makes {@code network} carry slots through the wire port, as shm and tcp do. */
  public static void use(SimulatedNetwork network) {
    network.usePolledWires();
  }
}
