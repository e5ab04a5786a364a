package io.sluice.perf.compare;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.agrona.IoUtil;

/**
 * A private folder in memory. If the JVM is interrupted, it goes with the processes that use it.
 */
final class ScratchFolder implements AutoCloseable {
  private final Path root = Files.createTempDirectory(Path.of("/dev/shm"), "sluice-compare-");
  private final Thread onExit = new Thread(this::abandon);

  ScratchFolder() throws IOException {
    Runtime.getRuntime().addShutdownHook(onExit);
  }

  Path folderFor(ContenderId entry) throws IOException {
    return Files.createDirectory(root.resolve(entry.toString()));
  }

  @Override
  public void close() {
    IoUtil.delete(root.toFile(), true);
    try {
      Runtime.getRuntime().removeShutdownHook(onExit);
    } catch (IllegalStateException _) {
      // The hook is running.
    }
  }

  private void abandon() {
    List<ProcessHandle> children = ProcessHandle.current().children().toList();
    children.forEach(ProcessHandle::destroyForcibly);
    children.forEach(child -> child.onExit().join());
    IoUtil.delete(root.toFile(), true);
  }
}
