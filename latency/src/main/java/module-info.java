/** Measures the tail latency of any call that returns a {@code Mono}. */
@SuppressWarnings("requires-transitive-automatic")
module io.sluice.latency {
  requires transitive HdrHistogram;
  requires transitive org.jspecify;
  requires transitive reactor.core;
  requires com.google.gson;
  requires java.management;
  requires jdk.jfr;
  requires org.reactivestreams;

  exports io.sluice.latency;

  opens io.sluice.latency to
      com.google.gson,
      jdk.jfr;
}
