package io.sluice.softnic;

import io.sluice.verbs.Completion;
import io.sluice.verbs.CompletionKind;
import io.sluice.verbs.CompletionStatus;

/** The view of one entry of a completion queue, and the layout of its bits. */
@SuppressWarnings("EnumOrdinal")
final class SoftCompletion implements Completion {
  /** A flag that shares the low byte with the {@link Packet} flags. */
  static final int ROUTING_HEADER = 128;

  static final int RECEIVE = bits(CompletionKind.RECEIVE);
  static final int RECEIVE_WRITE = bits(CompletionKind.RECEIVE_WRITE_IMMEDIATE);

  /** What a failed completion holds where the verbs promise nothing. */
  static final int JUNK = 0x5a5a5a5a;

  private static final CompletionStatus[] STATUSES = CompletionStatus.values();
  private static final CompletionKind[] KINDS = CompletionKind.values();

  long id;
  int bits;
  int number;
  int length;

  /** The immediate, the invalidated key or the vendor error. */
  int value;

  int source;

  static int bits(CompletionKind kind) {
    return kind.ordinal() << 8;
  }

  /**
   * The bits of a failed completion. Its kind is wrong on purpose, to catch code that relies on a
   * field that the verbs leave undefined.
   */
  static int failure(CompletionStatus status, boolean send) {
    int junk = bits(send ? CompletionKind.RECEIVE : CompletionKind.SEND) | Packet.IMMEDIATE;
    return status.ordinal() << 16 | junk | Packet.SOLICITED;
  }

  @Override
  public long id() {
    return id;
  }

  @Override
  public CompletionStatus status() {
    return STATUSES[bits >>> 16];
  }

  @Override
  public int queuePairNumber() {
    return number;
  }

  @Override
  public int vendorError() {
    return bits >>> 16 == 0 ? 0 : value;
  }

  @Override
  public CompletionKind kind() {
    return KINDS[bits >>> 8 & 0xff];
  }

  @Override
  public int length() {
    return length;
  }

  @Override
  public boolean hasImmediate() {
    return (bits & Packet.IMMEDIATE) != 0;
  }

  @Override
  public int immediate() {
    return value;
  }

  @Override
  public boolean hasInvalidatedKey() {
    return (bits & Packet.INVALIDATE) != 0;
  }

  @Override
  public int invalidatedKey() {
    return value;
  }

  @Override
  public int sourceQueuePair() {
    return source;
  }

  @Override
  public int sourceLid() {
    return 0;
  }

  @Override
  public boolean hasRoutingHeader() {
    return (bits & ROUTING_HEADER) != 0;
  }
}
