package io.sluice.netty;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.netty.resolver.NoopAddressResolverGroup;
import io.sluice.Codec;
import io.sluice.Node;
import io.sluice.Route;
import io.sluice.Service;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@SuppressWarnings("FutureReturnValueIgnored")
class SluiceTransportTest {
  @AutoClose private final Loops sim = new Loops("sim");

  private Bootstrap client() {
    return sim.client().resolver(NoopAddressResolverGroup.INSTANCE).handler(new End());
  }

  private Channel listen(InetSocketAddress address) {
    return sim.server().childHandler(new End()).bind(address).syncUninterruptibly().channel();
  }

  @ParameterizedTest
  @ValueSource(strings = {"shm", " SHM\n", "shm://", "shm:"})
  void readsASchemeAsPeopleWriteIt(String scheme) {
    assertThat(SluiceTransport.of(scheme)).hasToString("SluiceTransport(shm)");
  }

  @Test
  void namesWhatIsOutOfRange() {
    SluiceTransport shm = SluiceTransport.of("shm");
    assertThatThrownBy(() -> SluiceTransport.of("shm://orders")).hasMessageContaining("write rdma");
    assertThatThrownBy(() -> shm.withSlots(1, 4096)).hasMessageContaining("from 2 to 512");
    assertThatThrownBy(() -> shm.withSlots(8, 1)).hasMessageContaining("from 256");
    assertThatThrownBy(() -> shm.withSecret(new byte[3])).hasMessageContaining("from 16");
    assertThatThrownBy(() -> shm.withSpin(Duration.ofNanos(-1))).hasMessageContaining("zero or");
    assertThatThrownBy(() -> shm.withPeerTimeout(Duration.ZERO)).hasMessageContaining("from 100");
  }

  @ParameterizedTest
  @ValueSource(strings = {"localhost", "LocalHost", "127.0.0.1", "::1", "0.0.0.0"})
  void everyNameForThisHostFindsAServerOnTheWildcard(String host) {
    int port = ((InetSocketAddress) listen(new InetSocketAddress(0)).localAddress()).getPort();
    assertThat(client().connect(host, port).awaitUninterruptibly().cause()).isNull();
  }

  @Test
  void anUnresolvedHostIsAName() {
    listen(InetSocketAddress.createUnresolved("orders", 1));
    assertThat(client().connect("orders", 1).awaitUninterruptibly().cause()).isNull();
    assertThat(client().connect("orders", 2).awaitUninterruptibly().cause())
        .isInstanceOf(ConnectException.class)
        .hasMessageContaining("sim://orders:2");
  }

  @Test
  void aLoopRefusesAnotherScheme() {
    assertThat(
            sim.client
                .register(SluiceTransport.of("shm").channelFactory().newChannel())
                .awaitUninterruptibly()
                .cause())
        .hasMessageContaining("Give each scheme its own group");
  }

  @Test
  void tcpOptionsAreAccepted() {
    Channel channel = sim.transport.channelFactory().newChannel();
    for (ChannelOption<Boolean> option :
        List.of(
            ChannelOption.TCP_NODELAY, ChannelOption.SO_KEEPALIVE, ChannelOption.SO_REUSEADDR)) {
      assertThat(channel.config().setOption(option, true)).isTrue();
      assertThat(channel.config().getOption(option)).isTrue();
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {0, Long.MAX_VALUE})
  void tasksAndTimersRunWhetherTheLoopSleepsOrSpins(long spinSeconds) throws Exception {
    try (Loops loops = new Loops(sim.transport.withSpin(Duration.ofSeconds(spinSeconds)))) {
      End.Pair pair = End.connect(loops.server(), loops.client());
      loops.client.schedule(() -> pair.client().send("later"), 5, TimeUnit.MILLISECONDS).get();
      pair.server().awaitText("later");
    }
  }

  @Test
  void aNodeAndAChannelEachSayWhatTheOtherIs() {
    try (Node node = Node.create()) {
      node.serve("sim://node:1", Service.builder().build()).block();
      assertThat(client().connect("node", 1).awaitUninterruptibly().cause())
          .isInstanceOf(ConnectException.class)
          .hasMessageContaining("is a Sluice node");

      listen(InetSocketAddress.createUnresolved("netty", 1));
      var route = Route.stream("any", Codec.utf8(), Codec.utf8());
      assertThatThrownBy(node.client("sim://netty:1").stream(route, "")::blockLast)
          .hasMessageContaining("The peer is a Netty channel");
    }
  }
}
