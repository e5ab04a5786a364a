package io.sluice.perf;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.perf.Commands.Running;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TransferTest {
  private static final Path MODULES = Path.of(System.getProperty("java.home"), "lib", "modules");
  private static final int MIB = 1 << 20;

  @RegisterExtension final Commands sluice = new Commands();

  @Test
  void carriesTheJdksModules() throws Exception {
    carry("shm://files", MODULES);
  }

  @Test
  void carriesAnEmptyFileOverAPrivateOne() throws Exception {
    Files.setPosixFilePermissions(
        Files.writeString(sluice.file("copy"), "old"),
        PosixFilePermissions.fromString("rw-------"));
    carry("shm://files", Files.createFile(sluice.file("empty")));
    assertThat(Files.getPosixFilePermissions(sluice.file("copy")))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
  }

  @Test
  void carriesAPipeLargerThanTheHeapToASlowReader() throws Exception {
    pipe("shm://files", 160, 5);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 5})
  @Tag("soak")
  @Timeout(900)
  void carriesFiveGibibytes(int readerPauseMillis) throws Exception {
    pipe("shm://files", 5 << 10, readerPauseMillis);
  }

  @Test
  @Tag("device")
  @Tag("soak")
  void crossesARealDeviceWithNoReceiverEverUnready() throws Exception {
    String address = "rdma://" + System.getenv("RDMA_ADDR") + ":0";
    Map<String, String> before = rnrCounters();
    byte[] bytes = new byte[3 * MIB + 17];
    new Random(1).nextBytes(bytes);

    carry(address, Files.write(sluice.file("original"), bytes));

    assertThat(rnrCounters()).isEqualTo(before);
  }

  @Test
  @Tag("device")
  @Tag("soak")
  void norIsAReceiverUnreadyWhenItsReaderIsSlow() throws Exception {
    Map<String, String> before = rnrCounters();

    // More than the receiver reads ahead, so that the sender has to wait.
    pipe("rdma://" + System.getenv("RDMA_ADDR") + ":0", 10, 1000);

    assertThat(rnrCounters()).isEqualTo(before);
  }

  private static Map<String, String> rnrCounters() throws Exception {
    // iWARP has no RNR to count: an unready receiver ends the connection.
    if (!Files.exists(Path.of("/sys/class/infiniband/rxe0"))) {
      return Map.of();
    }
    Process rdma =
        new ProcessBuilder("rdma", "statistic", "show").redirectErrorStream(true).start();
    String shown = new String(rdma.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(rdma.waitFor()).as(shown).isZero();
    Map<String, String> counters = new TreeMap<>();
    Pattern.compile("(\\w*rnr\\w*) (\\d+)")
        .matcher(shown)
        .results()
        .forEach(found -> counters.merge(found.group(1), found.group(2), (a, b) -> a + " " + b));
    assertThat(counters).containsKeys("rcvd_rnr_err", "send_rnr_err");
    return counters;
  }

  private void carry(String address, Path file) throws Exception {
    Running recv = sluice.start("recv " + address + " copy");
    sluice.start("send " + recv.address() + " " + file).succeeds();
    assertThat(Files.mismatch(file, sluice.file("copy"))).isEqualTo(-1);
    assertThat(recv.succeeds().output()).isEmpty();
    assertThat(partialFiles()).isEmpty();
  }

  /** The reader pauses after each MiB. */
  private void pipe(String address, int mebibytes, int pauseMillis) throws Exception {
    Running recv = sluice.start("recv " + address, _ -> {});
    Running send = sluice.start("send " + recv.address());
    CompletableFuture<Long> written =
        CompletableFuture.supplyAsync(
            () -> feed(send, mebibytes), task -> new Thread(task).start());

    CRC32C read = new CRC32C();
    long length = 0;
    byte[] block = new byte[MIB];
    for (int count; (count = recv.process().getInputStream().readNBytes(block, 0, MIB)) > 0; ) {
      read.update(block, 0, count);
      length += count;
      Thread.sleep(pauseMillis);
    }

    send.succeeds();
    recv.succeeds();
    assertThat(length).isEqualTo((long) mebibytes * MIB);
    assertThat(read.getValue()).isEqualTo(written.join());
  }

  private static long feed(Running send, int mebibytes) {
    SplittableRandom random = new SplittableRandom(5);
    CRC32C checksum = new CRC32C();
    byte[] block = new byte[MIB];
    try (OutputStream input = send.process().getOutputStream()) {
      for (int i = 0; i < mebibytes; i++) {
        random.nextBytes(block);
        checksum.update(block);
        input.write(block);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return checksum.getValue();
  }

  private List<Path> partialFiles() {
    try (var files = Files.list(sluice.file("."))) {
      return files.filter(file -> file.toString().endsWith(".part")).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A sender whose first bytes have been written, and whose input stays open. */
  private Running sendingTo(Running recv) throws Exception {
    Running send = sluice.start("send " + recv.address());
    send.process().getOutputStream().write(new byte[1000]);
    send.process().getOutputStream().flush();
    send.await(() -> partialFiles().getFirst().toFile().length() == 1000);
    return send;
  }

  @ParameterizedTest
  @ValueSource(strings = {"KILL", "TERM"})
  void aKilledSenderLeavesTheOldFileAlone(String signal) throws Exception {
    Files.writeString(sluice.file("copy"), "old");
    Running recv = sluice.start("recv shm://files copy");

    sendingTo(recv).signal(signal);

    recv.fails(1, "broke off");
    assertThat(sluice.file("copy")).hasContent("old");
    assertThat(partialFiles()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"KILL", "TERM"})
  void aKilledReceiverFailsASenderThatWaitsForInput(String signal) throws Exception {
    Running recv = sluice.start("recv shm://files copy");
    Running send = sendingTo(recv);

    recv.signal(signal);

    send.fails(1, "did not confirm");
    assertThat(recv.process().waitFor()).isNotZero();
    assertThat(sluice.file("copy")).doesNotExist();
    assertThat(partialFiles()).hasSize(signal.equals("KILL") ? 1 : 0);

    carry("shm://again", Files.createFile(sluice.file("empty")));
  }

  @Test
  void bothFailWhenTheOnlyWriteDoes() throws Exception {
    Running recv =
        sluice.start(
            "recv shm://files", builder -> builder.redirectOutput(Path.of("/dev/full").toFile()));
    Files.writeString(sluice.file("tiny"), "x");
    sluice.start("send " + recv.address() + " tiny").fails(1, "No space left");
    recv.fails(1, "Cannot write standard output", "No space left");
  }

  @Test
  void bothFailWhenOnlyTheRenameDoes() throws Exception {
    Running recv = sluice.start("recv shm://files copy");
    Running send = sendingTo(recv);

    Files.createDirectories(sluice.file("copy/in-the-way"));
    send.process().getOutputStream().close();

    send.fails(1, "Cannot write copy");
    recv.fails(1, "Cannot write copy");
    assertThat(partialFiles()).isEmpty();
  }

  @Test
  void strangersAndASecondSenderLeaveTheTransferAlone() throws Exception {
    Running recv = sluice.start("recv shm://files copy");
    sluice.start("ping " + recv.address()).fails(1, "is not 'sluice serve'");
    Running send = sendingTo(recv);
    sluice.start("send shm://files " + MODULES).fails(1, "another sender");
    sluice.start("recv shm://files copy").fails(1, "in use");

    send.process().getOutputStream().close();

    send.succeeds();
    recv.succeeds();
    assertThat(sluice.file("copy")).hasSize(1000);
  }

  @Test
  void aTerminalGetsABar() throws Exception {
    Running neverRead = sluice.start("recv shm://files", _ -> {});
    Running send = sluice.startOnTerminal("send " + neverRead.address() + " " + MODULES);
    send.await(() -> send.output().matches("(?s).*\\d% \\[.*\\d/\\d+ MiB.*"));
  }

  @Test
  void aPathThatCannotBeUsedFailsAtOnce() throws Exception {
    sluice.start("send shm://files missing").fails(1, "missing: No such file");
    sluice.start("send shm://files .").fails(1, "is a folder");
    assertThat(
            sluice
                .start("recv shm://files missing/copy")
                .fails(1, "Cannot write missing/copy")
                .errors())
        .doesNotContain("listening");
  }
}
