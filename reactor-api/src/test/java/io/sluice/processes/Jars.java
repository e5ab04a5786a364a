package io.sluice.processes;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;

/**
 * The children's class path, as in production: jars, which need no new descriptor for each class,
 * in a folder that any user can read.
 */
final class Jars {
  private static final Pattern NEEDED =
      Pattern.compile("classes|sluice-|reactor-core|reactive-streams-\\d|netty|agrona");
  private static final AtomicInteger NAMES = new AtomicInteger();
  private static final Path FOLDER = makeFolder();

  static final String CLASS_PATH =
      Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator, -1))
          .map(Path::of)
          .filter(entry -> Files.exists(entry) && NEEDED.matcher(entry.toFile().getName()).find())
          .map(Jars::stage)
          .collect(joining(File.pathSeparator));

  private Jars() {}

  private static Path makeFolder() {
    try {
      Path folder = Files.createTempDirectory("sluice-jars");
      folder.toFile().deleteOnExit();
      return readable(folder);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String stage(Path entry) {
    Path jar = FOLDER.resolve(NAMES.incrementAndGet() + ".jar");
    jar.toFile().deleteOnExit();
    try {
      if (Files.isDirectory(entry)) {
        ToolProvider.findFirst("jar")
            .orElseThrow()
            .run(System.out, System.err, "-c0Mf", jar.toString(), "-C", entry.toString(), "io");
      } else {
        Files.copy(entry, jar);
      }
      return readable(jar).toString();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Path readable(Path path) throws IOException {
    return Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rwxr-xr-x"));
  }
}
