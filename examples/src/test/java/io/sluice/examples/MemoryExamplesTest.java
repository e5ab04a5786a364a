package io.sluice.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.sluice.Counter;
import io.sluice.Node;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The examples of one-sided access, raw mode and plain verbs. */
class MemoryExamplesTest {
  private final String address = "shm://memory-examples-" + ProcessHandle.current().pid();
  @AutoClose private final Node server = Node.create();
  @AutoClose private final Node client = Node.create();

  @Test
  void theKeyValueTablePrintsItsLookUps() {
    assertThat(Printed.by(() -> KeyValueTable.main(new String[] {address})))
        .containsExactly("Japan: Tokyo", "France: Paris", "Atlantis: not found");
  }

  @Test
  void aFullTableIsSearchedWithoutAMessageToItsServer() {
    KeyValueTable table = new KeyValueTable(server, 8);
    // Their hashes are 16 apart, so all start in one bucket.
    IntStream.range(0, 8).forEach(i -> table.put(Character.toString('A' + 16 * i), "é" + i));
    KeyValueTable.Reader reader = readerOf(table);

    for (int i = 0; i < 8; i++) {
      assertThat(reader.get(Character.toString('A' + 16 * i)).block()).isEqualTo("é" + i);
    }
    assertThat(reader.get("absent").block()).isNull();
    assertThat(server.counters().get(Counter.MESSAGES_RECEIVED)).isZero();
    assertThatIllegalStateException().isThrownBy(() -> table.put("ninth", ""));
    assertThatIllegalArgumentException().isThrownBy(() -> table.put("A", "x".repeat(122)));
  }

  @Test
  void aLookUpNeverSeesHalfAnUpdate() {
    KeyValueTable table = new KeyValueTable(server, 1);
    table.put("key", "a".repeat(119));
    KeyValueTable.Reader reader = readerOf(table);
    AtomicBoolean over = new AtomicBoolean();
    CompletableFuture<Void> updates =
        CompletableFuture.runAsync(
            () -> {
              for (int i = 0; !over.get(); i++) {
                table.put("key", (i % 2 == 0 ? "b" : "a").repeat(119));
                Thread.onSpinWait();
              }
            });
    try {
      assertThat(reader.get("key").repeat(199).collectList().block())
          .hasSize(200)
          .isSubsetOf("a".repeat(119), "b".repeat(119));
    } finally {
      over.set(true);
      updates.join();
    }
  }

  private KeyValueTable.Reader readerOf(KeyValueTable table) {
    return table.serve(server, address).then(KeyValueTable.Reader.connect(client, address)).block();
  }

  @Test
  void theRemoteCounterGivesNoTicketTwice() {
    assertThat(Printed.by(() -> RemoteCounter.main(new String[] {address})))
        .containsExactly("3 clients drew 300 different tickets.", "The counter is at 300.");
  }

  @Test
  void rpingAnswersItself() {
    Rping.serve(server, address).block();

    assertThat(Printed.by(() -> Rping.main(new String[] {"client", address})))
        .hasSize(10)
        .endsWith("ping data: rdma-ping-9");
  }

  @Test
  void plainVerbsDeliverTheirMessage() {
    assertThat(Printed.by(() -> PlainVerbs.main(new String[] {address})))
        .containsExactly("Received: Hello, verbs");
  }
}
