package io.sluice.verbs.ibverbs;

import io.sluice.verbs.ibverbs.VerbsAbi.Context;
import io.sluice.verbs.ibverbs.VerbsAbi.NicInfo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * Lets go of a device that is being removed. With rxe, siw and cxgb4 the kernel waits for every
 * process to close it, yet tells only those that have an endpoint on it. So a thread looks for each
 * device's folder in sysfs.
 */
final class RemovalWatch {
  private static final Duration INTERVAL = Duration.ofMillis(500);

  /** The folder's key tells the device from a later one that has been given its name. */
  private record Watched(Nic nic, Path folder, Object key) {}

  private final List<Watched> watched = new CopyOnWriteArrayList<>();
  private final Consumer<Nic> release;
  private boolean running;

  /** {@code release} is given each removed device, once no fabric has it open. */
  RemovalWatch(Consumer<Nic> release) {
    this.release = release;
  }

  synchronized void add(Nic nic) {
    Path folder = Path.of(Struct.string(NicInfo.DEV_PATH.of(Context.DEVICE.get(nic.context))));
    if (!folder.isAbsolute()) {
      return;
    }
    try {
      watched.add(new Watched(nic, folder, keyOf(folder)));
    } catch (IOException noSysfs) {
      return;
    }
    if (!running) {
      Thread.ofPlatform().daemon().name("sluice-devices").start(this::run);
      running = true;
    }
  }

  private static Object keyOf(Path folder) throws IOException {
    return Files.readAttributes(folder, BasicFileAttributes.class).fileKey();
  }

  private void run() {
    do {
      LockSupport.parkNanos(INTERVAL.toNanos());
      for (Watched device : List.copyOf(watched)) {
        if ((device.nic.isRemoved() || isGone(device)) && device.nic.onRemoved()) {
          watched.remove(device);
          sever(device.nic);
          release.accept(device.nic);
        }
      }
    } while (goesOn());
  }

  private synchronized boolean goesOn() {
    running = !watched.isEmpty();
    return running;
  }

  private static boolean isGone(Watched device) {
    try {
      return !keyOf(device.folder).equals(device.key);
    } catch (IOException e) {
      return e instanceof NoSuchFileException;
    }
  }

  /**
   * librdmacm owns the context, and never closes a host's last one. Putting an eventfd in place of
   * its descriptors frees the device, and leaves them valid for whenever it does close them.
   */
  private static void sever(Nic nic) {
    if (nic.padding != 0) {
      nic.libraries.call(NativeFunction.IBV_DESTROY_CQ, nic.padding);
    }
    long inert =
        nic.libraries.call(
            NativeFunction.EVENTFD, 0, SystemAbi.Files.EFD_NONBLOCK | SystemAbi.Files.EFD_CLOEXEC);
    for (Struct.U32 descriptor : List.of(Context.CMD_FD, Context.ASYNC_FD)) {
      nic.libraries.call(
          NativeFunction.DUP3, inert, descriptor.get(nic.context), SystemAbi.Files.O_CLOEXEC);
    }
    nic.libraries.call(NativeFunction.CLOSE, inert);
  }
}
