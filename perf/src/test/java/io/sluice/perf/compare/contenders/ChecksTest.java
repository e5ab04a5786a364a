package io.sluice.perf.compare.contenders;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.perf.compare.contenders.WorkSpec.Shape;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Test;

class ChecksTest {
  private final Histogram latencies = new Histogram(3);

  @Test
  void aGapARepeatAndASurplusAreEachRefused() throws Exception {
    Round round = new Round(Shape.STREAM, 2, latencies);
    round.receive(0);
    assertThatThrownBy(() -> round.receive(2)).hasMessage("Message 2 arrived after 1 of 2.");
    assertThatThrownBy(() -> round.receive(0)).hasMessage("Message 0 arrived after 1 of 2.");
    round.receive(1);
    assertThat(round.awaitNanos()).isPositive();
    assertThatThrownBy(() -> round.receive(2)).hasMessage("Message 2 arrived after 2 of 2.");
  }

  @Test
  void aTornOrShortMessageIsRefused() {
    CheckedPayload payload = new CheckedPayload(64);
    MemorySegment slot = MemorySegment.ofArray(new byte[100]);
    payload.write(7, slot, 3);
    assertThat(payload.read(slot, 3, 64)).isEqualTo(7);
    assertThatThrownBy(() -> payload.read(slot, 3, 63)).hasMessageContaining("arrived with 63");
    slot.set(ValueLayout.JAVA_BYTE, 3, (byte) 8);
    assertThatThrownBy(() -> payload.read(slot, 3, 64))
        .hasMessageContaining("began as number 8 and ended as number 7");
  }

  @Test
  void aStalledSenderIsChargedFromTheTimeDue() throws InterruptedException {
    Round round = new Round(Shape.PACED_ECHO, 100, latencies);
    round.send();
    Thread.sleep(20);
    round.receive(0);
    while (round.isDue()) {
      round.receive(round.send());
    }
    assertThat(latencies.getTotalCount()).isEqualTo(100);
    assertThat(latencies.getMinValue()).isGreaterThan(Duration.ofMillis(18).toNanos());
  }
}
