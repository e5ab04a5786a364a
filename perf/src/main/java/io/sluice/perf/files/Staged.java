package io.sluice.perf.files;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessMode;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Gathers the bytes of a regular file in a partial file, so that it only ever gets them all. */
final class Staged implements Output {
  private static final long PID = ProcessHandle.current().pid();

  private final Path whole;
  private final Path partial;
  private final FileChannel channel;

  /** Stages for {@code whole}, which is absolute and no link. */
  Staged(Path whole) throws IOException {
    this.whole = whole;
    boolean exists = Files.exists(whole);
    if (exists) {
      // A rename would not ask the file itself.
      whole.getFileSystem().provider().checkAccess(whole, AccessMode.WRITE);
    }
    Path folder =
        exists && !Files.isWritable(folderOf(whole))
            ? Path.of(System.getProperty("java.io.tmpdir"))
            : folderOf(whole);
    String prefix = ".sluice-%08x-".formatted(whole.toString().hashCode());
    removeAbandoned(folder, prefix);
    partial = folder.resolve(prefix + PID + "-" + UUID.randomUUID() + ".part");
    // The old file may be private. A new one gets whatever the umask leaves.
    channel =
        FileChannel.open(
            partial,
            Set.of(CREATE_NEW, WRITE),
            PosixFilePermissions.asFileAttribute(
                PosixFilePermissions.fromString(exists ? "rw-------" : "rw-rw-rw-")));
    Runtime.getRuntime().addShutdownHook(new Thread(this::removeOnExit));
  }

  /** Removes the partial files for the same name that killed processes left. */
  private static void removeAbandoned(Path folder, String prefix) throws IOException {
    if (!Files.isReadable(folder)) {
      return;
    }
    Pattern name = Pattern.compile(Pattern.quote(prefix) + "(\\d{1,9})-.*\\.part");
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder)) {
      for (Path entry : entries) {
        Matcher partial = name.matcher(entry.getFileName().toString());
        if (partial.matches() && !isAnotherLiveProcess(Long.parseLong(partial.group(1)))) {
          // Another user's may not be ours to remove, which is no reason to fail.
          var _ = entry.toFile().delete();
        }
      }
    }
  }

  /** In a container, each run tends to get the id that the last one had. */
  private static boolean isAnotherLiveProcess(long pid) {
    return pid != PID && ProcessHandle.of(pid).isPresent();
  }

  /**
   * Waits for a commit that is under way, so that a signal cannot leave a file half overwritten.
   */
  private synchronized void removeOnExit() {
    var _ = partial.toFile().delete();
  }

  @Override
  public FileChannel channel() {
    return channel;
  }

  @Override
  public synchronized void commit() throws IOException {
    if (!Files.isRegularFile(whole)) {
      rename();
    } else if (folderOf(partial).equals(folderOf(whole)) && Inode.canStandIn(partial, whole)) {
      Files.setPosixFilePermissions(partial, Files.getPosixFilePermissions(whole));
      rename();
    } else {
      overwrite();
    }
  }

  private void rename() throws IOException {
    channel.force(true);
    channel.close();
    Files.move(partial, whole, StandardCopyOption.ATOMIC_MOVE);
    // A folder that may be written but not read cannot be opened to sync it.
    if (Files.isReadable(folderOf(whole))) {
      try (FileChannel folder = FileChannel.open(folderOf(whole), READ)) {
        folder.force(true);
      }
    }
  }

  /** Keeps the old inode, as cp does, and so its other names, its owner and its access list. */
  private void overwrite() throws IOException {
    try (FileChannel old = FileChannel.open(whole, WRITE)) {
      old.truncate(Files.copy(partial, Channels.newOutputStream(old)));
      old.force(true);
    }
  }

  private static Path folderOf(Path file) {
    return requireNonNull(file.getParent());
  }

  @Override
  public void close() throws IOException {
    channel.close();
    Files.deleteIfExists(partial);
  }
}
