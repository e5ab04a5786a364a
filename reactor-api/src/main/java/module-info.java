/** Sluice's API: connections, regions and services as Reactor publishers. */
@SuppressWarnings({
  "requires-automatic",
  "requires-transitive-automatic"
}) // Reactor has no descriptor.
module io.sluice {
  requires transitive io.sluice.transport;
  requires transitive reactor.core;
  requires transitive org.reactivestreams;
  requires transitive io.netty.buffer;
  requires io.netty.common;
  requires org.agrona;
  requires static reactor.blockhound;

  exports io.sluice;
  exports io.sluice.internal.node to
      io.sluice.simulation;
}
