package io.sluice.verification.fuzz;

import static io.sluice.WireBytes.bytes;
import static io.sluice.WireBytes.hello;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.sluice.Lifecycle;
import io.sluice.MockPeer;
import io.sluice.RawOptions;
import io.sluice.Server;
import io.sluice.transport.Fault;
import io.sluice.transport.TransportException;
import io.sluice.transport.link.Hello;
import io.sluice.verbs.Address;
import io.sluice.verbs.LinkLayer;
import java.time.Duration;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.params.provider.MethodSource;
import reactor.core.publisher.Mono;

/** Any private data, in a connect, an accept or a reject. */
class HandshakeFuzzTest {
  private static final Victim VICTIM = new Victim();
  private static final Address PEER = Address.parse(Victim.ADDRESS);

  static Stream<byte[]> seeds() {
    return Stream.of(
        hello(),
        hello(2, -1),
        bytes("SLCE", (short) 1, (short) 2, 0, 256, 100, 0, 0, 0L, 0L),
        bytes("SLNO", (byte) 14, (byte) 200, "no"));
  }

  @MethodSource("seeds")
  @FuzzTest(maxDuration = "1m")
  void privateData(byte[] input) {
    Hello.decodeRefusal(input, PEER);
    try {
      assertThat(input).startsWith(Hello.decode(input).encode());
    } catch (TransportException refused) {
      assertThat(refused.fault()).isEqualTo(Fault.PROTOCOL_VIOLATION);
    }

    RawOptions saying = MockPeer.saying(Arrays.copyOf(input, LinkLayer.ROCE.maxConnectData()));
    openAndClose(VICTIM.strangers.connectRaw(Victim.ADDRESS, saying));
    Server stranger =
        VICTIM.network.await(
            VICTIM.strangers.listenRaw("sim://stranger", saying, peer -> peer.receive().next()));
    openAndClose(VICTIM.node.connect(stranger.address()));
    VICTIM.network.await(stranger.shutdown(Duration.ZERO));
    VICTIM.assertUnharmed();
  }

  private static void openAndClose(Mono<? extends Lifecycle> opening) {
    VICTIM.network.await(
        opening
            .flatMap(opened -> opened.shutdown(Duration.ZERO))
            .doOnError(VICTIM::expect)
            .onErrorComplete());
  }

  @AfterAll
  static void close() {
    VICTIM.close();
  }
}
