package io.sluice.transport;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Makes text fit to pass on. Control characters are escaped, so that a peer's text cannot forge a
 * log line or drive a terminal.
 */
public final class Printable {
  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");
  // Causes may form a cycle.
  private static final int MAX_DEPTH = 8;

  private Printable() {}

  public static String text(String text) {
    return CONTROL
        .matcher(text)
        .replaceAll(
            found -> Matcher.quoteReplacement("\\u%04x".formatted(found.group().codePointAt(0))));
  }

  /** The text as UTF-8, cut short after the last whole character that fits. */
  public static byte[] utf8Within(String text, int maxBytes) {
    ByteBuffer bytes = ByteBuffer.allocate(maxBytes);
    StandardCharsets.UTF_8.newEncoder().encode(CharBuffer.wrap(text), bytes, true);
    return Arrays.copyOf(bytes.array(), bytes.position());
  }

  /** The failure itself if it is printable; otherwise a copy that is, with the same stacks. */
  public static Throwable failure(Throwable thrown) {
    try {
      return isPrintable(thrown, MAX_DEPTH) ? thrown : new Copy(thrown, MAX_DEPTH);
    } catch (Throwable unprintable) {
      Throwable standIn = new Exception(thrown.getClass().getName() + " could not be printed.");
      standIn.setStackTrace(thrown.getStackTrace());
      return standIn;
    }
  }

  /** Its {@code toString}, which is user code and so may throw in turn. */
  public static String describe(Throwable thrown) {
    try {
      return thrown.toString();
    } catch (Throwable unprintable) {
      return thrown.getClass().getName();
    }
  }

  private static boolean isPrintable(Throwable thrown, int depth) {
    boolean printable = depth > 0 && !CONTROL.matcher(thrown.toString()).find();
    for (Throwable suppressed : thrown.getSuppressed()) {
      printable = printable && isPrintable(suppressed, depth - 1);
    }
    return printable && (thrown.getCause() == null || isPrintable(thrown.getCause(), depth - 1));
  }

  @SuppressWarnings("OverrideThrowableToString") // It prints as the original would.
  private static final class Copy extends Exception {
    private static final long serialVersionUID = 1;

    Copy(Throwable original, int depth) {
      super(
          text(original.toString()),
          original.getCause() == null || depth == 0
              ? null
              : new Copy(original.getCause(), depth - 1));
      setStackTrace(original.getStackTrace());
      for (int i = 0; depth > 0 && i < original.getSuppressed().length; i++) {
        addSuppressed(new Copy(original.getSuppressed()[i], depth - 1));
      }
    }

    @Override
    public String toString() {
      return String.valueOf(getMessage());
    }
  }
}
