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
 * message is one request posted and its completion read: what each end of a connection pays.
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
  private final StandIn standIn;
  private final CompletionQueue completions;
  private final QueuePair pair;
  private final MemoryRegion region;
  private long sum;

  enum Work {
    SEND,
    RECEIVE
  }

  BindingOverhead(StandIn standIn, Device device) {
    this.standIn = standIn;
    ProtectionDomain domain = device.allocateDomain();
    completions = device.createCompletionQueue(MAX_BATCH);
    pair = StandIn.connect(domain, QueuePairSpec.of(completions, MAX_BATCH, MAX_BATCH));
    region =
        domain.register(
            Arena.ofAuto().allocate((long) MAX_BATCH * BYTES), Set.of(Access.LOCAL_WRITE));
  }

  public static void main(String[] arguments) throws Exception {
    Path folder = Files.createTempDirectory("stand-in");
    StandIn standIn = StandIn.build(folder);
    Files.delete(folder);
    try (Fabric fabric = standIn.open()) {
      BindingOverhead loop = new BindingOverhead(standIn, fabric.devices().getFirst());
      for (int round = 0; round < WARM_UP_ROUNDS; round++) {
        for (Work work : Work.values()) {
          loop.inJava(work, round % 2 == 0 ? 1 : MAX_BATCH, MESSAGES);
        }
      }
      System.out.println(
          "Per message; medians of " + ROUNDS + " paired rounds (10th to 90th percentile)");
      System.out.println("work     batch   C ns  Java ns  added ns          allocated B");
      for (Work work : Work.values()) {
        loop.measure(work, 1);
        loop.measure(work, MAX_BATCH);
      }
    }
  }

  private void measure(Work work, int batch) {
    double[] c = new double[ROUNDS];
    double[] java = new double[ROUNDS];
    double[] added = new double[ROUNDS];
    long allocated = 0;
    for (int round = 0; round < ROUNDS; round++) {
      long start = System.nanoTime();
      long expected = inC(work, batch, MESSAGES);
      c[round] = (System.nanoTime() - start) / (double) MESSAGES;
      allocated -= allocatedBytes();
      start = System.nanoTime();
      long actual = inJava(work, batch, MESSAGES);
      java[round] = (System.nanoTime() - start) / (double) MESSAGES;
      allocated += allocatedBytes();
      added[round] = java[round] - c[round];
      if (actual != expected) {
        throw new AssertionError("The loops saw different completions.");
      }
    }
    System.out.printf(
        "%-8s %5d %6.1f %8.1f %5.1f (%.1f to %.1f) %9.4f%n",
        work,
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

  long inC(Work work, int batch, int messages) {
    MemorySegment loopInC =
        standIn.symbols().findOrThrow(work == Work.SEND ? "send_loop" : "receive_loop");
    long pointer = ((Resource) pair).pointer;
    return Downcall.call(loopInC, pointer, region.address(), region.localKey(), batch, messages, 0);
  }

  long inJava(Work work, int batch, int messages) {
    sum = 0;
    for (int first = 0; first < messages; first += batch) {
      int posted = work == Work.SEND ? send(first, batch) : receive(first, batch);
      if (posted < batch) {
        throw pair.postFailure();
      }
      completions.poll(this, MAX_BATCH);
    }
    return sum;
  }

  private int send(long first, int batch) {
    sends.clear();
    for (int i = 0; i < batch; i++) {
      sends.send(first + i).buffer(region, (long) i * BYTES, BYTES).signalled();
    }
    return pair.post(sends);
  }

  private int receive(long first, int batch) {
    receives.clear();
    for (int i = 0; i < batch; i++) {
      receives.receive(first + i).buffer(region, (long) i * BYTES, BYTES);
    }
    return pair.post(receives);
  }

  @Override
  public void accept(Completion completion) {
    if (completion.status() == CompletionStatus.SUCCESS) {
      sum += completion.id() + completion.length();
    }
  }
}
