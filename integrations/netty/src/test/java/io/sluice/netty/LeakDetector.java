package io.sluice.netty;

import io.netty.util.ResourceLeakDetector;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** Keeps reports for {@link Leaks}. The pom names it to Netty. */
public final class LeakDetector<T> extends ResourceLeakDetector<T> {
  static final BlockingQueue<String> REPORTS = new LinkedBlockingQueue<>();

  public LeakDetector(Class<?> type, int samplingInterval) {
    super(type, samplingInterval);
  }

  @SuppressWarnings("unused")
  public LeakDetector(Class<?> type, int samplingInterval, long maxActive) {
    this(type, samplingInterval);
  }

  @Override
  protected boolean needReport() {
    return true;
  }

  @Override
  protected void reportTracedLeak(String type, String records) {
    REPORTS.add(records);
  }
}
