package io.sluice.perf.files;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;

/** One way to get bytes into a file. Closing it drops what it can of anything uncommitted. */
interface Output extends Closeable {
  FileChannel channel();

  /** Makes all that was written last, or fails. */
  void commit() throws IOException;
}
