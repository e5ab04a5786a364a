package io.sluice.verbs.conformance;

import static io.sluice.verbs.CompletionStatus.REM_ACCESS_ERR;
import static io.sluice.verbs.CompletionStatus.SUCCESS;
import static io.sluice.verbs.ConnectionEvent.Type.DISCONNECTED;
import static io.sluice.verbs.ConnectionEvent.Type.ESTABLISHED;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.verbs.CompletionKind;
import io.sluice.verbs.ConnectParameters;

/** The two ends of a connection. The client sends first, as iWARP requires. */
record Pair(Side client, Side server) {
  private static final long PROBE = 0x5151;

  Pair accept(ConnectParameters parameters) {
    server.endpoint.accept(parameters);
    client.expect(ESTABLISHED);
    server.expect(ESTABLISHED);
    return this;
  }

  Pair reversed() {
    return new Pair(server, client);
  }

  /**
   * Sends one message. That shows that the connection works, and that earlier WRITEs are placed.
   */
  void probe() {
    Memory inbox = server.receive(PROBE, 24);
    Memory message = client.send(PROBE, 24);
    client.expect(PROBE, CompletionKind.SEND);
    assertThat(server.expect(PROBE, CompletionKind.RECEIVE).length()).isEqualTo(24);
    inbox.assertHolds(message);
  }

  /** Disconnects from the client. On InfiniBand and RoCE the server has to answer in kind. */
  void disconnect() {
    client.endpoint.disconnect();
    server.expect(DISCONNECTED);
    server.endpoint.disconnect();
    client.expect(DISCONNECTED);
  }

  /** Expects a WRITE with this key to be refused, and {@code target} to stay as it is. */
  void expectWriteRefused(Memory target, long address, int key) {
    byte[] before = target.bytes();
    client.write(PROBE, client.memory(8), address, key);
    client.expectFault(PROBE, REM_ACCESS_ERR);
    assertThat(target.bytes()).isEqualTo(before);
  }

  /** Expects a READ with this key to be refused, and to fetch nothing. */
  void expectReadRefused(long address, int key) {
    Memory sink = client.memory(8);
    client.read(PROBE, sink, address, key);
    client.expectFault(PROBE, REM_ACCESS_ERR);
    if (client.isIwarp()) {
      assertThat(client.next().status()).isNotEqualTo(SUCCESS);
    }
    sink.assertUntouched();
  }
}
