package io.sluice.perf.files;

import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import io.sluice.perf.cli.Failure;
import io.sluice.perf.cli.Tty;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Optional;

/** Where a command's bytes go. A regular file gets them only once they are all on disk. */
public final class FileDestination implements AutoCloseable {
  private final String name;
  private final Path path;
  private final Output output;

  private FileDestination(String name, Path path, Output output) {
    this.name = name;
    this.path = path;
    this.output = output;
  }

  /** Opens {@code file}, or standard output for {@link FileNames#STANDARD}. */
  public static FileDestination open(Path file) {
    boolean standard = file.equals(FileNames.STANDARD);
    String name = standard ? "standard output" : file.toString();
    Path path = standard ? Descriptor.OUTPUT.path() : file;
    try {
      return new FileDestination(name, path, outputTo(path));
    } catch (IOException e) {
      throw failure(name, e);
    }
  }

  private static Output outputTo(Path file) throws IOException {
    Optional<Descriptor> descriptor = Descriptor.namedBy(file);
    if (descriptor.isPresent()) {
      return new InPlace(descriptor.get().forWriting(), false);
    }
    Path entry = Links.follow(file);
    BasicFileAttributes old;
    try {
      old = Files.readAttributes(entry, BasicFileAttributes.class);
    } catch (NoSuchFileException e) {
      if (Files.isSymbolicLink(file)) {
        throw new FileSystemException(
            file.toString(), null, "It is a symbolic link to a file that does not exist");
      }
      return new Staged(entry);
    }
    if (old.isRegularFile() && isStandardOutput(entry)) {
      return new InPlace(Descriptor.OUTPUT.forWriting(), false);
    }
    // A rename would replace a device or a pipe itself. A folder fails to open.
    return old.isRegularFile() && !Links.isInProc(entry)
        ? new Staged(entry)
        : new InPlace(FileChannel.open(entry, WRITE, TRUNCATE_EXISTING), true);
  }

  private static boolean isStandardOutput(Path file) throws IOException {
    return Files.exists(file) && Files.isSameFile(file, Descriptor.OUTPUT.path());
  }

  /** Whether anything printed would end up among the bytes. */
  public boolean isStandardOutput() throws IOException {
    return isStandardOutput(path);
  }

  public boolean isTerminal() {
    return Tty.isTerminal(path);
  }

  public void write(byte[] bytes) {
    try {
      for (ByteBuffer rest = ByteBuffer.wrap(bytes); rest.hasRemaining(); ) {
        output.channel().write(rest);
      }
    } catch (IOException e) {
      throw failure(name, e);
    }
  }

  /** Makes all that was written last, or fails. */
  public void commit() {
    try {
      output.commit();
    } catch (IOException e) {
      throw failure(name, e);
    }
  }

  /** Leaves a regular file as it was, unless it was committed. */
  @Override
  public void close() throws IOException {
    output.close();
  }

  private static Failure failure(String name, IOException cause) {
    return new Failure(
        "Cannot write "
            + name
            + ": "
            + Failure.reason(cause)
            + ". Mend that, or write somewhere else.",
        cause);
  }
}
