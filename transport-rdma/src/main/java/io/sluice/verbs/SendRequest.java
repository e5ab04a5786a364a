package io.sluice.verbs;

import static java.util.Objects.requireNonNull;

import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One request for the send queue, made by a {@link SendBatch}. Unless signalled, it completes only
 * if it fails.
 */
public final class SendRequest extends WorkRequest {
  private static final int SIGNALLED = 1;
  private static final int INLINE = 2;
  private static final int SOLICITED = 4;
  private static final int FENCED = 8;
  private static final int ADDRESSED = 16;

  private Operation operation = Operation.SEND;
  private int flags;
  private long remoteAddress;
  private int remoteKey;
  private int immediate;
  private long operand;
  private long swap;
  private @Nullable Binding binding;
  private @Nullable AddressHandle destination;
  private int destinationNumber;
  private int queueKey;

  /**
   * What a window is bound to.
   *
   * @param window the window
   * @param region a region registered with {@link Access#WINDOW_BIND}
   * @param offset where the window starts in the region
   * @param length the window's size; 0 revokes a type 1 window
   * @param access the peer's rights
   */
  public record Binding(
      MemoryWindow window, MemoryRegion region, long offset, long length, Set<Access> access) {
    /** Checks the range. */
    public Binding {
      Objects.checkFromIndexSize(offset, length, region.length());
      access = Set.copyOf(access);
    }
  }

  SendRequest(int maxBuffers) {
    super(maxBuffers);
  }

  void reset(long id, Operation newOperation, long address, int key) {
    reset(id);
    // Skipping the store skips the collector's write barrier; the operation rarely changes.
    if (operation != newOperation) {
      operation = newOperation;
    }
    flags = 0;
    remoteAddress = address;
    remoteKey = key;
  }

  SendRequest operands(long first, long second) {
    operand = first;
    swap = second;
    return this;
  }

  private SendRequest flag(int flag) {
    flags |= flag;
    return this;
  }

  /** Adds a buffer to gather from, or to scatter a result into. */
  public SendRequest buffer(MemoryRegion region, long offset, int length) {
    add(region, offset, length);
    return this;
  }

  /** Asks for a completion, which also frees the places of earlier unsignalled requests. */
  public SendRequest signalled() {
    return flag(SIGNALLED);
  }

  /** Copies the data of a SEND or WRITE during the post, so that its buffers are free at once. */
  public SendRequest inline() {
    return flag(INLINE);
  }

  /** Wakes a peer that armed its queue for solicited completions only. */
  public SendRequest solicited() {
    return flag(SOLICITED);
  }

  /** Starts only after earlier READs and atomics have completed. */
  public SendRequest fenced() {
    return flag(FENCED);
  }

  /** Gives a SEND or WRITE a value for the peer's completion. A WRITE then uses up a receive. */
  public SendRequest immediate(int value) {
    operation =
        switch (operation()) {
          case SEND, SEND_WITH_IMMEDIATE -> Operation.SEND_WITH_IMMEDIATE;
          case WRITE, WRITE_WITH_IMMEDIATE -> Operation.WRITE_WITH_IMMEDIATE;
          default -> throw new IllegalStateException(operation() + " cannot carry an immediate.");
        };
    immediate = value;
    return this;
  }

  /** The immediate, in host order. */
  public int immediate() {
    return immediate;
  }

  /** Addresses a datagram. */
  public SendRequest to(AddressHandle handle, int queuePairNumber, int key) {
    destination = handle;
    destinationNumber = queuePairNumber;
    queueKey = key;
    return flag(ADDRESSED);
  }

  /** What the request does. */
  public Operation operation() {
    return operation;
  }

  /** Whether {@link #signalled} was called. */
  public boolean isSignalled() {
    return (flags & SIGNALLED) != 0;
  }

  /** Whether {@link #inline} was called. */
  public boolean isInline() {
    return (flags & INLINE) != 0;
  }

  /** Whether {@link #solicited} was called. */
  public boolean isSolicited() {
    return (flags & SOLICITED) != 0;
  }

  /** Whether {@link #fenced} was called. */
  public boolean isFenced() {
    return (flags & FENCED) != 0;
  }

  /** The address in the peer's memory. */
  public long remoteAddress() {
    return remoteAddress;
  }

  /** The key of the peer's memory, or the key to invalidate. */
  public int remoteKey() {
    return remoteKey;
  }

  /** An atomic's expected value or addend. */
  public long operand() {
    return operand;
  }

  /** A compare-and-swap's new value. */
  public long swap() {
    return swap;
  }

  SendRequest binding(Binding newBinding) {
    binding = newBinding;
    return this;
  }

  /** What a {@link Operation#BIND_WINDOW} binds. */
  public Binding binding() {
    return requireNonNull(binding);
  }

  /** A datagram's destination, or null if {@link #to} was not called. */
  public @Nullable AddressHandle destination() {
    return (flags & ADDRESSED) == 0 ? null : destination;
  }

  /** A datagram's destination queue pair. */
  public int destinationNumber() {
    return destinationNumber;
  }

  /** A datagram's Q_Key. */
  public int queueKey() {
    return queueKey;
  }
}
