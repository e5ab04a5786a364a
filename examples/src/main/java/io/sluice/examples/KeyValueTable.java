package io.sluice.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.sluice.Access;
import io.sluice.Connection;
import io.sluice.Node;
import io.sluice.Region;
import io.sluice.RemoteRegion;
import io.sluice.Server;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.zip.CRC32C;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * A hash table that clients search with READs, so that a look-up runs no code at the server.
 *
 * <p>A READ may overlap an update and fetch half of each entry. So every bucket has a checksum, and
 * a reader tries again when it does not match.
 */
public final class KeyValueTable {
  private static final int BUCKET_BYTES = 128;
  private static final int MAX_TRIES = 1000;

  private final Region table;

  KeyValueTable(Node node, int buckets) {
    table = node.allocate((long) buckets * BUCKET_BYTES);
    for (int i = 0; i < buckets; i++) {
      bucket(i).copyFrom(Entry.VACANT.encode());
    }
  }

  /** Takes an address, by default {@code shm://key-value}. */
  public static void main(String[] arguments) {
    String address = arguments.length > 0 ? arguments[0] : "shm://key-value";
    try (Node server = Node.create();
        Node client = Node.create()) {
      KeyValueTable table = new KeyValueTable(server, 1024);
      table.put("France", "Paris");
      table.put("Japan", "Tokyo");
      Server listening = requireNonNull(table.serve(server, address).block());

      Reader reader = requireNonNull(Reader.connect(client, listening.address()).block());
      for (String key : List.of("Japan", "France", "Atlantis")) {
        System.out.println(key + ": " + reader.get(key).blockOptional().orElse("not found"));
      }
    }
  }

  /** Gives each client the table's handle, which is all that the server ever does for it. */
  Mono<Server> serve(Node node, String address) {
    return node.listen(
        address,
        client -> {
          RemoteRegion handle = client.expose(table, Access.REMOTE_READ).remote();
          return client.send(Mono.just(handle), RemoteRegion.codec()).then(client.onClose());
        });
  }

  /** Adds or replaces an entry. For one thread at a time. */
  void put(String key, String value) {
    if (key.isEmpty()) {
      throw new IllegalArgumentException("An empty key marks a vacant bucket. Choose another.");
    }
    for (int probe = 0; probe < table.size() / BUCKET_BYTES; probe++) {
      MemorySegment bucket = bucket(indexOf(key, probe, table.size()));
      if (Entry.decode(bucket).orElseThrow().endsSearchFor(key)) {
        bucket.copyFrom(new Entry(key, value).encode());
        return;
      }
    }
    throw new IllegalStateException("The table is full. Give it more buckets.");
  }

  private MemorySegment bucket(long index) {
    return table.segment().asSlice(index * BUCKET_BYTES, BUCKET_BYTES);
  }

  private static long indexOf(String key, int probe, long tableBytes) {
    return Math.floorMod((long) key.hashCode() + probe, tableBytes / BUCKET_BYTES);
  }

  /** A client. Its look-ups share one buffer, so they must follow one another. */
  record Reader(Connection connection, RemoteRegion table, Region buffer) {
    static Mono<Reader> connect(Node node, String address) {
      return node.connect(address)
          .zipWhen(
              connection -> connection.receive(RemoteRegion.codec()).next(),
              (connection, table) -> new Reader(connection, table, node.allocate(BUCKET_BYTES)));
    }

    /** The key's value, or nothing. */
    Mono<String> get(String key) {
      return Flux.range(0, Math.toIntExact(table.size() / BUCKET_BYTES))
          .concatMap(probe -> fetch(indexOf(key, probe, table.size())))
          .filter(entry -> entry.endsSearchFor(key))
          .next()
          .filter(entry -> !entry.equals(Entry.VACANT))
          .map(Entry::value);
    }

    private Mono<Entry> fetch(long index) {
      return connection
          .read(table, index * BUCKET_BYTES, buffer)
          .then(Mono.defer(() -> Mono.justOrEmpty(Entry.decode(buffer.segment()))))
          .repeatWhenEmpty(MAX_TRIES, tries -> tries);
    }
  }

  /** In a bucket: a checksum of the rest, the key's and the value's lengths, and their bytes. */
  private record Entry(String key, String value) {
    static final Entry VACANT = new Entry("", "");
    static final int TEXT = Integer.BYTES + 2;

    boolean endsSearchFor(String wanted) {
      return key.equals(wanted) || equals(VACANT);
    }

    MemorySegment encode() {
      byte[] keyBytes = key.getBytes(UTF_8);
      byte[] valueBytes = value.getBytes(UTF_8);
      if (keyBytes.length + valueBytes.length > BUCKET_BYTES - TEXT) {
        throw new IllegalArgumentException(
            "A key and its value may take " + (BUCKET_BYTES - TEXT) + " bytes. Shorten them.");
      }
      byte[] bytes = new byte[BUCKET_BYTES];
      ByteBuffer bucket = ByteBuffer.wrap(bytes).putInt(0);
      bucket
          .put((byte) keyBytes.length)
          .put((byte) valueBytes.length)
          .put(keyBytes)
          .put(valueBytes);
      bucket.putInt(0, checksum(bytes));
      return MemorySegment.ofArray(bytes);
    }

    /** Nothing, if the bucket was caught in mid-update. */
    static Optional<Entry> decode(MemorySegment bucket) {
      byte[] bytes = bucket.toArray(ValueLayout.JAVA_BYTE);
      if (ByteBuffer.wrap(bytes).getInt() != checksum(bytes)) {
        return Optional.empty();
      }
      int keyLength = bytes[TEXT - 2];
      return Optional.of(
          new Entry(
              new String(bytes, TEXT, keyLength, UTF_8),
              new String(bytes, TEXT + keyLength, bytes[TEXT - 1], UTF_8)));
    }

    private static int checksum(byte[] bucket) {
      CRC32C crc = new CRC32C();
      crc.update(bucket, Integer.BYTES, BUCKET_BYTES - Integer.BYTES);
      return (int) crc.getValue();
    }
  }
}
