package io.sluice.perf.files;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Follows symbolic links to the folder entry that they name. */
final class Links {
  // The limit of Linux itself.
  private static final int MAX_LINKS = 40;

  private Links() {}

  /**
   * The absolute path that {@code file} leads to, which need not exist. It stops in {@code /proc},
   * where a link stands for an open file that may have another name by now, or none.
   */
  static Path follow(Path file) throws IOException {
    Path entry = file.toAbsolutePath();
    for (int links = 0; links <= MAX_LINKS; links++) {
      Path folder = entry.getParent();
      if (folder == null) {
        return entry;
      }
      Path realFolder = folder.toRealPath();
      if (!Files.isDirectory(realFolder)) {
        throw new FileSystemException(file.toString(), null, "Not a directory");
      }
      entry = realFolder.resolve(entry.getFileName());
      if (isInProc(entry) || !Files.isSymbolicLink(entry)) {
        return entry;
      }
      entry = entry.resolveSibling(Files.readSymbolicLink(entry));
    }
    throw new FileSystemException(file.toString(), null, "Too many levels of symbolic links");
  }

  static boolean isInProc(Path entry) {
    return entry.startsWith("/proc");
  }
}
