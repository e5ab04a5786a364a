package io.sluice.verbs.conformance;

import static io.sluice.verbs.Access.LOCAL_WRITE;
import static io.sluice.verbs.Access.REMOTE_WRITE;
import static io.sluice.verbs.Access.WINDOW_BIND;
import static io.sluice.verbs.conformance.Refusals.assertUnsupported;

import io.sluice.verbs.CompletionKind;
import io.sluice.verbs.Feature;
import io.sluice.verbs.MemoryWindow;
import io.sluice.verbs.SendRequest;
import java.util.Optional;
import java.util.Set;

/** A window through which the client may write to the middle third of the server's memory. */
record Grant(Pair pair, Memory memory, MemoryWindow window) {
  static final int BYTES = 64;

  /** Binds a window and writes through it; or, on a device without one, asserts the refusal. */
  static Optional<Grant> open(Pair pair, MemoryWindow.Type type) {
    Side server = pair.server();
    Feature feature = type == MemoryWindow.Type.ONE ? Feature.WINDOW_TYPE_1 : Feature.WINDOW_TYPE_2;
    if (!server.has(feature)) {
      assertUnsupported(feature, () -> server.domain.allocateWindow(type));
      return Optional.empty();
    }
    pair.probe();
    Memory memory = server.memory(3 * BYTES, LOCAL_WRITE, WINDOW_BIND);
    Grant grant = new Grant(pair, memory, server.domain.allocateWindow(type));
    grant.bind(BYTES);
    grant.assertWritable();
    return Optional.of(grant);
  }

  long address() {
    return memory.address() + BYTES;
  }

  int key() {
    return window.remoteKey();
  }

  void bind(int length) {
    var binding =
        new SendRequest.Binding(window, memory.region, BYTES, length, Set.of(REMOTE_WRITE));
    pair.server().post(batch -> batch.bind(1, binding).signalled());
    pair.server().expect(1, CompletionKind.BIND_WINDOW);
  }

  void assertWritable() {
    Memory source = pair.client().memory(BYTES);
    pair.client().write(2, source, address(), key());
    pair.client().expect(2, CompletionKind.WRITE);
    pair.probe();
    memory.assertHoldsOnly(BYTES, source);
  }

  void assertRevoked(int key) {
    pair.expectWriteRefused(memory, address(), key);
  }
}
