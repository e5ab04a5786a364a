package io.sluice.verbs.ibverbs;

import com.sun.management.ThreadMXBean;
import io.sluice.verbs.Access;
import io.sluice.verbs.Completion;
import io.sluice.verbs.CompletionQueue;
import io.sluice.verbs.CompletionStatus;
import io.sluice.verbs.Device;
import io.sluice.verbs.Fabric;
import io.sluice.verbs.MemoryRegion;
import io.sluice.verbs.ProtectionDomain;
import io.sluice.verbs.QueuePair;
import io.sluice.verbs.QueuePairSpec;
import io.sluice.verbs.ReceiveBatch;
import io.sluice.verbs.SendBatch;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Times one loop in Java and in C ({@code message_loop.c}), in alternate rounds on one thread. A
 * message is a receive and a SEND posted, and both completions read.
 */
final class BindingOverhead implements Consumer<Completion> {
  private static final int MAX_BATCH = 16;
  private static final int BYTES = 64;
  private static final int MESSAGES = 1 << 17;
  private static final int WARM_UP_ROUNDS = 100;
  private static final int ROUNDS = 201;
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  private final SendBatch sends = new SendBatch(MAX_BATCH, 1);
  private final ReceiveBatch receives = new ReceiveBatch(MAX_BATCH, 1);
  private final MemorySegment loopInC;
  private final CompletionQueue completions;
  private final QueuePair pair;
  private final MemoryRegion region;
  private long sum;

  BindingOverhead(StandIn standIn, Device device) {
    loopInC = standIn.symbols().findOrThrow("message_loop");
    ProtectionDomain domain = device.allocateDomain();
    completions = device.createCompletionQueue(2 * MAX_BATCH);
    pair = StandIn.connect(domain, QueuePairSpec.of(completions, MAX_BATCH, MAX_BATCH));
    region =
        domain.register(
            Arena.ofAuto().allocate(2L * MAX_BATCH * BYTES), Set.of(Access.LOCAL_WRITE));
  }

  public static void main(String[] arguments) throws Exception {
    Path folder = Files.createTempDirectory("stand-in");
    StandIn standIn = StandIn.build(folder);
    Files.delete(folder);
    try (Fabric fabric = standIn.open()) {
      BindingOverhead loop = new BindingOverhead(standIn, fabric.devices().getFirst());
      for (int round = 0; round < WARM_UP_ROUNDS; round++) {
        loop.inJava(round % 2 == 0 ? 1 : MAX_BATCH, MESSAGES);
      }
      System.out.println(
          "Per message; medians of " + ROUNDS + " paired rounds (10th to 90th percentile)");
      System.out.println("batch   C ns  Java ns  added ns          allocated B");
      loop.measure(1);
      loop.measure(MAX_BATCH);
    }
  }

  private void measure(int batch) {
    double[] c = new double[ROUNDS];
    double[] java = new double[ROUNDS];
    double[] added = new double[ROUNDS];
    long allocated = 0;
    for (int round = 0; round < ROUNDS; round++) {
      long start = System.nanoTime();
      long expected = inC(batch, MESSAGES);
      c[round] = (System.nanoTime() - start) / (double) MESSAGES;
      allocated -= allocatedBytes();
      start = System.nanoTime();
      long actual = inJava(batch, MESSAGES);
      java[round] = (System.nanoTime() - start) / (double) MESSAGES;
      allocated += allocatedBytes();
      added[round] = java[round] - c[round];
      if (actual != expected) {
        throw new AssertionError("The loops saw different completions.");
      }
    }
    System.out.printf(
        "%5d %6.1f %8.1f %5.1f (%.1f to %.1f) %9.4f%n",
        batch,
        percentile(c, 50),
        percentile(java, 50),
        percentile(added, 50),
        percentile(added, 10),
        percentile(added, 90),
        allocated / ((double) MESSAGES * ROUNDS));
  }

  static long allocatedBytes() {
    return THREADS.getCurrentThreadAllocatedBytes();
  }

  private static double percentile(double[] values, int percent) {
    Arrays.sort(values);
    return values[values.length * percent / 100];
  }

  long inC(int batch, int messages) {
    long pointer = ((Resource) pair).pointer;
    return Downcall.call(loopInC, pointer, region.address(), region.localKey(), batch, messages, 0);
  }

  long inJava(int batch, int messages) {
    sum = 0;
    for (int first = 0; first < messages; first += batch) {
      exchange(first, batch);
    }
    return sum;
  }

  private void exchange(long first, int batch) {
    receives.clear();
    sends.clear();
    for (int i = 0; i < batch; i++) {
      receives.receive(first + i).buffer(region, (long) i * BYTES, BYTES);
      sends.send(first + i).buffer(region, (long) (MAX_BATCH + i) * BYTES, BYTES).signalled();
    }
    if (pair.post(receives) < batch || pair.post(sends) < batch) {
      throw pair.postFailure();
    }
    completions.poll(this, 2 * MAX_BATCH);
  }

  @Override
  public void accept(Completion completion) {
    if (completion.status() == CompletionStatus.SUCCESS) {
      sum += completion.id() + completion.length();
    }
  }
}
