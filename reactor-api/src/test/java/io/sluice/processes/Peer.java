package io.sluice.processes;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.Client;
import io.sluice.Connection;
import io.sluice.Node;
import io.sluice.Region;
import io.sluice.Settings;
import io.sluice.SluiceException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * The program of a {@link Child}: a node that obeys one command a line, and answers each with "ok
 * RESULT", "failed CODE MESSAGE" or "crashed THROWABLE". It exits when its input closes.
 */
final class Peer {
  private static final Duration PATIENCE = Duration.ofMinutes(10);

  private final Random random;
  private Settings.Builder settings = patientSettings();
  private final Scarcity scarcity = new Scarcity();
  private final List<Connection> held = new ArrayList<>();
  private final List<Region> regions = new ArrayList<>();
  private final Queue<FutureTask<Void>> loops = new ArrayDeque<>();
  private final AtomicLong rounds = new AtomicLong();
  private Node node = Node.create(settings.build());
  private Client client;
  private volatile boolean looping;
  private volatile String signalAtHandshake;

  private Peer(long seed) {
    random = new Random(seed);
  }

  private Settings.Builder patientSettings() {
    return Settings.builder()
        .accept(_ -> onHandshake())
        .connectTimeout(PATIENCE)
        .peerTimeout(PATIENCE)
        .closeTimeout(PATIENCE);
  }

  public static void main(String[] arguments) throws IOException {
    Peer peer = new Peer(Long.parseLong(arguments[0]));
    var commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = commands.readLine(); line != null; line = commands.readLine()) {
      System.out.println(peer.answer(line.split(" ", -1)).replace('\n', ' '));
    }
  }

  private String answer(String[] words) {
    try {
      return "ok " + obey(words);
    } catch (Throwable thrown) {
      Throwable cause = thrown instanceof ExecutionException ? thrown.getCause() : thrown;
      if (cause instanceof SluiceException failure) {
        return "failed " + failure.code() + " " + failure.getMessage();
      }
      System.getLogger("peer").log(System.Logger.Level.ERROR, words[0], cause);
      return "crashed " + cause;
    }
  }

  private Object obey(String[] words) throws Throwable {
    switch (words[0]) {
      case "serve" -> {
        return node.serve(words[1], Workload.service(node)).block().address();
      }
      case "visit" -> Workload.visit(node, words[1], random).block();
      case "cycle" -> cycle(words[1], Integer.parseInt(words[2]));
      case "hold" -> held.add(node.connect(words[1]).block());
      case "hold-from-worker" ->
          held.add(
              Mono.fromCallable(() -> node.connect(words[1]).block())
                  .subscribeOn(Schedulers.boundedElastic())
                  .block());
      case "client" -> client = node.client(words[1]);
      case "call" -> client.call(Workload.ECHO, new byte[1]).block();
      case "work" -> held.forEach(one -> Workload.round(node, one, random).block());
      case "release" -> {
        held.forEach(Connection::close);
        held.clear();
        regions.forEach(Region::close);
        regions.clear();
      }
      case "load" -> {
        Connection connection = node.connect(words[1]).block();
        held.add(connection);
        loop(() -> Workload.round(node, connection, random), Long.parseLong(words[2]));
      }
      case "churn" -> loop(() -> Workload.visit(node, words[1], random), Long.parseLong(words[2]));
      case "join" -> loops.remove().get();
      case "stop" -> {
        looping = false;
        while (!loops.isEmpty()) {
          loops.remove().get();
        }
        return rounds;
      }
      case "rounds" -> {
        return rounds;
      }
      case "allocate" -> node.allocate(Long.parseLong(words[1])).close();
      case "keep" -> regions.add(node.allocate(Long.parseLong(words[1])));
      case "echo" -> {
        byte[] message = new byte[Integer.parseInt(words[1])];
        held.forEach(one -> one.call(Workload.ECHO, message).block());
      }
      case "anonymous-kib" -> {
        return Memory.statusKib("RssAnon");
      }
      case "fork" -> {
        for (int i = Integer.parseInt(words[1]); i > 0; i--) {
          Shell.run("true");
        }
      }
      case "interrupt" ->
          held.forEach(one -> one.scheduler().schedule(() -> Thread.currentThread().interrupt()));
      case "set" -> set(words[1], Integer.parseInt(words[2]));
      case "reset" -> {
        scarcity.end();
        random.setSeed(Long.parseLong(words[1]));
        settings = patientSettings();
        renew();
      }
      case "property" -> System.setProperty(words[1], words[2]);
      case "renew" -> renew();
      case "leave" -> scarcity.leave(words[1], Integer.parseInt(words[2]));
      case "plenty" -> scarcity.end();
      case "at-next-handshake" -> signalAtHandshake = words[1];
      case "footprint" -> {
        return Footprint.of(node);
      }
      case "memory" -> {
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
          if (Footprint.runsSlowVerbs(thread)) {
            thread.join();
          }
        }
        return Memory.now();
      }
      default -> throw new IllegalArgumentException("No command is called " + words[0]);
    }
    return "";
  }

  /** Takes a signal after the peer's request has come, and before it is answered. */
  private boolean onHandshake() {
    String signal = signalAtHandshake;
    signalAtHandshake = null;
    if (signal != null) {
      Shell.signal(signal, ProcessHandle.current().pid());
    }
    return true;
  }

  private void cycle(String address, int times) {
    for (int i = 0; i < times; i++) {
      try (Connection connection = node.connect(address).block()) {
        connection.call(Workload.ECHO, new byte[1]).block();
      }
    }
  }

  /** Does one round now, and more on a thread of their own until "stop" or a failure. */
  private void loop(Supplier<Mono<Void>> round, long pauseMillis) {
    round.get().block();
    looping = true;
    FutureTask<Void> loop =
        new FutureTask<>(
            () -> {
              while (looping) {
                round.get().block();
                rounds.incrementAndGet();
                Thread.sleep(pauseMillis);
              }
              return null;
            });
    loops.add(loop);
    Thread.ofPlatform().daemon().start(loop);
  }

  private void set(String setting, int value) {
    switch (setting) {
      case "peerTimeout" -> settings.peerTimeout(Duration.ofMillis(value));
      case "connectTimeout" -> settings.connectTimeout(Duration.ofMillis(value));
      case "pollers" -> settings.pollers(value);
      case "depth" -> settings.depth(value);
      case "slotBytes" -> settings.slotBytes(value);
      default -> throw new IllegalArgumentException("No setting is called " + setting);
    }
    renew();
  }

  private void renew() {
    node.close();
    held.clear();
    node = Node.create(settings.build());
  }
}
