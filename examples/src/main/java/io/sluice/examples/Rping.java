package io.sluice.examples;

import static java.util.Objects.requireNonNull;

import io.sluice.Access;
import io.sluice.Node;
import io.sluice.RawConnection;
import io.sluice.RawMessage;
import io.sluice.RawOptions;
import io.sluice.Region;
import io.sluice.RemoteRegion;
import io.sluice.Server;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Iterator;
import java.util.Set;
import reactor.core.publisher.Mono;

/**
 * Both ends of rdma-core's {@code rping}, in raw mode. The client advertises a buffer, which the
 * server reads, and then another, to which the server writes the same bytes back. The server says
 * "go ahead" after each step.
 *
 * <pre>
 * Rping server rdma://HOST:7174        for  rping -c -a HOST -V
 * Rping client rdma://HOST:7174        for  rping -s -a HOST
 * </pre>
 */
public final class Rping {
  // An address, a key and a size, big-endian. A go-ahead is as long, and its content is ignored.
  private static final int ADVERT_BYTES = 16;
  private static final int MAX_PING_BYTES = 64 << 10;
  private static final int PING_BYTES = 64;
  private static final RawOptions OPTIONS = RawOptions.receives(2, ADVERT_BYTES);

  private Rping() {}

  /** Takes {@code server} or {@code client}, and an address. */
  public static void main(String[] arguments) {
    try (Node node = Node.create()) {
      switch (arguments.length == 2 ? arguments[0] : "") {
        case "server" -> serve(node, arguments[1]).flatMap(Server::onClose).block();
        case "client" -> ping(node, arguments[1], 10);
        default -> throw new IllegalArgumentException("Usage: Rping server|client ADDRESS");
      }
    }
  }

  static Mono<Server> serve(Node node, String address) {
    return node.listenRaw(
        address,
        OPTIONS,
        client ->
            Mono.using(
                () -> node.allocate(ADVERT_BYTES + MAX_PING_BYTES),
                memory ->
                    client
                        .receive()
                        .index((step, advert) -> answer(client, step, advert, memory))
                        .concatMap(answer -> answer)
                        .then()));
  }

  private static Mono<Void> answer(
      RawConnection client, long step, RawMessage advert, Region memory) {
    ByteBuffer fields = ByteBuffer.wrap(advert.bytes());
    RemoteRegion theirs =
        new RemoteRegion(
            fields.getLong(0),
            Integer.toUnsignedLong(fields.getInt(12)),
            fields.getInt(8),
            Set.of(Access.REMOTE_READ, Access.REMOTE_WRITE));
    Region ping = memory.slice(ADVERT_BYTES, theirs.size());
    Mono<Void> move = step % 2 == 0 ? client.read(theirs, 0, ping) : client.write(theirs, 0, ping);
    return move.then(client.send(memory.slice(0, ADVERT_BYTES)));
  }

  /** Pings {@code count} times, and prints each echo once it is checked. */
  static void ping(Node node, String address, int count) {
    try (Region advert = node.allocate(ADVERT_BYTES);
        Region ping = node.allocate(PING_BYTES);
        Region echo = node.allocate(PING_BYTES);
        RawConnection server = requireNonNull(node.connectRaw(address, OPTIONS).block())) {
      RemoteRegion[] steps = {
        server.expose(ping, Access.REMOTE_READ).remote(),
        server.expose(echo, Access.REMOTE_WRITE).remote()
      };
      Iterator<RawMessage> goAheads =
          server.receive().timeout(Duration.ofSeconds(30)).toIterable().iterator();
      for (int i = 0; i < count; i++) {
        // The C server echoes up to the first zero byte.
        ping.segment().setString(0, "rdma-ping-" + i);
        for (RemoteRegion step : steps) {
          advert
              .segment()
              .asByteBuffer()
              .putLong(step.address())
              .putInt(step.key())
              .putInt(PING_BYTES);
          server.send(advert).block();
          goAheads.next();
        }
        if (ping.segment().mismatch(echo.segment()) >= 0) {
          throw new IllegalStateException("Echo " + i + " differs from its ping.");
        }
        System.out.println("ping data: " + echo.segment().getString(0));
      }
    }
  }
}
