package io.sluice.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AddressTest {
  @ParameterizedTest
  @CsvSource({
    "shm://orders, SHM, orders, 0",
    "sim://node-1.a:7, SIM, node-1.a:7, 0",
    "tcp://localhost:0, TCP, localhost, 0",
    "rdma://192.0.2.1:65535, RDMA, 192.0.2.1, 65535",
    "rdma://[fe80::1%eth0]:7471, RDMA, fe80::1%eth0, 7471"
  })
  void readsAndPrintsEachForm(String text, Scheme scheme, String name, int port) {
    Address address = Address.parse(text);
    assertThat(address.scheme()).isEqualTo(scheme);
    assertThat(address.name()).isEqualTo(name);
    assertThat(address.port()).isEqualTo(port);
    assertThat(address).hasToString(text);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {" tcp://host:80\r\n", "TCP://host:80", "tcp://host:80/", "tcp://host:080"})
  void readsWhatPeopleType(String text) {
    Address clean = Address.parse("tcp://host:80");
    assertThat(Address.parse(text)).isEqualTo(clean).hasSameHashCodeAs(clean);
  }

  @ParameterizedTest
  @CsvSource({
    "'', shm://name",
    "host:80, rdma://host:port",
    "http://host:80, the scheme must be",
    "shm://, a name is",
    "shm://../orders, a name is",
    "shm://two words, a name is",
    "tcp://host, tcp://host:port",
    "tcp://:80, tcp://host:port",
    "tcp://host:-1, tcp://host:port",
    "rdma://::1:7471, [brackets]",
    "rdma://host:65536, 0 to 65535"
  })
  void saysWhatIsWrong(String text, String remedy) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Address.parse(text))
        .withMessageContainingAll('"' + text + '"', remedy);
  }

  @Test
  void aNameHasAtMost64Characters() {
    assertThat(Address.parse("shm://" + "a".repeat(64)).name()).hasSize(64);
    assertThatIllegalArgumentException().isThrownBy(() -> Address.parse("shm://" + "a".repeat(65)));
  }

  @Test
  void everyPartTellsAddressesApart() {
    assertThat(Address.parse("tcp://a:1"))
        .isNotIn(
            Address.parse("rdma://a:1"), Address.parse("tcp://b:1"), Address.parse("tcp://a:2"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"127.0.0.1", "::1"})
  void aSocketSurvivesPrintingAndReading(String host) {
    InetSocketAddress socket = new InetSocketAddress(InetAddress.ofLiteral(host), 7471);
    Address address = Address.of(Scheme.TCP, socket);
    Address resolved = Address.parse(address.toString()).resolve();
    assertThat(resolved).isEqualTo(address);
    assertThat(resolved.socket()).isEqualTo(socket);
  }

  @Test
  void onlyAResolvedHostAndPortIsASocket() {
    Address named = Address.parse("shm://orders");
    assertThat(named.resolve()).isEqualTo(named);
    assertThatIllegalStateException().isThrownBy(named::socket);
    assertThatIllegalArgumentException()
        .isThrownBy(
            () ->
                Address.of(Scheme.SHM, new InetSocketAddress(InetAddress.getLoopbackAddress(), 1)));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Address.of(Scheme.TCP, InetSocketAddress.createUnresolved("host", 1)));
  }
}
