package io.sluice.transport.session;

import static java.util.Objects.requireNonNull;

import io.sluice.port.RequestIds;
import io.sluice.transport.Fault;
import io.sluice.transport.Limits;
import io.sluice.transport.TransportException;
import io.sluice.transport.poller.Poller;
import io.sluice.verbs.Access;
import io.sluice.verbs.Completion;
import io.sluice.verbs.CompletionKind;
import io.sluice.verbs.ConnectionEvent;
import io.sluice.verbs.LinkLayer;
import io.sluice.verbs.ReceiveBatch;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A queue pair with no Sluice framing. Each message waits in its receive until it is taken. */
public final class RawSession extends Session {
  private static final int RETRY_FOR_EVER = 7;

  /**
   * One completed receive.
   *
   * @param bytes what a SEND carried; nothing, for a WRITE with an immediate
   * @param immediate the immediate, if it had one
   * @param written for a WRITE with an immediate, the bytes that it placed; otherwise -1
   */
  @SuppressWarnings("ArrayRecordComponent") // Handed on once, and never compared.
  public record Arrival(byte[] bytes, @Nullable Integer immediate, int written) {}

  private record Filled(int slot, int length, @Nullable Integer immediate, boolean isWrite) {}

  private final int receives;
  private final int receiveBytes;
  private final byte[] privateData;
  private final Runnable onArrival;
  private final ReceiveBatch batch = new ReceiveBatch(1, 1);
  private final ArrayDeque<Filled> filled = new ArrayDeque<>();
  private final ArrayDeque<Arrival> rescued = new ArrayDeque<>();
  private DeviceResources.@Nullable Buffer slots;
  private byte[] peerPrivateData = {};

  /** Whether no receive that is still posted can have been filled. */
  private boolean flushed;

  private int posted;

  public RawSession(
      Poller poller,
      Limits limits,
      int receives,
      int receiveBytes,
      byte[] privateData,
      Observer observer,
      Runnable onArrival) {
    super(poller, limits, observer);
    this.receives = receives;
    this.receiveBytes = receiveBytes;
    this.privateData = privateData;
    this.onArrival = onArrival;
  }

  public byte[] peerPrivateData() {
    return peerPrivateData.clone();
  }

  @Override
  void prepareConnect() {
    requirePrivateDataWithin(linkLayer().maxConnectData());
    createQueues(() -> connect(privateData, RETRY_FOR_EVER));
  }

  @Override
  void prepareAccept(ConnectionEvent request) {
    peerPrivateData = request.privateData();
    requirePrivateDataWithin(linkLayer().maxAcceptData());
    createQueues(() -> answer(privateData, RETRY_FOR_EVER, request));
  }

  private LinkLayer linkLayer() {
    return endpoint().device().capabilities().linkLayer();
  }

  private void requirePrivateDataWithin(int limit) {
    if (privateData.length > limit) {
      throw new TransportException(
          Fault.INVALID_USE,
          "%d bytes of private data are too many for %s. Send at most %d."
              .formatted(privateData.length, linkLayer(), limit));
    }
  }

  private void createQueues(Runnable next) {
    // A foreign peer may serve no READs, so writes cannot be confirmed by one.
    createQueues(
        0,
        receives,
        false,
        () -> slots = queues().allocate((long) receives * receiveBytes, Set.of(Access.LOCAL_WRITE)),
        () -> {
          postAllReceives();
          next.run();
        });
  }

  private void postAllReceives() {
    for (int slot = 0; slot < receives; slot++) {
      if (!post(slot)) {
        throw queues().queuePair().postFailure();
      }
    }
  }

  private boolean post(int slot) {
    batch
        .clear()
        .receive(queues().idBase | RequestIds.RECEIVE | slot)
        .buffer(requireNonNull(slots).region(), (long) slot * receiveBytes, receiveBytes);
    int taken = queues().queuePair().post(batch);
    posted += taken;
    return taken == 1;
  }

  @Override
  void onEstablished(ConnectionEvent event) {
    if (isInitiator()) {
      peerPrivateData = event.privateData();
    }
    if (state() == SessionState.CONNECTING) {
      announceOpen();
    }
  }

  @Override
  void onMessageCompletion(Completion completion) {
    filled.addLast(
        new Filled(
            RequestIds.index(completion.id()),
            completion.length(),
            completion.hasImmediate() ? Integer.valueOf(completion.immediate()) : null,
            completion.kind() == CompletionKind.RECEIVE_WRITE_IMMEDIATE));
    meters.onReceived(1, completion.length());
    if (--posted == 0 && isEnding()) {
      poller.raise(this);
    }
    if (hasOpened()) {
      onArrival.run();
    } else {
      openIfHeard();
    }
  }

  /** An acceptor's first message may overtake the event that says that it is connected. */
  private void openIfHeard() {
    if (state() == SessionState.CONNECTING && !isInitiator() && !setUp.isBusy() && hasArrival()) {
      announceOpen();
    }
  }

  public boolean hasArrival() {
    return !filled.isEmpty() || !rescued.isEmpty();
  }

  /** Takes the oldest message, and gives its receive back to the peer. */
  public Arrival take() {
    if (filled.isEmpty()) {
      return rescued.removeFirst();
    }
    Filled oldest = filled.removeFirst();
    Arrival arrival = copy(oldest);
    if (!isEnding() && !post(oldest.slot())) {
      onRefused(queues().queuePair().postFailure());
    }
    return arrival;
  }

  private Arrival copy(Filled message) {
    MemorySegment bytes =
        requireNonNull(slots)
            .memory()
            .asSlice(
                (long) message.slot() * receiveBytes, message.isWrite() ? 0 : message.length());
    return new Arrival(
        bytes.toArray(ValueLayout.JAVA_BYTE),
        message.immediate(),
        message.isWrite() ? message.length() : -1);
  }

  @Override
  void serve() {
    if (state() == SessionState.DRAINING && transfersAreIdle()) {
      stop(SessionState.LOST, null);
    }
  }

  /** Its only writes are transfers, which a session that is ending no longer posts. */
  @Override
  void stopWrites() {}

  /** Arrivals wait for their subscriber, even past the end. */
  @Override
  boolean deliverArrivals() {
    openIfHeard();
    return true;
  }

  @Override
  public void shutdown(Duration grace) {
    if (!hasOpened()) {
      fail(new TransportException(Fault.CLOSED, "The connection was closed before it opened."));
    } else if (!grace.isPositive()) {
      onCloseDeadline();
    } else if (state() == SessionState.OPEN) {
      become(SessionState.DRAINING);
      deadline.start(grace);
      poller.raise(this);
    } else if (state() == SessionState.DRAINING) {
      deadline.startWithin(grace);
    }
  }

  @Override
  void onCloseDeadline() {
    stop(SessionState.LOST, null);
  }

  /** A disconnect can overtake the completions of messages that the peer knows to have arrived. */
  @Override
  boolean awaitsFlush() {
    return hasOpened() && posted > 0 && !flushed;
  }

  @Override
  void onReceiveFlushed() {
    flushed = true;
    poller.raise(this);
  }

  @Override
  void onNoFlush() {
    // iWARP never flushes a receive that was posted just after the end.
    if (linkLayer() == LinkLayer.IWARP) {
      onReceiveFlushed();
    } else {
      fail(
          new TransportException(
              Fault.CONNECTION_LOST,
              "The connection ended, but the device did not give back its receives, so its last messages may be lost. Check the device."));
    }
  }

  /** Disconnecting is a raw peer's only close. It is a loss only if it cuts a transfer short. */
  @Override
  boolean mayEndQuietly() {
    return hasOpened() && state() == SessionState.LOST && transfersAreIdle();
  }

  @Override
  void beforeFree() {
    while (!filled.isEmpty()) {
      rescued.addLast(copy(filled.removeFirst()));
    }
  }

  @Override
  void afterFree(TransportException cause) {}
}
