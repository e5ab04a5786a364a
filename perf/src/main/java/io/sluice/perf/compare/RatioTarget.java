package io.sluice.perf.compare;

import org.jspecify.annotations.Nullable;

/** The ratio that Sluice aims for, which may depend on how far apart the two cores are. */
record RatioTarget(double near, double far) {
  /** A cache line comes back sooner than this only between two threads of one core. */
  private static final double NEAR_FROM_NANOS = 60;

  /** Between cores that share a cache, at about 100 ns, and those that do not, at 400 or more. */
  private static final double FAR_FROM_NANOS = 250;

  static RatioTarget of(double ratio) {
    return new RatioTarget(ratio, ratio);
  }

  /** The target, if it is the same at every distance. */
  @Nullable Double overall() {
    return near == far ? near : null;
  }

  /** The target for pairs with this probe, if it depends on the distance and there is one. */
  @Nullable Double at(double probeNs) {
    if (near == far || probeNs < NEAR_FROM_NANOS) {
      return null;
    }
    return probeNs < FAR_FROM_NANOS ? near : far;
  }
}
