/** Verbs on hardware and simulated devices, and the link and streams that Sluice runs over them. */
module io.sluice.transport {
  requires transitive org.jspecify;
  requires org.agrona;

  exports io.sluice.fabrics;
  exports io.sluice.verbs;
}
