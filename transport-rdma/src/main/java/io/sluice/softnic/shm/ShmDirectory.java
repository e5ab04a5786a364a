package io.sluice.softnic.shm;

import io.sluice.verbs.Address;
import io.sluice.verbs.VerbsException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.FileChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Where peers meet: a socket for each name that is listened on, and ring files not yet mapped. */
public final class ShmDirectory {
  static final String VARIABLE = "SLUICE_SHM_DIR";
  private static final String PROPERTY = "sluice.shm.dir";
  private static final Set<PosixFilePermission> OWNER_ONLY =
      PosixFilePermissions.fromString("rwx------");
  private static final Duration ORPHAN_AGE = Duration.ofMinutes(1);
  private static final int MAX_SOCKET_PATH_BYTES = 106;

  private final Path path;

  /** Who alone may own it, if it has the default name. */
  private @Nullable UserPrincipal owner;

  private ShmDirectory(Path path) {
    this.path = path.toAbsolutePath();
  }

  /** The directory that the property or the variable names, or else this user's own in memory. */
  public static ShmDirectory configured() {
    String chosen = System.getProperty(PROPERTY, System.getenv(VARIABLE));
    if (chosen != null && !chosen.isBlank()) {
      return at(Path.of(chosen.strip()));
    }
    Path memory = Path.of("/dev/shm");
    Path parent =
        Files.isDirectory(memory) ? memory : Path.of(System.getProperty("java.io.tmpdir"));
    ShmDirectory directory = at(parent.resolve("sluice-" + System.getProperty("user.name")));
    directory.owner = directory.thisUser();
    directory.checkPrivate();
    return directory;
  }

  /** A chosen directory, which is made if it is missing. */
  public static ShmDirectory at(Path path) {
    ShmDirectory directory = new ShmDirectory(path);
    directory.create();
    return directory;
  }

  private void create() {
    try {
      Files.createDirectories(path, PosixFilePermissions.asFileAttribute(OWNER_ONLY));
    } catch (IOException e) {
      throw failure("make the directory", e);
    }
  }

  // A container's user may have no name, but the files that it makes have an owner.
  private UserPrincipal thisUser() {
    Path probe = ringFile(ThreadLocalRandom.current().nextLong());
    try {
      return Files.getOwner(Files.createFile(probe));
    } catch (IOException e) {
      throw failure("use the directory", e);
    } finally {
      delete(probe);
    }
  }

  /**
   * Anybody can make a directory under the default's name, at first or after a cleaner has removed
   * ours, and could then stand between the peers.
   */
  void checkPrivate() {
    if (owner == null) {
      return;
    }
    try {
      PosixFileAttributes found =
          Files.readAttributes(path, PosixFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
      if (!found.isDirectory()
          || !found.permissions().equals(OWNER_ONLY)
          || !found.owner().equals(owner)) {
        throw new VerbsException(
            VerbsException.Reason.NOT_PERMITTED,
            path + " is not this user's private directory. Remove it, or " + ShmError.MOVE);
      }
    } catch (NoSuchFileException removed) {
      // Then nobody listens there, which connecting will find.
    } catch (IOException e) {
      throw failure("use the directory", e);
    }
  }

  /** Starts with a dot, as no name can. */
  Path ringFile(long id) {
    return path.resolve(".ring-" + HexFormat.of().toHexDigits(id));
  }

  Path socket(Address address) {
    Path socket = path.resolve(address.name() + ".sock");
    if (socket.toString().getBytes(StandardCharsets.UTF_8).length > MAX_SOCKET_PATH_BYTES) {
      throw new VerbsException(
          VerbsException.Reason.INVALID,
          "The path "
              + socket
              + " is too long for a socket. Use a shorter name, or "
              + ShmError.MOVE);
    }
    return socket;
  }

  /** Listens, taking over the socket of a listener that was killed. */
  ServerSocketChannel bind(Address address, int backlog) throws IOException {
    Path socket = socket(address);
    create();
    checkPrivate();
    removeOrphans();
    if (isStale(socket)) {
      removeStale(socket);
    }
    ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
    try {
      server.bind(UnixDomainSocketAddress.of(socket), backlog).configureBlocking(false);
      return server;
    } catch (IOException e) {
      server.close();
      if (Files.exists(socket, LinkOption.NOFOLLOW_LINKS)) {
        throw new VerbsException(
            VerbsException.Reason.ADDRESS_IN_USE,
            address
                + " is in use: another listener has "
                + socket
                + ". Stop it, or choose another name.",
            e);
      }
      throw e;
    }
  }

  // Under a lock, so that of two who restart at once neither removes the other's new socket.
  private void removeStale(Path socket) throws IOException {
    synchronized (ShmDirectory.class) {
      try (FileChannel guard =
          FileChannel.open(
              path.resolve(".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(1);
        boolean locked = guard.tryLock() != null;
        while (!locked && System.nanoTime() - deadline < 0) {
          LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
          locked = guard.tryLock() != null;
        }
        if (locked && isStale(socket)) {
          Files.deleteIfExists(socket);
        }
      }
    }
  }

  private static boolean isStale(Path socket) throws IOException {
    try (SocketChannel probe = SocketChannel.open(StandardProtocolFamily.UNIX)) {
      probe.configureBlocking(false);
      try {
        probe.connect(UnixDomainSocketAddress.of(socket));
        return false;
      } catch (IOException e) {
        return e instanceof ConnectException && !Files.isRegularFile(socket);
      }
    }
  }

  /** Removes the ring files of connections whose ends were both killed while connecting. */
  private void removeOrphans() throws IOException {
    long cutOff = Instant.now().minus(ORPHAN_AGE).toEpochMilli();
    try (DirectoryStream<Path> files = Files.newDirectoryStream(path, ".ring-*")) {
      for (Path file : files) {
        if (file.toFile().lastModified() < cutOff) {
          delete(file);
        }
      }
    }
  }

  /** Removes a file if it is there and ours to remove. */
  static void delete(Path file) {
    var _ = file.toFile().delete();
  }

  VerbsException failure(String action, IOException cause) {
    ShmError error = ShmError.of(cause);
    String why = error == ShmError.OTHER ? cause.toString() : error.why;
    return new VerbsException(
        error.reason,
        "Could not %s in %s: %s. %s".formatted(action, path, why, error.remedy),
        cause);
  }

  @Override
  public String toString() {
    return path.toString();
  }
}
