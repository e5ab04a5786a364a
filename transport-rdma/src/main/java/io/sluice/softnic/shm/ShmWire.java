package io.sluice.softnic.shm;

import io.sluice.softnic.wire.Circuit;
import io.sluice.softnic.wire.PacketHandler;
import io.sluice.softnic.wire.Wire;
import io.sluice.softnic.wire.WireTimers;
import io.sluice.verbs.Address;
import io.sluice.verbs.Listener;
import io.sluice.verbs.Scheme;
import io.sluice.verbs.VerbsException;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.invoke.VarHandle;
import java.net.ConnectException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;

/**
 * One fabric's circuits in shared memory. Each turn looks only at the rings that were busy lately.
 */
public final class ShmWire implements Wire {
  /** With no more rings than this to watch, none is parked. */
  private static final int FEW = 8;

  /**
   * With more than this, looking at them all slows the busy ones, so the quiet are parked sooner.
   */
  private static final int MANY = 24;

  private static final long PARK_AFTER_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
  private static final long PARK_SOON_NANOS = TimeUnit.MICROSECONDS.toNanos(400);
  private static final long MILLISECOND = TimeUnit.MILLISECONDS.toNanos(1);
  private static final long NAP_NANOS = TimeUnit.MICROSECONDS.toNanos(50);

  final ShmDirectory directory;
  final ByteBuffer scratch = ByteBuffer.allocateDirect(256);
  private final WireTimers timers = new WireTimers(System::nanoTime);
  private final WireTimers.Task parking = timers.timer(this::parkIdle);
  private final Selector selector;

  private final AtomicBoolean woken = new AtomicBoolean();
  private ShmCircuit[] watched = new ShmCircuit[FEW];
  private int watching;
  private volatile boolean sleeping;

  public ShmWire(ShmDirectory directory) {
    this.directory = directory;
    try {
      // The JDK reads files for its first Unix socket, which must not fall to a poller.
      SocketChannel.open(StandardProtocolFamily.UNIX).close();
      selector = Selector.open();
    } catch (IOException e) {
      throw directory.failure("start", e);
    }
  }

  @Override
  public Scheme scheme() {
    return Scheme.SHM;
  }

  @Override
  public WireTimers timers() {
    return timers;
  }

  @Override
  public Listener listen(Address address, int backlog, Function<Circuit, PacketHandler> acceptor) {
    try {
      return new ShmListener(this, address, backlog, acceptor);
    } catch (IOException e) {
      throw directory.failure("listen on " + address, e);
    }
  }

  @Override
  public Circuit connect(Address address, PacketHandler handler) {
    Path path = directory.socket(address);
    directory.checkPrivate();
    SocketChannel socket = null;
    try {
      socket = SocketChannel.open(StandardProtocolFamily.UNIX);
      socket.configureBlocking(false);
      dial(socket, address, path);
      ShmCircuit circuit = new ShmCircuit(this, socket);
      circuit.greet();
      circuit.attach(this, handler);
      socket = null;
      return circuit;
    } catch (IOException e) {
      throw directory.failure("connect to " + address, e);
    } finally {
      if (socket != null) {
        closeQuietly(socket);
      }
    }
  }

  private void dial(SocketChannel socket, Address address, Path path) throws IOException {
    try {
      socket.connect(UnixDomainSocketAddress.of(path));
    } catch (IOException e) {
      // A listener that is restarting may have made the file again by now.
      boolean absent =
          String.valueOf(e.getMessage()).contains("No such file") || Files.notExists(path);
      if (e instanceof ConnectException || absent) {
        throw new VerbsException(
            VerbsException.Reason.ADDRESS_UNAVAILABLE,
            "Nobody is listening at %s (in %s). Start the listener first, as the same user, or check the name."
                .formatted(address, directory),
            e);
      }
      if (String.valueOf(e.getMessage()).contains("temporarily unavailable")) {
        throw new VerbsException(
            VerbsException.Reason.LIMIT_REACHED,
            address + " has too many connections waiting to be accepted. Try again later.",
            e);
      }
      throw e;
    }
  }

  @Override
  public void adopt(Circuit circuit, PacketHandler handler) {
    // If the circuit was ours before, the selector must first drop its old key.
    select(0);
    ((ShmCircuit) circuit).attach(this, handler);
  }

  SelectionKey register(SelectableChannel channel, int interest, Runnable onReady) {
    try {
      return channel.register(selector, interest, onReady);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void watch(ShmCircuit circuit) {
    if (watching == watched.length) {
      watched = Arrays.copyOf(watched, 2 * watching);
    }
    watched[watching++] = circuit;
    if (watching == MANY + 1 || !parking.isStarted()) {
      planParking();
    }
  }

  private void planParking() {
    if (watching > FEW) {
      parking.start(watching > MANY ? PARK_SOON_NANOS : PARK_AFTER_NANOS);
    }
  }

  void forget(ShmCircuit circuit) {
    int index = Arrays.asList(watched).indexOf(circuit);
    if (index >= 0) {
      unwatch(index);
    }
  }

  @SuppressWarnings("NullAway") // Nothing reads beyond the count.
  private void unwatch(int index) {
    watched[index] = watched[--watching];
    watched[watching] = null;
  }

  private void parkIdle() {
    if (watching <= FEW) {
      return;
    }
    for (int i = watching - 1; i >= 0; i--) {
      if (watched[i].park()) {
        unwatch(i);
      }
    }
    planParking();
  }

  @Override
  public int progress() {
    int bursts = 0;
    try {
      // A circuit that ends leaves the list, and the one that takes its place waits one turn.
      for (int i = 0; i < watching; i++) {
        bursts += watched[i].receive() ? 1 : 0;
      }
    } catch (InternalError fault) {
      endTruncated(fault);
    }
    return bursts;
  }

  /** The JVM turns a fault in a mapped file into this error, without saying in which. */
  private void endTruncated(InternalError fault) {
    boolean found = false;
    for (ShmCircuit circuit : Arrays.copyOf(watched, watching)) {
      found |= circuit.endIfTruncated();
    }
    if (!found) {
      throw fault;
    }
  }

  @Override
  public void poll() {
    try {
      select(0);
      timers.runDue();
    } catch (InternalError fault) {
      endTruncated(fault);
    }
  }

  private static void dispatch(SelectionKey key) {
    if (key.isValid()) {
      ((Runnable) key.attachment()).run();
    }
  }

  private int select(long millis) {
    try {
      return millis == 0
          ? selector.selectNow(ShmWire::dispatch)
          : selector.select(ShmWire::dispatch, millis);
    } catch (IOException e) {
      throw directory.failure("wait for peers", e);
    }
  }

  @Override
  public void await(long timeoutNanos) {
    try {
      sleepUnlessBusy(timeoutNanos);
    } catch (InternalError fault) {
      endTruncated(fault);
    }
  }

  private void sleepUnlessBusy(long timeoutNanos) {
    for (int i = 0; i < watching; i++) {
      watched[i].announceSleep();
    }
    sleeping = true;
    VarHandle.fullFence();
    boolean work = false;
    for (int i = 0; i < watching; i++) {
      work |= watched[i].hasWork();
    }
    if (!work && !woken.get()) {
      sleep(timeoutNanos);
    }
    sleeping = false;
    woken.set(false);
    for (int i = 0; i < watching; i++) {
      watched[i].announceAwake();
    }
  }

  private void sleep(long nanos) {
    if (nanos >= MILLISECOND) {
      select(nanos / MILLISECOND);
      return;
    }
    // A selector counts in milliseconds, so a shorter sleep is a few naps.
    long deadline = System.nanoTime() + nanos;
    for (long left = nanos;
        left > 0 && select(0) == 0 && !woken.get();
        left = deadline - System.nanoTime()) {
      LockSupport.parkNanos(Math.min(left, NAP_NANOS));
    }
  }

  // The flag outlasts the selector's own wake-up, which any poll would clear.
  @Override
  public void wakeUp() {
    if (!woken.getAndSet(true) && sleeping) {
      selector.wakeup();
    }
  }

  @Override
  public void close() {
    closeQuietly(selector);
  }

  static void closeQuietly(Closeable closeable) {
    try {
      closeable.close();
    } catch (IOException ignored) {
      // The descriptor is released whatever close reports.
    }
  }
}
