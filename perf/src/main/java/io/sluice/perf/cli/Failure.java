package io.sluice.perf.cli;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import reactor.core.Exceptions;

/** Ends a command with status 1. The message says what failed, why and what to do. */
public final class Failure extends RuntimeException {
  private static final long serialVersionUID = 1;

  public Failure(String message) {
    super(message);
  }

  public Failure(String message, Throwable cause) {
    super(message, cause);
  }

  /** Flushes standard output, whose errors are otherwise silent. */
  public static void requireOutputWritten() {
    if (System.out.checkError()) {
      throw new Failure("The result was lost: standard output is closed or its disk is full.");
    }
  }

  /** Any exception as one plain line. */
  public static String describe(Throwable thrown) {
    return switch (Exceptions.unwrap(thrown)) {
      case UncheckedIOException e -> describe(requireNonNull(e.getCause()));
      case FileSystemException e -> e.getFile() + ": " + reason(e) + ".";
      case Throwable e -> Objects.requireNonNullElse(e.getMessage(), e.toString());
    };
  }

  /** Why a file operation failed; the JDK leaves that out of the commonest messages. */
  public static String reason(IOException failure) {
    return switch (failure) {
      case NoSuchFileException _ -> "No such file or folder";
      case AccessDeniedException _ -> "Permission denied";
      case FileAlreadyExistsException _ -> "A file of that name is in the way";
      case FileSystemException e when e.getReason() != null -> e.getReason();
      default -> Objects.requireNonNullElse(failure.getMessage(), failure.toString());
    };
  }
}
