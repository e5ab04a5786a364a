/** Sluice's counters as Micrometer meters. */
@SuppressWarnings("requires-transitive-automatic") // Micrometer has no descriptor.
module io.sluice.micrometer {
  requires transitive io.sluice;
  requires transitive micrometer.core;

  exports io.sluice.micrometer;
}
