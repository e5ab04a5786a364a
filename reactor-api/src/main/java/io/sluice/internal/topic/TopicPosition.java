package io.sluice.internal.topic;

import io.sluice.Topic;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where a subscription starts.
 *
 * @param epoch the random number of one life of a topic, or {@link #NO_EPOCH}
 * @param next the sequence number of the first message wanted, unless it is negative
 */
public record TopicPosition(long epoch, long next) implements Topic.Position {
  /** No topic has this epoch. */
  static final long NO_EPOCH = 0;

  public static final TopicPosition NEXT = new TopicPosition(NO_EPOCH, -1);
  public static final TopicPosition LATEST = new TopicPosition(NO_EPOCH, -2);

  /** Where a subscriber is that may have lost messages, and was never told their numbers. */
  public static final TopicPosition UNKNOWN = new TopicPosition(NO_EPOCH, 0);

  private static final Pattern TEXT = Pattern.compile("([0-9a-f]{16})-([0-9]{1,18})");

  public static TopicPosition parse(String text) {
    Matcher parts = TEXT.matcher(text);
    if (parts.matches()) {
      return new TopicPosition(
          HexFormat.fromHexDigitsToLong(parts.group(1)), Long.parseLong(parts.group(2)));
    }
    return switch (text) {
      case "next" -> NEXT;
      case "latest" -> LATEST;
      default ->
          throw new IllegalArgumentException(
              "\"%.40s\" is not a topic's position. Give \"next\", \"latest\", or the text of a delivery's position()."
                  .formatted(text));
    };
  }

  /** Whether it continues an earlier subscription, so that what lies between has been missed. */
  boolean resumes() {
    return next >= 0;
  }

  @Override
  public String toString() {
    if (resumes()) {
      return HexFormat.of().toHexDigits(epoch) + "-" + next;
    }
    return equals(NEXT) ? "next" : "latest";
  }
}
