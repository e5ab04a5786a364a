package io.sluice;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.concurrent.CompletableFuture;
import reactor.core.publisher.Mono;

/**
 * An shm connection whose rings the test can write, as its client's process could. It relays the
 * client's socket to the server, and so learns of the ring file while that still has a name.
 */
final class RingTap implements AutoCloseable {
  private static final int HELLO_BYTES = 17;
  private static final int LINE = 64;
  private static final int RECORDS = 4 * LINE;
  private static final int CAPACITY = 128 * 1024;

  final Connection client;
  final Path path;
  final FileChannel file;
  final MemorySegment toServer;
  final MemorySegment toClient;

  private final Arena arena = Arena.ofShared();
  private final SocketChannel clientSocket;
  private final SocketChannel serverSocket;
  private final CompletableFuture<Void> thawed = new CompletableFuture<>();

  RingTap(Node node, Path directory, String serverName) throws IOException {
    Path socket = directory.resolve("tap.sock");
    CompletableFuture<Connection> connected;
    try (ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
      listener.bind(UnixDomainSocketAddress.of(socket));
      connected = node.connect("shm://tap").toFuture();
      clientSocket = listener.accept();
    }
    Files.delete(socket);
    ByteBuffer hello = ByteBuffer.allocate(HELLO_BYTES);
    while (hello.hasRemaining()) {
      if (clientSocket.read(hello) < 0) {
        throw new IOException("The client hung up.");
      }
    }
    path = directory.resolve(".ring-" + HexFormat.of().toHexDigits(hello.getLong(Long.BYTES)));
    file = FileChannel.open(path, READ, WRITE);
    MemorySegment rings = file.map(FileChannel.MapMode.READ_WRITE, 0, file.size(), arena);
    toServer = rings.asSlice(0, rings.byteSize() / 2);
    toClient = rings.asSlice(rings.byteSize() / 2);
    serverSocket =
        SocketChannel.open(UnixDomainSocketAddress.of(directory.resolve(serverName + ".sock")));
    serverSocket.write(hello.flip());
    relay(clientSocket, serverSocket);
    relay(serverSocket, clientSocket);
    client = Rig.await(Mono.fromFuture(connected));
  }

  private static void relay(SocketChannel from, SocketChannel to) {
    Thread.ofPlatform()
        .daemon()
        .start(
            () -> {
              ByteBuffer bells = ByteBuffer.allocate(LINE);
              try (to) {
                while (from.read(bells.clear()) >= 0) {
                  to.write(bells.flip());
                }
              } catch (IOException hungUp) {
                // Closing passes it on.
              }
            });
  }

  /** Holds the client's poller until the close, so that the test alone writes for it. */
  void freezeClient() {
    CompletableFuture<Void> frozen = new CompletableFuture<>();
    client
        .scheduler()
        .schedule(
            () -> {
              frozen.complete(null);
              thawed.join();
            });
    Rig.await(Mono.fromFuture(frozen));
  }

  private long readPosition() {
    VarHandle.fullFence();
    return toServer.get(JAVA_LONG, 0);
  }

  private static int stamp(long position) {
    return (int) (position / LINE) | Integer.MIN_VALUE;
  }

  private static long offset(long position) {
    return RECORDS + (position & (CAPACITY - LINE));
  }

  /** Where the record is that the server reads now, or will read next. */
  long recordAtServer() {
    return offset(readPosition());
  }

  /** Publishes a record of zeros that claims this length. The client must be frozen. */
  void publish(int length) throws IOException {
    long position;
    do {
      position = readPosition();
    } while ((int) (toServer.get(JAVA_LONG, offset(position)) >>> 32) == stamp(position));
    toServer.asSlice(offset(position), LINE).fill((byte) 0);
    VarHandle.fullFence();
    toServer.set(
        JAVA_LONG, offset(position), (long) stamp(position) << 32 | Integer.toUnsignedLong(length));
    try {
      serverSocket.write(ByteBuffer.allocate(1));
    } catch (IOException hungUp) {
      // The server was awake, and needed no bell.
    }
  }

  @Override
  public void close() throws IOException {
    thawed.complete(null);
    try (file;
        clientSocket;
        serverSocket) {
      arena.close();
    }
  }
}
