package io.sluice.verbs.simulated.shm;

import io.sluice.verbs.Address;
import io.sluice.verbs.Listener;
import io.sluice.verbs.simulated.wire.Circuit;
import io.sluice.verbs.simulated.wire.Terminal;
import io.sluice.verbs.simulated.wire.Timers;
import java.io.IOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** A listening socket. */
final class ShmListener implements Listener {
  private static final int ACCEPTS_PER_POLL = 16;
  private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private final ShmWire wire;
  private final Address address;
  private final Function<Circuit, Terminal> acceptor;
  private final ServerSocketChannel server;
  private final SelectionKey key;
  private final Timers.Timer pause;

  ShmListener(ShmWire wire, Address address, int backlog, Function<Circuit, Terminal> acceptor)
      throws IOException {
    this.wire = wire;
    this.address = address;
    this.acceptor = acceptor;
    server = wire.directory.bind(address, backlog);
    key = wire.register(server, SelectionKey.OP_ACCEPT, this::accept);
    pause = wire.timers().timer(() -> key.interestOps(SelectionKey.OP_ACCEPT));
  }

  private void accept() {
    try {
      for (int i = 0; i < ACCEPTS_PER_POLL; i++) {
        SocketChannel socket = server.accept();
        if (socket == null) {
          return;
        }
        socket.configureBlocking(false);
        ShmCircuit circuit = new ShmCircuit(wire, socket);
        circuit.attach(wire, acceptor.apply(circuit));
        circuit.onReadable();
      }
    } catch (IOException outOfDescriptors) {
      // The peer stays in the backlog, which would end every sleep at once.
      key.interestOps(0);
      pause.start(PAUSE_NANOS);
    }
  }

  @Override
  public Address address() {
    return address;
  }

  @Override
  public void close() {
    pause.cancel();
    ShmDirectory.delete(wire.directory.socket(address));
    ShmWire.closeQuietly(server);
  }
}
