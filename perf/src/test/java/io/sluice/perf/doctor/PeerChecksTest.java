package io.sluice.perf.doctor;

import static io.sluice.perf.doctor.Finding.Status.FAILED;
import static io.sluice.perf.doctor.Finding.Status.OK;
import static io.sluice.perf.doctor.Finding.Status.SKIPPED;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Access;
import io.sluice.Codec;
import io.sluice.Node;
import io.sluice.Region;
import io.sluice.Route;
import io.sluice.Service;
import io.sluice.Settings;
import io.sluice.SluiceException;
import io.sluice.perf.bench.Bench;
import io.sluice.verbs.Address;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Servers with one fault each. */
class PeerChecksTest {
  private static final String TCP = "tcp://127.0.0.1:0";

  private Node server;
  private Node client;
  private Duration limit = Duration.ofMinutes(1);

  @BeforeEach
  void createNodes(@TempDir Path shm) {
    server = Node.create(Settings.builder().shmDirectory(shm).build());
    client = Node.create(Settings.builder().shmDirectory(shm).build());
  }

  @AfterEach
  void closeNodes() {
    client.close();
    server.close();
  }

  @Test
  void nobodyListens() {
    expect("shm://nobody", Check.CONNECT, "Nobody is listening", "'sluice serve shm://nobody'");
  }

  @Test
  void anotherProgramListens() {
    String address = serve(TCP, Service.builder());
    expect(address, Check.SMALL_MESSAGES, "A message of 1 B failed. ", "not 'sluice serve'");
  }

  @Test
  void largeMessagesAreLost() {
    String address =
        serve(TCP, echoing(bytes -> bytes.length < 1024 ? Mono.just(bytes) : Mono.never()));
    limit = Duration.ofSeconds(2);
    expect(
        address,
        Check.LARGE_MESSAGES,
        "1 KiB failed, though smaller ones passed. There was no answer within 2 s.",
        "the MTUs differ");
  }

  @ParameterizedTest
  @ValueSource(strings = {"shm://changed", TCP})
  void oneBitOfALargeMessageChanges(String listenOn) {
    Service.Builder flipping =
        echoing(
            bytes -> {
              if (bytes.length > 700_000) {
                bytes[700_000] ^= 1;
              }
              return Mono.just(bytes);
            });
    expect(serve(listenOn, flipping), Check.LARGE_MESSAGES, "offset 700,000", "Do not trust");
  }

  @Test
  void aReadBringsOtherBytes() {
    Region region = server.allocate(Traffic.REGION_BYTES);
    region.segment().asSlice(5000, 1).fill((byte) 1);
    expect(lending(region), Check.READ, "offset 5,000", "Do not trust");
  }

  @Test
  void aWriteIsNotAllowed() {
    Region region = server.allocate(Traffic.REGION_BYTES);
    expect(lending(region), Check.WRITE, "REMOTE_WRITE", "server's log");
  }

  @Test
  void theServerCannotLendMemoryAndItsTextStaysText() {
    Service.Builder refusing =
        echoing(Mono::just).stream(
            Bench.REGION, (_, _) -> Flux.error(SluiceException.application(0, "full\u001b[2J")));
    expect(serve(TCP, refusing), Check.READ, "full\\u001b[2J", "ulimit -l");
  }

  private static Service.Builder echoing(Function<byte[], Mono<byte[]>> reply) {
    return Service.builder()
        .call(
            Route.call("sluice.call", Codec.bytes(), Codec.bytes()),
            (_, bytes) -> reply.apply(bytes));
  }

  private String lending(Region readOnly) {
    return serve(
        TCP,
        echoing(Mono::just).stream(
            Bench.REGION,
            (call, _) ->
                Flux.just(call.connection().expose(readOnly, Access.REMOTE_READ).remote())));
  }

  private String serve(String address, Service.Builder service) {
    return server.serve(address, service.build()).block().address();
  }

  /** The checks before {@code failing} pass, and those after it are skipped. */
  private void expect(String address, Check failing, String detail, String remedy) {
    List<Finding> findings = new ArrayList<>();
    new PeerChecks(client, Address.parse(address), new TimeLimit(limit), findings::add).run();

    assertThat(findings).hasSize(5);
    for (Finding finding : findings) {
      int order = finding.check().compareTo(failing);
      assertThat(finding.status())
          .as(finding::text)
          .isEqualTo(order < 0 ? OK : order == 0 ? FAILED : SKIPPED);
      if (order == 0) {
        assertThat(finding.detail()).contains(detail);
        assertThat(finding.remedy()).contains(remedy);
      }
    }
  }
}
