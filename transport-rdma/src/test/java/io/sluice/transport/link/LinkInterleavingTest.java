package io.sluice.transport.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.transport.link.ModelEnd.Flaw;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** No order of events leads two links to RNR, an overflow, a deadlock or endless chatter. */
class LinkInterleavingTest {
  @ParameterizedTest
  @CsvSource({"2, bursts heartbeats close", "3, bursts", "3, heartbeats", "3, close", "4, ''"})
  void everyInterleavingIsSound(int depth, String extras) {
    assertThat(new Interleavings(depth, Flaw.NONE, extras).explore())
        .as("states")
        .isGreaterThan(10_000);
  }

  @Tag("soak")
  @Timeout(value = 20, unit = TimeUnit.MINUTES)
  @ParameterizedTest
  @CsvSource({"3, bursts heartbeats close", "4, bursts", "4, heartbeats", "4, close"})
  void andInMillionsOfStates(int depth, String extras) {
    everyInterleavingIsSound(depth, extras);
  }

  @ParameterizedTest
  @CsvSource({
    "NO_SPARE_RECEIVE, RNR",
    "HEARTBEATS_ARE_FREE, RNR|returned",
    "DATA_CARRIES_NO_CREDITS, deadlock",
    "CREDITS_GO_ALONE_AT_ONCE, RNR",
    "CREDITS_NEVER_GO_ALONE, deadlock",
    "POLLING_WAITS_FOR_A_CREDIT, deadlock",
    "NOTHING_IS_SIGNALLED, deadlock"
  })
  void aBrokenRuleIsFound(Flaw flaw, String finding) {
    assertThatThrownBy(new Interleavings(2, flaw, "heartbeats")::explore)
        .hasMessageFindingMatch("(" + finding + ").* after: ");
  }
}
