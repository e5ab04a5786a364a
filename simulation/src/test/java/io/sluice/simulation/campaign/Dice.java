package io.sluice.simulation.campaign;

import java.time.Duration;
import java.util.List;
import java.util.random.RandomGenerator;

/** The choices of one run. */
record Dice(RandomGenerator random) {
  boolean oneIn(int chances) {
    return random.nextInt(chances) == 0;
  }

  /** Both ends included. */
  int between(int least, int most) {
    return random.nextInt(least, most + 1);
  }

  Duration upTo(Duration most) {
    return Duration.ofNanos(random.nextLong(most.toNanos() + 1));
  }

  Duration micros(int most) {
    return Duration.ofNanos(random.nextLong(most * 1000L + 1));
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
