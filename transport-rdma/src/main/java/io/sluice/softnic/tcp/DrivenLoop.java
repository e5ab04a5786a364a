package io.sluice.softnic.tcp;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelPromise;
import io.netty.channel.DefaultChannelPromise;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoEventLoopGroup;
import io.netty.channel.IoHandle;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerContext;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.IoRegistration;
import io.netty.util.concurrent.AbstractScheduledEventExecutor;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * An event loop with no thread of its own. Netty's {@code ManualIoEventLoop} is tied to its first
 * thread for good, whereas a fabric may pass from one thread to another.
 */
final class DrivenLoop extends AbstractScheduledEventExecutor implements IoEventLoop {
  private static final long MAX_SLEEP_NANOS = TimeUnit.MINUTES.toNanos(1);

  private final IoHandler handler;
  private final Queue<Runnable> tasks = new ArrayDeque<>();
  private final Promise<Void> terminated = newPromise();
  private final AtomicBoolean woken = new AtomicBoolean();
  private final Wait wait = new Wait();
  private volatile @Nullable Thread sleeper;

  private final class Wait implements IoHandlerContext {
    long deadline;

    @Override
    public boolean canBlock() {
      return sleeper != null && tasks.isEmpty() && !woken.get();
    }

    @Override
    public long delayNanos(long now) {
      return Math.max(0, deadline - now);
    }

    @Override
    public long deadlineNanos() {
      return deadline;
    }
  }

  DrivenLoop(IoHandlerFactory factory) {
    handler = factory.newHandler(this);
    handler.initialize();
  }

  /** Handles the sockets that are ready, in one system call if none is. */
  int turn() {
    return handler.run(wait) + runTasks();
  }

  int runTasks() {
    int ran = 0;
    for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
      safeExecute(task);
      ran++;
    }
    return ran;
  }

  void runScheduledTasks() {
    for (Runnable task = pollScheduledTask(); task != null; task = pollScheduledTask()) {
      safeExecute(task);
    }
  }

  void await(long timeoutNanos) {
    wait.deadline = System.nanoTime() + Math.min(timeoutNanos, MAX_SLEEP_NANOS);
    sleeper = Thread.currentThread();
    try {
      turn();
    } finally {
      sleeper = null;
      woken.set(false);
    }
  }

  void wakeUp() {
    if (!woken.getAndSet(true) && sleeper != null) {
      handler.wakeup();
    }
  }

  /** Whoever holds the fabric is the loop's thread. Others come only to wake it from a sleep. */
  @Override
  @SuppressWarnings("ReferenceEquality")
  public boolean inEventLoop(Thread thread) {
    Thread asleep = sleeper;
    return asleep == null || asleep == thread;
  }

  @Override
  public void execute(Runnable task) {
    tasks.add(task);
  }

  @Override
  public Future<IoRegistration> register(IoHandle handle) {
    try {
      return newSucceededFuture(handler.register(handle));
    } catch (Exception e) {
      return newFailedFuture(e);
    }
  }

  @Override
  public ChannelFuture register(Channel channel) {
    return register(new DefaultChannelPromise(channel, this));
  }

  @Override
  public ChannelFuture register(ChannelPromise promise) {
    promise.channel().unsafe().register(this, promise);
    return promise;
  }

  @Override
  @Deprecated
  @SuppressWarnings("InlineMeSuggester")
  public ChannelFuture register(Channel channel, ChannelPromise promise) {
    return register(promise);
  }

  @Override
  public boolean isCompatible(Class<? extends IoHandle> type) {
    return handler.isCompatible(type);
  }

  @Override
  public boolean isIoType(Class<? extends IoHandler> type) {
    return handler.getClass().equals(type);
  }

  @Override
  public IoEventLoop next() {
    return this;
  }

  @Override
  public IoEventLoopGroup parent() {
    return this;
  }

  @Override
  public Future<?> shutdownGracefully(long quietPeriod, long timeout, TimeUnit unit) {
    close();
    return terminated;
  }

  @Override
  @Deprecated
  @SuppressWarnings("InlineMeSuggester")
  public void shutdown() {
    close();
  }

  /** Closes every channel, and then the loop. */
  @Override
  public void close() {
    if (!terminated.isDone()) {
      handler.prepareToDestroy();
      runTasks();
      cancelScheduledTasks();
      handler.destroy();
      terminated.trySuccess(null);
    }
  }

  @Override
  public Future<?> terminationFuture() {
    return terminated;
  }

  @Override
  public boolean isShuttingDown() {
    return terminated.isDone();
  }

  @Override
  public boolean isShutdown() {
    return terminated.isDone();
  }

  @Override
  public boolean isTerminated() {
    return terminated.isDone();
  }

  @Override
  public boolean awaitTermination(long timeout, TimeUnit unit) {
    return terminated.isDone();
  }
}
