/** Verbs on hardware and simulated devices, and the link and streams that Sluice runs over them. */
module io.sluice.transport {
  requires transitive org.jspecify;
  requires org.agrona;

  exports io.sluice.fabrics;
  exports io.sluice.verbs;
  exports io.sluice.transport to
      io.sluice;
  exports io.sluice.transport.link to
      io.sluice;
  exports io.sluice.transport.poller to
      io.sluice;
  exports io.sluice.transport.session to
      io.sluice;
  exports io.sluice.transport.stream to
      io.sluice;
}
