/** Runs many Sluice nodes on one thread and a virtual clock, so that a seed replays a failure. */
module io.sluice.simulation {
  requires transitive io.sluice;
  requires org.agrona;
  requires static org.junit.jupiter.api;

  exports io.sluice.simulation;

  opens io.sluice.simulation to
      org.junit.platform.commons;
}
