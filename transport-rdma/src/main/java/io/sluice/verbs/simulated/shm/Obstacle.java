package io.sluice.verbs.simulated.shm;

import io.sluice.verbs.VerbsException.Reason;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;

/** Why the host refused a file, a socket or a mapping, and what to do about it. */
enum Obstacle {
  OTHER(1, Reason.FAILED, "an I/O error", "Check the directory, or " + Obstacle.MOVE),
  DENIED(
      2,
      Reason.NOT_PERMITTED,
      "permission denied",
      "Run both ends as one user, or " + Obstacle.MOVE,
      "Permission denied"),
  READ_ONLY(
      3,
      Reason.NOT_PERMITTED,
      "the file system is read-only",
      "Mount it writable, or " + Obstacle.MOVE,
      "Read-only file system"),
  NO_DESCRIPTORS(
      4,
      Reason.LIMIT_REACHED,
      "too many open files",
      "Close connections, or raise ulimit -n.",
      "Too many open files"),
  NO_SPACE(
      5,
      Reason.LIMIT_REACHED,
      "no space is left",
      "Each connection takes %d KiB there: make room (docker run --shm-size), or %s"
          .formatted(RingFile.BYTES / 1024, Obstacle.MOVE),
      "No space left",
      "quota"),
  NO_ADDRESS_SPACE(
      6,
      Reason.LIMIT_REACHED,
      "no more memory can be mapped",
      "Close connections, or raise ulimit -v or vm.max_map_count.",
      "Map failed"),
  MISSING(
      7,
      Reason.FAILED,
      "a file is missing",
      "Share the whole directory between both ends and keep cleaners out of it, or "
          + Obstacle.MOVE);

  static final String MOVE = "set " + ShmDirectory.VARIABLE + " to another directory at both ends.";

  /** What a listener sends before it hangs up. Never 0, which is the bell. */
  final byte code;

  final Reason reason;
  final String why;
  final String remedy;

  @SuppressWarnings("ImmutableEnumChecker") // Never changed.
  private final String[] signs;

  Obstacle(int code, Reason reason, String why, String remedy, String... signs) {
    this.code = (byte) code;
    this.reason = reason;
    this.why = why;
    this.remedy = remedy;
    this.signs = signs;
  }

  /** Java has no types for most of these, so the system's own words tell them apart. */
  static Obstacle of(IOException failure) {
    String words = String.valueOf(failure.getMessage());
    return switch (failure) {
      case AccessDeniedException _ -> DENIED;
      case NoSuchFileException _ -> MISSING;
      default ->
          Arrays.stream(values())
              .filter(obstacle -> Arrays.stream(obstacle.signs).anyMatch(words::contains))
              .findFirst()
              .orElse(OTHER);
    };
  }

  static Obstacle ofCode(byte code) {
    return Arrays.stream(values()).filter(known -> known.code == code).findFirst().orElse(OTHER);
  }
}
