package io.sluice.netty;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.util.ResourceLeakDetector;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Fails a class whose tests leaked a buffer. A leak of its own proves that the detector looked. */
final class Leaks implements AfterAllCallback {
  private static final String CANARY = "leaked on purpose";

  @Override
  public void afterAll(ExtensionContext context) throws InterruptedException {
    assertThat(ResourceLeakDetector.getLevel()).isEqualTo(ResourceLeakDetector.Level.PARANOID);
    // Netty reports equal traces only once.
    String canary = CANARY + " after " + context.getUniqueId();
    tracked().touch(canary);
    List<String> leaks = new ArrayList<>();
    do {
      System.gc();
      Thread.sleep(10);
      tracked().release();
      LeakDetector.REPORTS.drainTo(leaks);
    } while (!leaks.removeIf(report -> report.contains(canary)));
    assertThat(leaks).isEmpty();
  }

  private static ByteBuf tracked() {
    return UnpooledByteBufAllocator.DEFAULT.directBuffer(1);
  }
}
