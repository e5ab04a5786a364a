package io.sluice.examples;

import io.sluice.fabrics.Fabrics;
import io.sluice.verbs.Access;
import io.sluice.verbs.Address;
import io.sluice.verbs.Completion;
import io.sluice.verbs.CompletionKind;
import io.sluice.verbs.CompletionQueue;
import io.sluice.verbs.CompletionStatus;
import io.sluice.verbs.ConnectParameters;
import io.sluice.verbs.ConnectionEvent;
import io.sluice.verbs.Endpoint;
import io.sluice.verbs.Fabric;
import io.sluice.verbs.MemoryRegion;
import io.sluice.verbs.ProtectionDomain;
import io.sluice.verbs.QueuePair;
import io.sluice.verbs.QueuePairSpec;
import io.sluice.verbs.ReceiveBatch;
import io.sluice.verbs.SendBatch;
import io.sluice.verbs.ServiceType;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One SEND through the verbs alone, with no node and no Reactor. One thread drives both ends. */
public final class PlainVerbs {
  private static final int BYTES = 64;
  private static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final ConnectParameters TERMS = ConnectParameters.of(new byte[0], 1);

  private record End(QueuePair queuePair, MemoryRegion region) {}

  private final MemorySegment outbox;
  private final MemorySegment inbox;
  private final List<CompletionQueue> queues = new ArrayList<>();
  private final Map<Endpoint, End> senders = new HashMap<>();
  private boolean received;

  private PlainVerbs(Arena arena) {
    outbox = arena.allocate(BYTES);
    inbox = arena.allocate(BYTES);
    outbox.setString(0, "Hello, verbs");
  }

  /** Takes an address, by default {@code shm://verbs}. */
  public static void main(String[] arguments) {
    Address address = Address.parse(arguments.length > 0 ? arguments[0] : "shm://verbs");
    // The fabric closes first, with all that was made from it, and only then is the memory freed.
    try (Arena arena = Arena.ofShared();
        Fabric fabric = Fabrics.open(address.scheme())) {
      Address listening = fabric.listen(address, 1, ServiceType.RELIABLE).address();
      fabric.resolve(listening, PATIENCE, ServiceType.RELIABLE);
      new PlainVerbs(arena).drive(fabric);
    }
  }

  private void drive(Fabric fabric) {
    long start = System.nanoTime();
    while (!received) {
      if (System.nanoTime() - start > PATIENCE.toNanos()) {
        throw new IllegalStateException("Nothing arrived within " + PATIENCE + ".");
      }
      fabric.progress();
      fabric.pollEvents(this::onEvent);
      queues.forEach(queue -> queue.poll(this::onCompletion, 16));
    }
    System.out.println("Received: " + inbox.getString(0));
  }

  private void onEvent(ConnectionEvent event) {
    Endpoint endpoint = event.endpoint();
    switch (event.type()) {
      case ADDR_RESOLVED -> {}
      case ROUTE_RESOLVED -> {
        senders.put(endpoint, open(endpoint, outbox));
        endpoint.connect(TERMS);
      }
      case CONNECT_REQUEST -> {
        postReceive(open(endpoint, inbox));
        endpoint.accept(TERMS);
      }
      case ESTABLISHED -> {
        End sender = senders.get(endpoint);
        if (sender != null) {
          postSend(sender);
        }
      }
      default -> throw new IllegalStateException(event.type() + ": " + event.explanation());
    }
  }

  private End open(Endpoint endpoint, MemorySegment memory) {
    ProtectionDomain domain = endpoint.device().allocateDomain();
    queues.add(endpoint.device().createCompletionQueue(2));
    return new End(
        endpoint.createQueuePair(domain, QueuePairSpec.of(queues.getLast(), 1, 1)),
        domain.register(memory, Set.of(Access.LOCAL_WRITE)));
  }

  private static void postReceive(End end) {
    ReceiveBatch batch = new ReceiveBatch(1, 1);
    batch.receive(1).buffer(end.region(), 0, BYTES);
    if (end.queuePair().post(batch) < batch.size()) {
      throw end.queuePair().postFailure();
    }
  }

  private static void postSend(End end) {
    SendBatch batch = new SendBatch(1, 1);
    batch.send(2).buffer(end.region(), 0, BYTES).signalled();
    if (end.queuePair().post(batch) < batch.size()) {
      throw end.queuePair().postFailure();
    }
  }

  private void onCompletion(Completion completion) {
    if (completion.status() != CompletionStatus.SUCCESS) {
      throw new IllegalStateException("A request failed: " + completion.status().explanation());
    }
    received |= completion.kind() == CompletionKind.RECEIVE;
  }
}
