package io.sluice.perf.files;

import java.io.IOException;
import java.nio.channels.FileChannel;

/**
 * Writes straight to a descriptor, a pipe or a device.
 *
 * @param owned false for an inherited descriptor, which messages may still need
 */
record InPlace(FileChannel channel, boolean owned) implements Output {
  @Override
  public void commit() throws IOException {
    // What has no size, such as a pipe or a terminal, stores nothing and refuses to be synced.
    if (channel.size() > 0) {
      channel.force(true);
    }
  }

  @Override
  public void close() throws IOException {
    if (owned) {
      channel.close();
    }
  }
}
