package io.sluice.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import java.util.List;
import org.junit.jupiter.api.Test;

class BatchTest {
  private final FakeRegion region = new FakeRegion(0x1000, 8L << 30);
  private final SendBatch sends = new SendBatch(2, 2);
  private final ReceiveBatch receives = new ReceiveBatch(2, 2);

  @Test
  void requestsKeepTheirOrderAndOperands() {
    sends.compareAndSwap(1, 0x2000, 7, 10, 11);
    sends.fetchAndAdd(2, 0x3000, 8, -1);
    assertThat(List.of(sends.get(0), sends.get(1)))
        .map(
            request ->
                List.<Object>of(
                    request.id(),
                    request.operation(),
                    request.remoteAddress(),
                    request.remoteKey(),
                    request.operand(),
                    request.swap()))
        .containsExactly(
            List.of(1L, Operation.COMPARE_AND_SWAP, 0x2000L, 7, 10L, 11L),
            List.of(2L, Operation.FETCH_AND_ADD, 0x3000L, 8, -1L, 0L));
  }

  @Test
  void buffersAddUpBeyondAnInt() {
    FakeRegion other = new FakeRegion(0, 16);
    ReceiveRequest request =
        receives.receive(1).buffer(region, 5L << 30, Integer.MAX_VALUE).buffer(other, 6, 10);
    assertThat(request.buffers()).isEqualTo(2);
    assertThat(request.totalBytes()).isEqualTo(Integer.MAX_VALUE + 10L);
    assertThat(request.offset(0)).isEqualTo(5L << 30);
    assertThat(request.region(1)).isSameAs(other);
    assertThat(request.length(1)).isEqualTo(10);
  }

  @Test
  void eachFlagStandsAlone() {
    assertThat(flags(sends.clear().send(1).signalled())).containsExactly(true, false, false, false);
    assertThat(flags(sends.clear().send(1).inline())).containsExactly(false, true, false, false);
    assertThat(flags(sends.clear().send(1).solicited())).containsExactly(false, false, true, false);
    assertThat(flags(sends.clear().send(1).fenced())).containsExactly(false, false, false, true);
  }

  @Test
  void aReusedRequestKeepsNothingOfItsPast() {
    SendRequest first =
        sends
            .send(1)
            .buffer(region, 0, 8)
            .immediate(5)
            .to(() -> {}, 3, 4)
            .signalled()
            .inline()
            .solicited()
            .fenced();
    SendRequest second = sends.clear().send(2);
    assertThat(second).isSameAs(first);
    assertThat(second.operation()).isEqualTo(Operation.SEND);
    assertThat(second.buffers()).isZero();
    assertThat(second.totalBytes()).isZero();
    assertThat(second.destination()).isNull();
    assertThat(flags(second)).containsOnly(false);

    receives.receive(1).buffer(region, 0, 8);
    assertThat(receives.clear().receive(2).buffers()).isZero();
  }

  @Test
  void onlySendsAndWritesCarryImmediates() {
    assertThat(sends.send(1).immediate(5).operation()).isEqualTo(Operation.SEND_WITH_IMMEDIATE);
    assertThat(sends.write(2, 0, 0).immediate(6).operation())
        .isEqualTo(Operation.WRITE_WITH_IMMEDIATE);
    assertThat(sends.get(1).immediate()).isEqualTo(6);
    assertThatIllegalStateException().isThrownBy(() -> sends.clear().read(3, 0, 0).immediate(7));
  }

  @Test
  void aBufferOutsideItsRegionIsRefusedAndLeavesNoTrace() {
    SendRequest request = sends.send(1);
    assertThatIndexOutOfBoundsException().isThrownBy(() -> request.buffer(region, -1, 1));
    assertThatIndexOutOfBoundsException().isThrownBy(() -> request.buffer(region, 0, -1));
    assertThatIndexOutOfBoundsException()
        .isThrownBy(() -> request.buffer(region, region.length() - 1, 2));
    assertThat(request.buffers()).isZero();
  }

  @Test
  void whatIsFullRefusesMoreAndKeepsWhatItHas() {
    SendRequest request = sends.send(1).buffer(region, 0, 1).buffer(region, 1, 1);
    sends.send(2);
    receives.receive(1);
    receives.receive(2);
    assertThatIndexOutOfBoundsException().isThrownBy(() -> request.buffer(region, 2, 1));
    assertThatIndexOutOfBoundsException().isThrownBy(() -> sends.send(3));
    assertThatIndexOutOfBoundsException().isThrownBy(() -> receives.receive(3));
    assertThat(request.totalBytes()).isEqualTo(2);
    assertThat(sends.size()).isEqualTo(2);
    assertThat(receives.size()).isEqualTo(2);
    assertThatIndexOutOfBoundsException().isThrownBy(() -> sends.clear().get(0));
    assertThatIndexOutOfBoundsException().isThrownBy(() -> receives.clear().get(0));
  }

  private static List<Boolean> flags(SendRequest request) {
    return List.of(
        request.isSignalled(), request.isInline(), request.isSolicited(), request.isFenced());
  }
}
