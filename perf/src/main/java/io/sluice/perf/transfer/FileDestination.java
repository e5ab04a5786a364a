package io.sluice.perf.transfer;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import io.sluice.perf.cli.Failure;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Where received bytes go. A regular file gets its name only once it is whole and on disk. */
final class FileDestination implements AutoCloseable {
  private record Rename(Path partial, Path whole) {}

  private final String name;
  private final FileChannel channel;
  private final @Nullable Rename rename;

  private FileDestination(String name, FileChannel channel, @Nullable Rename rename) {
    this.name = name;
    this.channel = channel;
    this.rename = rename;
  }

  static FileDestination standardOutput() {
    return new FileDestination(
        "standard output", new FileOutputStream(FileDescriptor.out).getChannel(), null);
  }

  static FileDestination file(Path file) {
    try {
      boolean exists = Files.exists(file);
      if (exists && !Files.isRegularFile(file)) {
        // A rename would replace the device or the pipe itself. A folder fails here.
        return new FileDestination(file.toString(), FileChannel.open(file, WRITE), null);
      }
      Path whole = exists ? file.toRealPath() : file.toAbsolutePath();
      Path partial = whole.resolveSibling(".sluice-" + UUID.randomUUID() + ".part");
      FileChannel channel = FileChannel.open(partial, CREATE_NEW, WRITE);
      partial.toFile().deleteOnExit();
      if (exists) {
        Files.setPosixFilePermissions(partial, Files.getPosixFilePermissions(whole));
      }
      return new FileDestination(file.toString(), channel, new Rename(partial, whole));
    } catch (IOException e) {
      throw failure(file.toString(), e);
    }
  }

  void write(byte[] bytes) {
    try {
      for (ByteBuffer rest = ByteBuffer.wrap(bytes); rest.hasRemaining(); ) {
        channel.write(rest);
      }
    } catch (IOException e) {
      throw failure(name, e);
    }
  }

  /** Makes all that was written last, or fails. */
  void commit() {
    try {
      if (rename != null) {
        channel.force(true);
        channel.close();
        Files.move(rename.partial(), rename.whole(), StandardCopyOption.ATOMIC_MOVE);
        try (FileChannel folder =
            FileChannel.open(requireNonNull(rename.whole().getParent()), READ)) {
          folder.force(true);
        }
      }
      channel.close();
    } catch (IOException e) {
      throw failure(name, e);
    }
  }

  /** Removes a file that was not committed. */
  @Override
  public void close() throws IOException {
    channel.close();
    if (rename != null) {
      Files.deleteIfExists(rename.partial());
    }
  }

  private static Failure failure(String name, IOException cause) {
    return new Failure(
        "Cannot write "
            + name
            + ": "
            + Failure.reason(cause)
            + ". Mend that, or receive somewhere else.",
        cause);
  }
}
