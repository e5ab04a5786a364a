package io.sluice.netty;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ConnectTimeoutException;
import io.sluice.buffer.SegmentBuffer;
import io.sluice.transport.Fault;
import io.sluice.transport.TransportException;
import io.sluice.transport.poller.Signal;
import io.sluice.transport.poller.Timer;
import io.sluice.transport.session.ConnectRequest;
import io.sluice.transport.session.FramedSession;
import io.sluice.transport.session.Session;
import io.sluice.transport.stream.CallHeaderWriter;
import io.sluice.transport.stream.Source;
import io.sluice.transport.stream.Stream;
import io.sluice.transport.stream.StreamAcceptor;
import io.sluice.verbs.Address;
import io.sluice.verbs.Endpoint;
import java.net.ConnectException;
import java.net.SocketException;
import java.time.Duration;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The connection under a socket channel: a session with one stream, which the dialler opens and the
 * other end answers with demand. It outlives a closed channel until the last bytes have gone.
 */
final class Pipe extends Signal
    implements Session.Observer, StreamAcceptor, Source, CallHeaderWriter {
  /** The header of a channel call with no deadline or headers, so that a node can refuse it. */
  private static final byte[] HEADER = ("\4\14sluice.netty" + "\0".repeat(10)).getBytes(US_ASCII);

  private enum Phase {
    OPENING,
    OPEN,
    CLOSING
  }

  private record Flow(Stream stream, Reader reader, Writer writer) {}

  private final SluiceSocketChannel channel;
  private final Driver driver;
  private final FramedSession session;
  private final Timer deadline;
  private Phase phase = Phase.OPENING;
  private @Nullable Address dialled;
  private @Nullable Flow flow;
  private boolean outputEnded;
  private long postedInTurn = -1;
  private @Nullable TransportException failure;

  Pipe(SluiceSocketChannel channel) {
    this.channel = channel;
    driver = channel.driver();
    SluiceTransport transport = channel.transport;
    session = new FramedSession(driver.poller, transport.limits(), transport.secret, this, this);
    deadline = driver.poller.newTimer(this::onDeadline);
    driver.connections++;
    int millis = channel.config().getConnectTimeoutMillis();
    if (millis > 0) {
      deadline.start(Duration.ofMillis(millis));
    }
  }

  void dial(Address peer) {
    dialled = peer;
    session.dial(peer, channel.transport.limits().connectTimeout());
  }

  void accept(ConnectRequest incoming) {
    session.accept(incoming);
  }

  private Flow flow() {
    return requireNonNull(flow);
  }

  Reader reader() {
    return flow().reader();
  }

  Writer writer() {
    return flow().writer();
  }

  @Override
  public void onOpen() {
    Endpoint endpoint = session.endpoint();
    if (dialled != null) {
      channel.local = Addresses.dialler(endpoint.localAddress());
      begin(session.streams().open(this, false));
      flow().stream().schedule();
    } else if (channel.transport.scheme.hasPort()) {
      channel.local = endpoint.localAddress().socket();
    }
  }

  @Override
  public int headerBytes() {
    return HEADER.length;
  }

  @Override
  public void writeHeader(SegmentBuffer target, int offset) {
    target.putBytes(offset, HEADER);
  }

  @Override
  public void onOpen(Stream stream, SegmentBuffer header, int offset, int length) {
    if (flow == null && Arrays.equals(header.getBytes(offset, length), HEADER)) {
      begin(stream);
      driver.poller.raise(this);
    } else {
      stream.abort(
          TransportException.refusal(
              Fault.UNKNOWN_ROUTE,
              "The peer is a Netty channel, which takes no calls. Connect to it with SluiceTransport."));
    }
  }

  private void begin(Stream stream) {
    stream.setSource(this);
    flow =
        new Flow(
            stream,
            new Reader(channel, driver.poller, stream),
            new Writer(stream, this::postFirstFlush));
  }

  @Override
  public boolean onTurn(int quantumBytes) {
    if (phase == Phase.OPENING) {
      driver.poller.raise(this);
    } else {
      channel.resumeWriting();
      writer().resume();
    }
    return false;
  }

  /** A lone flush leaves before Netty tidies up after it; the rest of a burst share their slots. */
  private void postFirstFlush() {
    if (postedInTurn != driver.turns) {
      postedInTurn = driver.turns;
      session.flush();
    }
  }

  /** Writes what it can, or fails it if the peer is gone. */
  void write(ChannelOutboundBuffer out) throws Exception {
    writer().write(out);
    TransportException why = flow().stream().outputFailure();
    if (why == null || out.isEmpty()) {
      return;
    }
    SocketException broken = new SocketException(why.getMessage(), why);
    if (!reader().hasUnread()) {
      throw broken;
    }
    // Throwing would close the channel, and lose the peer's last words.
    while (!out.isEmpty()) {
      out.remove(broken);
    }
  }

  @Override
  public void onOutputEnded(@Nullable TransportException why) {
    outputEnded = true;
    end(why);
  }

  @Override
  public void onThrown(Throwable thrown) {
    channel.fail(thrown);
  }

  @Override
  public void onClosed(@Nullable TransportException why) {
    driver.connections--;
    deadline.cancel();
    end(session.cause());
  }

  private void end(@Nullable TransportException why) {
    if (failure == null) {
      failure = why;
    }
    driver.poller.raise(this);
  }

  /** Acts on what the session's callbacks noted, now that none of them is on the stack. */
  @Override
  protected void onSignal() {
    switch (phase) {
      case OPENING -> advanceOpening();
      case OPEN -> channel.resumeWriting();
      case CLOSING -> {
        if (outputEnded) {
          session.shutdown(Duration.ZERO);
        }
      }
    }
  }

  private void advanceOpening() {
    if (flow != null && flow.stream().peerDemand() > 0) {
      phase = Phase.OPEN;
      deadline.cancel();
      channel.onOpened();
      reader().resume();
    } else if (failure != null) {
      boolean refusedStream = flow != null && failure.fault() == Fault.CANCELLED;
      ConnectException refused =
          new ConnectException(
              refusedStream
                  ? dialled + " is a Sluice node. Connect to a Netty server, or use a Node."
                  : failure.getMessage());
      refused.initCause(failure);
      channel.onFailedToOpen(refused);
    }
  }

  private void onDeadline() {
    if (phase == Phase.CLOSING) {
      session.shutdown(Duration.ZERO);
      return;
    }
    channel.onFailedToOpen(
        new ConnectTimeoutException(
            "No Netty channel answered at %s within %d ms. Check the peer, or raise CONNECT_TIMEOUT_MILLIS."
                .formatted(channel.remote, channel.config().getConnectTimeoutMillis())));
  }

  /**
   * Ends the connection after the bytes already taken, or with a reset if {@code SO_LINGER} is 0.
   */
  void close() {
    boolean wasOpen = phase == Phase.OPEN;
    phase = Phase.CLOSING;
    deadline.cancel();
    if (flow != null) {
      reader().discard();
    }
    if (!wasOpen || session.isEnded()) {
      session.shutdown(Duration.ZERO);
      return;
    }
    int linger = channel.config().getSoLinger();
    if (linger == 0) {
      flow().stream()
          .fail(new TransportException(Fault.CONNECTION_LOST, "Connection reset by peer"));
    } else {
      writer().finish();
    }
    deadline.start(
        linger > 0 ? Duration.ofSeconds(linger) : channel.transport.limits().closeTimeout());
    driver.poller.raise(this);
  }
}
