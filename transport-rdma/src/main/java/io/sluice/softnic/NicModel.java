package io.sluice.softnic;

import io.sluice.verbs.Access;
import io.sluice.verbs.Capabilities;
import io.sluice.verbs.Feature;
import io.sluice.verbs.LinkLayer;
import io.sluice.verbs.VerbsException;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/** What a software NIC reports, grants and refuses. */
public final class NicModel {
  static final int MAX_READS = 128;
  private static final int MAX_INLINE_BYTES = 512;

  /** An error with which a provider refuses a post, and the reason that hardware reports for it. */
  public enum Errno {
    EINVAL(VerbsException.Reason.INVALID),
    EIO(VerbsException.Reason.FAILED);

    final VerbsException.Reason reason;
    final String message =
        "A request was not posted (" + name() + "): its queue pair has failed. Make a new one.";

    Errno(VerbsException.Reason reason) {
      this.reason = reason;
    }
  }

  private final Capabilities capabilities;
  final IntUnaryOperator inlineGrant;
  final int minQueueDepth;
  final boolean hasSolicitedEvents;
  final Set<Access> refusedAccess;

  /** Null if a failed queue pair takes posts and flushes them. */
  final @Nullable Errno postAfterFailure;

  private NicModel(Builder from) {
    capabilities =
        new Capabilities(
            from.linkLayer,
            from.features,
            from.maxQueueDepth,
            from.maxCompletions,
            from.maxBuffers,
            from.maxReadBuffers,
            from.maxReads,
            from.maxMessageBytes,
            Long.MAX_VALUE);
    inlineGrant = from.inlineGrant;
    minQueueDepth = from.minQueueDepth;
    hasSolicitedEvents = from.hasSolicitedEvents;
    refusedAccess = from.refusedAccess;
    postAfterFailure = from.postAfterFailure;
  }

  /** Starts from a RoCE device with all that the software NIC can do. */
  public static Builder roce() {
    return new Builder(LinkLayer.ROCE)
        .with(Feature.values())
        .without(Feature.DMA_BUF, Feature.EXTENDED_POST, Feature.EXTENDED_POLL);
  }

  /** Starts from an iWARP device with none of the protocol's extensions. */
  public static Builder iwarp() {
    return new Builder(LinkLayer.IWARP)
        .with(Feature.RELIABLE_CONNECTION, Feature.SHARED_RECEIVE_QUEUE)
        .buffers(16, 1);
  }

  public Capabilities capabilities() {
    return capabilities;
  }

  /** Each method replaces one of the software NIC's own answers. */
  public static final class Builder {
    private final LinkLayer linkLayer;
    private final Set<Feature> features = EnumSet.noneOf(Feature.class);
    private int minQueueDepth;
    private int maxQueueDepth = 16_384;
    private int maxCompletions = 1 << 22;
    private int maxBuffers = 16;
    private int maxReadBuffers = 16;
    private int maxReads = MAX_READS;
    private int maxMessageBytes = 1 << 30;
    private IntUnaryOperator inlineGrant = asked -> Math.min(asked, MAX_INLINE_BYTES);
    private boolean hasSolicitedEvents = true;
    private Set<Access> refusedAccess = Set.of();
    private @Nullable Errno postAfterFailure;

    private Builder(LinkLayer linkLayer) {
      this.linkLayer = linkLayer;
    }

    public Builder with(Feature... added) {
      Collections.addAll(features, added);
      return this;
    }

    public Builder without(Feature... removed) {
      features.removeAll(Set.of(removed));
      return this;
    }

    /** A window has the only kind of key that can be invalidated, so invalidation goes too. */
    public Builder withoutWindows() {
      return without(
          Feature.WINDOW_TYPE_1,
          Feature.WINDOW_TYPE_2,
          Feature.LOCAL_INVALIDATE,
          Feature.SEND_INVALIDATE);
    }

    public Builder queueDepth(int least, int most) {
      minQueueDepth = least;
      maxQueueDepth = most;
      return this;
    }

    public Builder completions(int most) {
      maxCompletions = most;
      return this;
    }

    public Builder buffers(int inRequest, int inRead) {
      maxBuffers = inRequest;
      maxReadBuffers = inRead;
      return this;
    }

    public Builder readsInFlight(int most) {
      maxReads = most;
      return this;
    }

    public Builder messageBytes(int most) {
      maxMessageBytes = most;
      return this;
    }

    public Builder inlineBytes(int most) {
      return inlineBytes(asked -> Math.min(asked, most));
    }

    /** Turns the size that a queue pair asks for, cut to the NIC's own limit, into what it gets. */
    public Builder inlineBytes(IntUnaryOperator grant) {
      inlineGrant = asked -> grant.applyAsInt(Math.min(asked, MAX_INLINE_BYTES));
      return this;
    }

    /** Makes a solicited arm an ordinary one, as it is on a card that refuses it. */
    public Builder withoutSolicitedEvents() {
      hasSolicitedEvents = false;
      return this;
    }

    public Builder refusingAccess(Access... refused) {
      refusedAccess = Set.of(refused);
      return this;
    }

    public Builder refusingPostsAfterFailure(Errno errno) {
      postAfterFailure = errno;
      return this;
    }

    public NicModel build() {
      return new NicModel(this);
    }
  }
}
