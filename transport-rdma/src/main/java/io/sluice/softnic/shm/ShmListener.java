package io.sluice.softnic.shm;

import io.sluice.softnic.wire.AcceptPause;
import io.sluice.softnic.wire.Circuit;
import io.sluice.softnic.wire.PacketHandler;
import io.sluice.softnic.wire.WireTimers;
import io.sluice.verbs.Address;
import io.sluice.verbs.Listener;
import io.sluice.verbs.VerbsException;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A listening socket, which is made again if a cleaner of temporary files removes it. */
final class ShmListener implements Listener {
  private static final System.Logger LOG = System.getLogger("io.sluice.verbs");
  private static final int ACCEPTS_PER_POLL = 16;
  private static final long CHECK_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final ShmWire wire;
  private final Address address;
  private final Path path;
  private final int backlog;
  private final Function<Circuit, PacketHandler> acceptor;
  private final AcceptPause pause;
  private final WireTimers.Task check;
  private Binding binding;
  private boolean warned;

  /** A bound socket, and the identity of the file that it made. */
  private record Binding(ServerSocketChannel server, SelectionKey key, @Nullable Object file) {}

  ShmListener(ShmWire wire, Address address, int backlog, Function<Circuit, PacketHandler> acceptor)
      throws IOException {
    this.wire = wire;
    this.address = address;
    this.backlog = backlog;
    this.acceptor = acceptor;
    path = wire.directory.socket(address);
    pause = new AcceptPause(wire.timers(), this::resume);
    check = wire.timers().timer(this::keepName);
    binding = bind();
    check.start(CHECK_INTERVAL_NANOS);
  }

  private Binding bind() throws IOException {
    ServerSocketChannel server = wire.directory.bind(address, backlog);
    return new Binding(
        server, wire.register(server, SelectionKey.OP_ACCEPT, this::accept), fileAtPath());
  }

  private @Nullable Object fileAtPath() {
    try {
      return Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS)
          .fileKey();
    } catch (IOException gone) {
      return null;
    }
  }

  private boolean hasName() {
    return binding.file() != null && binding.file().equals(fileAtPath());
  }

  private void keepName() {
    check.start(CHECK_INTERVAL_NANOS);
    if (hasName()) {
      return;
    }
    try {
      ServerSocketChannel nameless = binding.server();
      binding = bind();
      ShmWire.closeQuietly(nameless);
      warned = false;
      LOG.log(System.Logger.Level.INFO, "{0} was removed, and has been made again.", path);
    } catch (IOException e) {
      warnOnce(wire.directory.failure("listen on " + address, e));
    } catch (VerbsException e) {
      warnOnce(e);
    }
  }

  private void warnOnce(VerbsException why) {
    if (!warned) {
      warned = true;
      LOG.log(
          System.Logger.Level.WARNING,
          "{0} was removed, so no new peer can reach this listener. {1}",
          path,
          why.getMessage());
    }
  }

  private void accept() {
    try {
      for (int i = 0; i < ACCEPTS_PER_POLL; i++) {
        SocketChannel socket = acceptLeavingOneDescriptor();
        if (socket == null) {
          return;
        }
        socket.configureBlocking(false);
        ShmCircuit circuit = new ShmCircuit(wire, socket);
        circuit.attach(wire, acceptor.apply(circuit));
        circuit.onReadable();
      }
    } catch (IOException e) {
      binding.key().interestOps(0);
      pause.begin(address, e);
    }
  }

  /** Rings take a descriptor for a moment, so peers that used up the last would all be stuck. */
  private @Nullable SocketChannel acceptLeavingOneDescriptor() throws IOException {
    try (SocketChannel _ = SocketChannel.open(StandardProtocolFamily.UNIX)) {
      return binding.server().accept();
    }
  }

  private void resume() {
    binding.key().interestOps(SelectionKey.OP_ACCEPT);
  }

  @Override
  public Address address() {
    return address;
  }

  @Override
  public void close() {
    pause.cancel();
    check.cancel();
    if (hasName()) {
      ShmDirectory.delete(path);
    }
    ShmWire.closeQuietly(binding.server());
  }
}
