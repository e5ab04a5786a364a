package io.sluice.transport.stream;

import io.sluice.transport.Meters;
import io.sluice.transport.TransportException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** One connection's streams by id, and how many each end has open. Two exist from the start. */
final class StreamTable {
  private static final long MAIN = 0;
  private static final long NOTIFICATIONS = 1;

  // Opened streams count up from here: even from the initiator, odd from the acceptor.
  private static final long FIRST_OPENED = 2;

  private static final int RECENT = 64;

  final Stream main;
  final Stream notifications;

  private final Multiplexer multiplexer;
  private final Meters meters;

  /** By the low bits of the id. Most calls end here, before a later one moves them to the map. */
  private final @Nullable Stream[] recent = new Stream[RECENT];

  private final Long2ObjectHashMap<Stream> older = new Long2ObjectHashMap<>();

  /** Objects that unary calls have finished with, so that the next calls need not allocate them. */
  private final ArrayDeque<Stream> spare = new ArrayDeque<>();

  private long nextId;
  private long nextPeerId;
  private int unopened;
  private int local;
  private int remote;

  StreamTable(Multiplexer multiplexer, boolean initiator) {
    this.multiplexer = multiplexer;
    meters = multiplexer.meters;
    main = new Stream(multiplexer).begin(MAIN, 0, 0);
    notifications = new Stream(multiplexer).begin(NOTIFICATIONS, 0, 0);
    nextId = initiator ? FIRST_OPENED : FIRST_OPENED + 1;
    nextPeerId = nextId ^ 1;
  }

  /** This end's streams that the peer knows of. */
  int local() {
    return local;
  }

  /** This end's streams whose OPEN is not out yet. */
  int unopened() {
    return unopened;
  }

  /** The peer's streams. */
  int remote() {
    return remote;
  }

  int size() {
    return unopened + local + remote;
  }

  long nextId() {
    return nextId;
  }

  Stream addUnopened(long peerDemand) {
    unopened++;
    return blank().begin(Stream.NO_ID, peerDemand, 0);
  }

  /** Ids are given out as streams open, so that they reach the peer in order. */
  void onOpenWritten(Stream stream) {
    stream.onOpenWritten(nextId);
    nextId += 2;
    unopened--;
    local++;
    put(stream);
  }

  /** Takes the peer's next id, or returns false if {@code id} is not that. */
  boolean takePeerId(long id) {
    nextPeerId += 2;
    return id == nextPeerId - 2;
  }

  Stream addRemote(long id, long peerDemand, long demand) {
    Stream stream = blank().begin(id, peerDemand, demand);
    remote++;
    put(stream);
    return stream;
  }

  private Stream blank() {
    Stream stream = spare.pollLast();
    return stream == null ? new Stream(multiplexer) : stream;
  }

  void recycle(Stream stream) {
    spare.addLast(stream);
  }

  /** Lets go of the spare objects that a past burst of calls needed. */
  void trim() {
    spare.clear();
  }

  private static int index(long id) {
    return (int) id & (RECENT - 1);
  }

  private void put(Stream stream) {
    Stream displaced = recent[index(stream.id())];
    if (displaced != null) {
      older.put(displaced.id(), displaced);
    }
    recent[index(stream.id())] = stream;
    meters.onStreamOpened();
  }

  /**
   * The stream with this id, or null if it has ended: its last frames may still be on their way.
   *
   * @throws TransportException if no such stream was ever opened
   */
  @Nullable Stream find(long id) {
    if (id < FIRST_OPENED) {
      return id == MAIN ? main : notifications;
    }
    Stream stream = recent[index(id)];
    if (stream != null && stream.id() == id) {
      return stream;
    }
    if (id >= (isLocal(id) ? nextId : nextPeerId)) {
      throw TransportException.violation(
          "sent a frame for stream " + id + ", which was never opened");
    }
    return older.get(id);
  }

  private boolean isLocal(long id) {
    return ((id ^ nextId) & 1) == 0;
  }

  boolean isOwnCall(Stream stream) {
    return !stream.isOpened() || (stream.id() >= FIRST_OPENED && isLocal(stream.id()));
  }

  @SuppressWarnings("ReferenceEquality")
  void remove(Stream stream) {
    long id = stream.id();
    if (!stream.isOpened()) {
      unopened--;
    } else if (id >= FIRST_OPENED) {
      if (recent[index(id)] == stream) {
        recent[index(id)] = null;
      } else {
        older.remove(id);
      }
      local -= isLocal(id) ? 1 : 0;
      remote -= isLocal(id) ? 0 : 1;
      meters.onStreamClosed();
    }
    assert (unopened | local | remote) >= 0 : "a stream was removed twice";
  }

  /** Every stream that has an id. */
  List<Stream> opened() {
    List<Stream> streams = new ArrayList<>(List.of(main, notifications));
    streams.addAll(older.values());
    for (Stream stream : recent) {
      if (stream != null) {
        streams.add(stream);
      }
    }
    return streams;
  }
}
