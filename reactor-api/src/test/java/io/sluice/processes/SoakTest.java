package io.sluice.processes;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/**
 * A server and a steady client carry a mixed load on shm and tcp, while other clients come and are
 * killed. Each checks every message, and fails on a gap or a duplicate.
 */
@EnabledOnOs(OS.LINUX)
class SoakTest extends WithChildren {
  private static final Duration PATIENCE = Duration.ofMinutes(10);
  private static final int LOAD_PAUSE_MILLIS = 100;
  private static final int CHURN_PAUSE_MILLIS = 500;

  private int kills;

  @Test
  void aFewSecondsOfLoadAndKillsLeaveNothingBehind() throws Exception {
    soak(Duration.ofSeconds(3), Duration.ZERO);
  }

  @Test
  @Tag("soak")
  @Timeout(value = 1, unit = TimeUnit.HOURS)
  void twentyMinutesOfLoadAndKillsLeaveNothingBehind() throws Exception {
    soak(Duration.ofMinutes(20), Duration.ofSeconds(6));
  }

  private void soak(Duration length, Duration betweenKills) throws Exception {
    Child server = child(Memory.FLAGS).withPatience(PATIENCE);
    Child steady = child(Memory.FLAGS).withPatience(PATIENCE);
    List<String> addresses = serve(server, SOFTWARE);
    List<Child> lasting = List.of(server, steady);
    lasting.forEach(Child::memory);
    Footprint idle = server.footprint();

    run(steady, addresses, length.dividedBy(20), betweenKills);
    assertFreed(idle, server::footprint);
    Footprint steadyIdle = settled(steady::footprint);
    List<Memory> before = lasting.stream().map(Child::memory).toList();

    kills = 0;
    long roundsBefore = Long.parseLong(steady.ask("rounds"));
    run(steady, addresses, length, betweenKills);
    long rounds = Long.parseLong(steady.ask("rounds")) - roundsBefore;

    assertFreed(idle, server::footprint);
    assertFreed(steadyIdle, steady::footprint);
    List<Memory> after = lasting.stream().map(Child::memory).toList();
    System.out.printf(
        "%d clients killed, %d steady rounds%nserver %s%n    -> %s%nclient %s%n    -> %s%n",
        kills, rounds, before.get(0), after.get(0), before.get(1), after.get(1));
    assertThat(rounds).isPositive();
    for (int i = 0; i < lasting.size(); i++) {
      assertFlat(before.get(i), after.get(i));
    }
  }

  private void run(Child steady, List<String> addresses, Duration length, Duration betweenKills)
      throws InterruptedException {
    load(steady, addresses);
    long end = System.nanoTime() + length.toNanos();
    do {
      try (Child victim = child().withPatience(PATIENCE)) {
        load(victim, addresses);
        sleep(betweenKills);
        // Unpaced at the last, so that the kill finds messages and handshakes under way.
        addresses.forEach(address -> victim.ask("load", address, 0));
        addresses.forEach(address -> victim.ask("churn", address, 0));
        waitForARandomMoment();
      }
      kills++;
    } while (System.nanoTime() - end < 0);
    steady.ask("stop");
    steady.ask("release");
  }

  private static void load(Child client, List<String> addresses) {
    for (String address : addresses) {
      client.ask("load", address, LOAD_PAUSE_MILLIS);
      client.ask("churn", address, CHURN_PAUSE_MILLIS);
    }
  }
}
