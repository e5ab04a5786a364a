package io.sluice.perf.files;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.file.Files;
import java.nio.file.Path;

/** What a file has besides its bytes and its mode, and would lose if another took its name. */
final class Inode {
  private static final String IDENTITY = "unix:dev,nlink,uid,gid";

  /** Setuid, setgid and sticky. Whether a write clears them is for the kernel to say. */
  private static final int SPECIAL_BITS = 07000;

  // The JDK lists only the attributes of the user namespace, and access lists are not among them.
  @SuppressWarnings("restricted")
  private static final MethodHandle LISTXATTR =
      Linker.nativeLinker()
          .downcallHandle(
              Linker.nativeLinker().defaultLookup().findOrThrow("listxattr"),
              FunctionDescriptor.of(JAVA_LONG, ADDRESS, ADDRESS, JAVA_LONG));

  private Inode() {}

  /**
   * Whether {@code fresh} has the device, owner, link count and kinds of attribute of {@code old}.
   */
  static boolean canStandIn(Path fresh, Path old) throws IOException {
    return Files.readAttributes(fresh, IDENTITY).equals(Files.readAttributes(old, IDENTITY))
        && ((int) Files.getAttribute(old, "unix:mode") & SPECIAL_BITS) == 0
        && lengthOfAttributeNames(fresh) == lengthOfAttributeNames(old);
  }

  /** It is -1 on a file system that has no extended attributes. */
  private static long lengthOfAttributeNames(Path file) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      return (long)
          LISTXATTR.invokeExact(arena.allocateFrom(file.toString()), MemorySegment.NULL, 0L);
    } catch (Throwable e) {
      throw new IOException("Its extended attributes could not be listed", e);
    }
  }
}
