package io.sluice.netty;

import io.netty.channel.IoHandle;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerContext;
import io.netty.channel.IoOps;
import io.netty.channel.IoRegistration;
import io.netty.util.concurrent.ThreadAwareExecutor;
import io.sluice.verbs.Fabric;
import io.sluice.verbs.Scheme;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An event loop's side of the transport: it knows the loop's channels, and opens the device for the
 * first of them, whose future then carries any failure to do so.
 */
final class SluiceIoHandler implements IoHandler {
  /** What a channel registers. */
  interface Handle extends IoHandle {
    Scheme scheme();

    @Override
    void close();
  }

  private final ThreadAwareExecutor executor;
  private final Scheme scheme;
  private final Supplier<Fabric> fabrics;
  private final long spinNanos;
  private final Set<Registration> registrations = new LinkedHashSet<>();
  private volatile @Nullable Thread thread;
  private volatile @Nullable Driver driver;

  SluiceIoHandler(
      ThreadAwareExecutor executor, Scheme scheme, Supplier<Fabric> fabrics, long spinNanos) {
    this.executor = executor;
    this.fabrics = fabrics;
    this.scheme = scheme;
    this.spinNanos = spinNanos;
  }

  @Override
  public void initialize() {
    thread = Thread.currentThread();
  }

  @Override
  public int run(IoHandlerContext loop) {
    // An interrupt that a handler left behind would end every sleep at once.
    var _ = Thread.interrupted();
    Driver active = driver;
    if (active == null) {
      if (loop.canBlock()) {
        LockSupport.parkNanos(loop.delayNanos(System.nanoTime()));
      }
      return 0;
    }
    try {
      return active.run(loop);
    } catch (Throwable thrown) {
      active.poller.onFailure(thrown);
      // The next channel opens the device again.
      driver = null;
      active.poller.onClose();
      prepareToDestroy();
      return 1;
    }
  }

  @Override
  public void wakeup() {
    if (executor.isExecutorThread(Thread.currentThread())) {
      return;
    }
    Driver active = driver;
    if (active == null) {
      LockSupport.unpark(thread);
    } else {
      active.wakeUp();
    }
  }

  @Override
  public IoRegistration register(IoHandle handle) {
    Handle channel = (Handle) handle;
    if (channel.scheme() != scheme) {
      throw new IllegalArgumentException(
          "A %s channel cannot run on a %s event loop, which sleeps on one device. Give each scheme its own group."
              .formatted(channel.scheme(), scheme));
    }
    Driver active = driver;
    if (active == null) {
      active = new Driver(fabrics.get(), spinNanos);
      driver = active;
    }
    Registration registration = new Registration(channel, active);
    registrations.add(registration);
    return registration;
  }

  @Override
  public boolean isCompatible(Class<? extends IoHandle> type) {
    return Handle.class.isAssignableFrom(type);
  }

  @Override
  public void prepareToDestroy() {
    List.copyOf(registrations).forEach(registration -> registration.handle.close());
  }

  @Override
  public void destroy() {
    Driver active = driver;
    if (active != null) {
      prepareToDestroy();
      active.close();
    }
  }

  private final class Registration implements IoRegistration {
    private final Handle handle;
    private final Driver attachment;

    Registration(Handle handle, Driver attachment) {
      this.handle = handle;
      this.attachment = attachment;
    }

    @Override
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    public <T> T attachment() {
      return (T) attachment;
    }

    @Override
    public long submit(IoOps ops) {
      throw new UnsupportedOperationException("Sluice channels post to their device directly.");
    }

    @Override
    public boolean isValid() {
      return registrations.contains(this);
    }

    @Override
    public boolean cancel() {
      return registrations.remove(this);
    }
  }
}
