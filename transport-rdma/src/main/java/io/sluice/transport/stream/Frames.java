package io.sluice.transport.stream;

/**
 * The frame format. A frame is a 32-bit word (type in the low 6 bits, two flags, payload length in
 * the high 24), the 64-bit stream id unless {@link #SAME_STREAM} is set, and the payload.
 */
final class Frames {
  static final int DATA = 1;
  static final int OPEN = 2;
  static final int CHUNK = 3;
  static final int COMPLETE = 4;
  static final int ERROR = 5;
  static final int DEMAND = 6;
  static final int CANCEL = 7;
  static final int MARK = 8;
  static final int RECEIPT = 9;
  static final int DRAIN = 10;
  static final int DRAINED = 11;

  /** OPEN, DATA and COMPLETE in one frame, where both ends have that feature. */
  static final int REQUEST = 12;

  /** DATA and COMPLETE in one frame, likewise. */
  static final int LAST = 13;

  /** The name of the type of the messages that follow. Always skippable. */
  static final int TYPE = 14;

  /** Asks the peer to stop using a handle to this end's memory. Always skippable. */
  static final int RECALL = 15;

  /** The answer, once it has. Always skippable. */
  static final int RECALLED = 16;

  /** Fills a slot up to the length that its port sends quickest. Always skippable. */
  static final int PADDING = 63;

  static final int TYPE_MASK = 0x3f;
  static final int SKIPPABLE = 0x40;
  static final int SAME_STREAM = 0x80;
  static final int LENGTH_SHIFT = 8;
  static final int PADDING_BITS = PADDING | SKIPPABLE;

  static final int WORD_BYTES = 4;
  static final int MAX_HEADER_BYTES = WORD_BYTES + Long.BYTES;

  /** First demand, then a byte that says whether a first message comes without demand. */
  static final int OPEN_BYTES = 9;

  /** First demand, then the length of the call header, which the message follows. */
  static final int REQUEST_BYTES = 10;

  /** The message's length, then this chunk's offset in it. */
  static final int CHUNK_BYTES = 8;

  /** The fault, a never-ran byte, then the application's code. */
  static final int ERROR_BYTES = 6;

  /** Bounds what a peer can make a handler parse. */
  static final int MAX_CALL_HEADER_BYTES = 8192;

  /** How far a message's envelope may take it over the limit, where both ends have that feature. */
  static final int HEADROOM_BYTES = 64;

  private Frames() {}
}
