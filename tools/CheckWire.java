import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.sluice.Access;
import io.sluice.CallInfo;
import io.sluice.Caller;
import io.sluice.Codec;
import io.sluice.Connection;
import io.sluice.ErrorCode;
import io.sluice.Node;
import io.sluice.Region;
import io.sluice.RemoteRegion;
import io.sluice.Route;
import io.sluice.Service;
import io.sluice.Settings;
import io.sluice.SluiceException;
import io.sluice.Topic;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.util.retry.Retry;

/**
 * One end of {@code tools/check-wire}. The listener prints its addresses and the dialler reads
 * them. Then both take the same steps at once, so each is caller and handler, initiator and target.
 * It uses only the documented API, and by reflection what a build may lack, so that it runs on any.
 */
final class CheckWire {
  private static final int KIB = 1 << 10;
  private static final int MIB = 1 << 20;
  private static final Duration PEER_TIMEOUT = Duration.ofSeconds(3);
  private static final Duration PATIENCE = Duration.ofSeconds(15);

  /** Every size near a packet's and a slot's, since headers move the point at which each splits. */
  private static final int[] SIZES =
      IntStream.concat(
              IntStream.of(0, 1, 7, 64, 1000, 4 * KIB, 72 * KIB, MIB, MIB + 1, 5 * MIB + 3, 0),
              IntStream.of(16 * KIB, 36 * KIB)
                  .flatMap(edge -> IntStream.range(edge - 64, edge + 9)))
          .toArray();

  /** The same edges more sparsely, for work that waits for each answer. */
  private static final int[] FEW_SIZES = {
    1, 8, 4 * KIB, 16 * KIB - 1, 16 * KIB, 16 * KIB + 1, 36 * KIB, 36 * KIB + 1, 2 * MIB + 5
  };

  private static final int[] FLOOD_SIZES = {64, 0, 200, 64, 17 * KIB, 8, 1000, 64, 40 * KIB};
  private static final byte[] NOISE = noise(6 * MIB);

  /** Unlike plain bytes it has a type name, which a build that checks types sends. */
  private static final Codec<byte[]> NAMED_BYTES =
      Codec.utf8().map(text -> text.getBytes(ISO_8859_1), bytes -> new String(bytes, ISO_8859_1));

  private static final Route.OneWay<byte[]> DROP = Route.oneWay("drop", Codec.bytes());
  private static final Route.Call<byte[], byte[]> INVERT =
      Route.call("invert", Codec.bytes(), Codec.bytes());
  private static final Route.Stream<Integer, byte[]> PRODUCE =
      Route.stream("produce", Codec.int32(), Codec.bytes());
  private static final Route.Channel<byte[], byte[]> INVERT_ALL =
      Route.channel("invert-all", Codec.bytes(), Codec.bytes());
  private static final Route.Call<String, String> ACT =
      Route.call("act", Codec.utf8(), Codec.utf8());
  private static final Route.Stream<String, String> ACT_LATER =
      Route.stream("act-later", Codec.utf8(), Codec.utf8());
  private static final Route.Call<String, RemoteRegion> EXPOSE =
      Route.call("expose", Codec.utf8(), RemoteRegion.codec());
  private static final Route.Call<String, Integer> MEET =
      Route.call("meet", Codec.utf8(), Codec.int32());
  private static final Route.Stream<Integer, Topic.Delivery<byte[]>> HELD =
      Route.topic("held", Codec.int32(), Codec.bytes());
  private static final Route.Stream<String, Topic.Delivery<Integer>> DROPPED =
      Route.topic("dropped", Codec.utf8(), Codec.int32());
  private static final Map<String, String> HEADERS =
      Map.of("trace", "é→7", "long", "x".repeat(2000));

  private static final Logger HANDLER_LOG = Logger.getLogger("io.sluice.handler");

  private enum Role {
    LISTENER,
    DIALLER
  }

  private final Role role;
  private final String name;
  private final int own;
  private final int peer;
  private final Node node;
  private final Region shared;
  private final Map<String, Sinks.One<Object>> events = new ConcurrentHashMap<>();
  private String address;
  private Connection connection;

  private CheckWire(Role role, String scheme, boolean secret) {
    this.role = role;
    name = scheme + (secret ? " with a secret" : "");
    own = role == Role.LISTENER ? 1_000_000 : 2_000_000;
    peer = 3_000_000 - own;
    var settings = Settings.builder().peerTimeout(PEER_TIMEOUT);
    // At the default depth, the credits returned for one end's heartbeats would keep the connection
    // alive even if the other end sent none.
    node = Node.create((secret ? settings.secret(bytes(0, 32)).depth(64) : settings).build());
    shared = node.allocate(2 * Layout.AREA + Long.BYTES);
    fill(shared.slice(Layout.READABLE, Layout.AREA), own);
    if (role == Role.LISTENER) {
      String local = scheme.equals("shm") ? "shm://wire-" + secret : "tcp://127.0.0.1:0";
      IO.println(await(node.serve(local, service())).address());
    } else {
      address = Objects.requireNonNull(IO.readln(), "The listener gave no address.");
    }
  }

  /** The offsets in each end's exposed region. */
  private interface Layout {
    int AREA = 3 * MIB;
    int READABLE = 0;
    int WRITABLE = AREA;
    int COUNTER = 2 * AREA;
  }

  public static void main(String[] arguments) {
    Role role = Role.valueOf(arguments[0]);
    // The planned failure of a handler would otherwise look like a failure of the check.
    HANDLER_LOG.setFilter(line -> !String.valueOf(line.getThrown()).contains("is planned"));
    // A poller of a failed end must not keep its process alive.
    Thread.setDefaultUncaughtExceptionHandler(
        (_, failure) -> {
          failure.printStackTrace();
          Runtime.getRuntime().halt(1);
        });
    List<CheckWire> ends = new ArrayList<>();
    for (String scheme : List.of("shm", "tcp")) {
      ends.add(new CheckWire(role, scheme, false));
      ends.add(new CheckWire(role, scheme, true));
    }
    for (CheckWire end : ends) {
      end.step("connecting", () -> end.connect("first"));
      end.step("a channel of every size", end::channel);
      end.step("calls", () -> end.calls("calls"));
      end.step("errors", end::errors);
      end.step("topics", end::topics);
      end.step("deadlines and cancels", end::deadlinesAndCancels);
      end.step("one-sided work among messages", end::oneSidedAmongMessages);
    }
    // Only heartbeats keep the connections alive for this long, and every poller falls asleep.
    Mono.delay(PEER_TIMEOUT.plusSeconds(1)).block();
    for (CheckWire end : ends) {
      end.step("calls after idling", () -> end.calls("woken"));
      end.lastStep("a close by the dialler", () -> end.close(Role.DIALLER));
      end.step("connecting again", () -> end.connect("second"));
      end.step("an exchange", end::exchange);
      end.lastStep("a close by the listener", () -> end.close(Role.LISTENER));
      end.node.close();
      if (role == Role.DIALLER) {
        IO.println("  " + end.name + ": passed");
      }
    }
  }

  /** Runs a step, and waits for the peer to finish it too. */
  private void step(String step, Runnable work) {
    lastStep(step, work);
    lastStep(step, () -> meet("after " + step));
  }

  private void lastStep(String step, Runnable work) {
    try {
      work.run();
    } catch (RuntimeException failure) {
      throw new IllegalStateException(role + " on " + name + " failed in: " + step, failure);
    }
  }

  private Service service() {
    return Service.builder()
        .oneWay(
            DROP,
            (call, message) -> {
              raise(call.headers().get("event"), List.of(call.headers().get("trace"), message));
              return Mono.empty();
            })
        .call(INVERT, (call, request) -> headed(call).thenReturn(inverted(request)))
        .stream(PRODUCE, (call, seed) -> headed(call).thenMany(messages(seed, FEW_SIZES)))
        .channel(INVERT_ALL, (call, all) -> headed(call).thenMany(all.map(CheckWire::inverted)))
        .call(ACT, this::act)
        .stream(ACT_LATER, (call, action) -> Mono.just("first").concatWith(act(call, action)))
        .call(
            EXPOSE,
            (call, _) -> {
              Access[] rights = {Access.REMOTE_READ, Access.REMOTE_WRITE, Access.REMOTE_ATOMIC};
              return Mono.just(call.connection().expose(shared, rights).remote());
            })
        .stream(HELD, (call, seed) -> headed(call).thenMany(held(seed)))
        .stream(DROPPED, (_, _) -> dropped())
        .call(MEET, (_, place) -> event("at " + place).cast(Integer.class))
        .build();
  }

  private Mono<String> act(CallInfo call, String action) {
    return switch (action.split(" ")[0]) {
      case "empty" -> Mono.empty();
      case "refuse" -> Mono.error(SluiceException.application(42, "No: é→"));
      case "fail" -> Mono.error(new IllegalStateException("This failure is planned."));
      case "time" -> Mono.just(call.timeLeft().map(Duration::toMinutes).toString());
      case "hang" ->
          Mono.<String>never()
              .doOnSubscribe(_ -> raise(action, true))
              .doOnCancel(() -> raise("cancelled " + action, true));
      case "wait" -> {
        raise(action, true);
        yield Mono.delay(Duration.ofMillis(100)).thenReturn("waited");
      }
      default -> {
        raise(action, call.connection());
        yield Mono.just("welcome");
      }
    };
  }

  private static Mono<Void> headed(CallInfo call) {
    return HEADERS.equals(call.headers())
        ? Mono.empty()
        : Mono.error(SluiceException.application(1, "Wrong headers: " + call.headers()));
  }

  private void connect(String which) {
    if (role == Role.DIALLER) {
      connection = await(node.connect(address, service()));
      same("welcome", await(connection.call(ACT, which)));
    } else {
      connection = (Connection) await(event(which));
    }
  }

  private void channel() {
    Flux<byte[]> replies = headedCaller().channel(INVERT_ALL, messages(own, SIZES));
    await(expect(replies.limitRate(3).map(CheckWire::inverted), own, SIZES));
  }

  private void exchange() {
    await(expect(connection.exchange(messages(own, SIZES), Codec.bytes()), peer, SIZES));
  }

  private Caller headedCaller() {
    return connection
        .withHeader("trace", HEADERS.get("trace"))
        .withHeader("long", HEADERS.get("long"));
  }

  private void calls(String round) {
    Caller caller = headedCaller();
    for (int size : IntStream.concat(IntStream.of(0), IntStream.of(FEW_SIZES)).toArray()) {
      await(caller.withHeader("event", round + size).oneWay(DROP, bytes(own, size)));
      List<?> dropped = (List<?>) await(event(round + size));
      same(HEADERS.get("trace"), dropped.get(0));
      same(bytes(peer, size), dropped.get(1));
      await(invert(caller.withDeadline(PATIENCE), own, size));
    }
    await(expect(caller.stream(PRODUCE, own).limitRate(1), own, FEW_SIZES));
    await(Flux.range(0, 2000).flatMap(i -> invert(caller, own + i, i % 300), 500).then());
    await(Flux.range(0, 2000).flatMap(_ -> plainCall(), 500).then());
  }

  private Mono<?> plainCall() {
    return connection.call(ACT, "time").single().doOnNext(reply -> same("Optional.empty", reply));
  }

  private static Mono<?> invert(Caller caller, int seed, int size) {
    return caller
        .call(INVERT, bytes(seed, size))
        .single()
        .doOnNext(reply -> same(bytes(seed, size), inverted(reply)));
  }

  private void errors() {
    same(null, await(connection.call(ACT, "empty")));
    for (Publisher<String> call :
        List.of(connection.call(ACT, "refuse"), connection.stream(ACT_LATER, "refuse"))) {
      SluiceException refusal = fails(ErrorCode.APPLICATION, call);
      same(42, refusal.applicationCode());
      same(true, refusal.getMessage().contains("No: é→"));
      same(false, refusal.neverRan());
    }
    fails(ErrorCode.HANDLER_FAILED, connection.call(ACT, "fail"));
    Mono<?> unknown = connection.call(Route.call("absent", Codec.utf8(), Codec.utf8()), "");
    same(true, fails(ErrorCode.UNKNOWN_ROUTE, unknown).neverRan());
    Flux<?> wrongKind = connection.stream(Route.stream("act", Codec.utf8(), Codec.utf8()), "");
    same(true, fails(ErrorCode.WRONG_CALL_KIND, wrongKind).neverRan());
  }

  private static Flux<Topic.Delivery<byte[]>> held(int seed) {
    Topic<byte[]> topic = Topic.holding(Codec.bytes(), 4);
    topic.publish(messages(seed, SIZES)).subscribe(null, topic::fail, topic::complete);
    return topic.deliveries();
  }

  /** A new topic, which has lost all but 3 of 100 messages before they are requested, and fails. */
  private static Flux<Topic.Delivery<Integer>> dropped() {
    Topic<Integer> topic = Topic.dropping(Codec.int32(), 3);
    return topic
        .deliveries()
        .doOnSubscribe(
            _ -> {
              IntStream.range(0, 100).forEach(topic::tryPublish);
              topic.fail(SluiceException.application(7, "closed"));
            });
  }

  private void topics() {
    Flux<Topic.Delivery<byte[]>> held = headedCaller().stream(HELD, own).limitRate(3);
    await(
        expect(
            held.doOnNext(got -> same(0L, got.missed())).map(Topic.Delivery::message), own, SIZES));
    List<String> once = List.of("97 then 97", "0 then 98", "0 then 99");
    same(once, untilClosed(connection.stream(DROPPED, "")));

    Method follow =
        Arrays.stream(Topic.class.getMethods())
            .filter(method -> method.getName().equals("follow") && method.getParameterCount() == 5)
            .findAny()
            .orElse(null);
    boolean peerNumbers = meet("numbering", follow == null ? 0 : 1) == 1;
    if (follow != null) {
      List<String> twice = new ArrayList<>(once);
      twice.addAll(List.of(Long.MAX_VALUE + " then 97", "0 then 98", "0 then 99"));
      same(
          twice,
          untilClosed(
              followTwice(follow)
                  .doOnNext(got -> same(peerNumbers ? got.message() : -1L, sequenceOf(got)))));
    }
  }

  /** The second call finds another topic, so no peer can count what lies between the two. */
  @SuppressWarnings("unchecked")
  private Flux<Topic.Delivery<Integer>> followTwice(Method follow) {
    Retry once = Retry.max(1).onRetryExhaustedThrow((_, last) -> last.failure());
    return Mono.fromCallable(
            () -> {
              Object next = follow.getParameterTypes()[3].getMethod("next").invoke(null);
              return follow.invoke(null, connection, DROPPED, "", next, once);
            })
        .flatMapMany(deliveries -> (Flux<Topic.Delivery<Integer>>) deliveries);
  }

  private static Object sequenceOf(Topic.Delivery<?> delivery) {
    try {
      return Topic.Delivery.class.getMethod("sequence").invoke(delivery);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  private static List<String> untilClosed(Flux<Topic.Delivery<Integer>> deliveries) {
    List<String> all = new ArrayList<>();
    Flux<?> noted = deliveries.doOnNext(got -> all.add(got.missed() + " then " + got.message()));
    same(7, fails(ErrorCode.APPLICATION, noted).applicationCode());
    return all;
  }

  private void deadlinesAndCancels() {
    same("Optional[10]", await(connection.withDeadline(Duration.ofSeconds(630)).call(ACT, "time")));
    Caller hurried = connection.withDeadline(Duration.ofMillis(300));
    fails(ErrorCode.DEADLINE_EXCEEDED, hurried.call(ACT, "hang until the deadline"));
    await(event("cancelled hang until the deadline"));

    var call = connection.call(ACT, "hang in a call").subscribe();
    var stream = connection.stream(ACT_LATER, "hang in a stream").subscribe();
    await(Mono.when(event("hang in a call"), event("hang in a stream")));
    meet("hanging");
    call.dispose();
    stream.dispose();
    await(Mono.when(event("cancelled hang in a call"), event("cancelled hang in a stream")));

    // The cancel crosses replies that are on their way, some of them in chunks.
    Flux<byte[]> endless = headedCaller().channel(INVERT_ALL, messages(own, FLOOD_SIZES).repeat());
    await(
        expect(endless.take(FLOOD_SIZES.length, false).map(CheckWire::inverted), own, FLOOD_SIZES));
  }

  private void oneSidedAmongMessages() {
    RemoteRegion remote = await(connection.call(EXPOSE, ""));
    AtomicBoolean flooding = new AtomicBoolean(true);
    AtomicLong sent = new AtomicLong();
    Flux<byte[]> flood =
        Flux.generate(
            sink -> {
              if (flooding.get()) {
                sink.next(floodMessage(own, sent.getAndIncrement()));
              } else {
                sink.complete();
              }
            });
    Mono<Long> received =
        connection
            .exchange(flood, NAMED_BYTES)
            .index()
            .doOnNext(
                message -> {
                  same(floodMessage(peer, message.getT1()), message.getT2());
                  if (message.getT1() == 100) {
                    raise("flooded", true);
                  }
                })
            .count()
            .cache();
    Mono<Void> floodFailure = received.then(Mono.never());
    int rounds = 4;
    Mono<List<Integer>> notified =
        connection
            .notifications()
            .take(rounds * FEW_SIZES.length)
            .doOnNext(this::checkWritten)
            .collectList()
            .cache();
    notified.subscribe(null, _ -> {});
    await(event("flooded").then().or(floodFailure));

    Region local = node.allocate(3 * Layout.AREA);
    for (int round = 0; round < rounds; round++) {
      Mono<Void> work =
          Mono.when(
              reads(remote, local, round), writes(remote, local, round), atomics(remote, round));
      await(work.or(floodFailure));
      // The next round's writes must not land before this round's are checked.
      await(
          event("written " + ((round + 1) * FEW_SIZES.length - 1)).or(notified.then(Mono.never())));
      meet("round " + round);
    }
    same(IntStream.range(0, rounds * FEW_SIZES.length).boxed().toList(), await(notified));
    same(rounds * 100L, shared.segment().get(JAVA_LONG, Layout.COUNTER));
    flooding.set(false);
    int count = await(received).intValue();
    same(meet("the flood's end", sent.intValue()), count);
  }

  private static byte[] floodMessage(int seed, long index) {
    return bytes(seed + (int) index, FLOOD_SIZES[(int) (index % FLOOD_SIZES.length)]);
  }

  /** Where transfer {@code index} goes in an area: after those before it, so mostly unaligned. */
  private static int offset(int index) {
    return Arrays.stream(FEW_SIZES, 0, index).sum();
  }

  private Mono<Void> reads(RemoteRegion remote, Region local, int round) {
    byte[] source = bytes(peer, Layout.AREA);
    return Flux.range(0, FEW_SIZES.length)
        .flatMap(
            index -> {
              Region into = local.slice(offset(index), FEW_SIZES[index]);
              int from = offset(index) + 1001 * round;
              byte[] expected = Arrays.copyOfRange(source, from, from + FEW_SIZES[index]);
              into.segment().fill((byte) 0);
              return connection
                  .read(remote, Layout.READABLE + from, into)
                  .doOnSuccess(_ -> same(expected, contents(into)));
            })
        .then();
  }

  /** Writes each place and reads it back, then writes it again with a notification. */
  private Mono<Void> writes(RemoteRegion remote, Region local, int round) {
    return Flux.range(0, FEW_SIZES.length)
        .concatMap(
            index -> {
              int value = round * FEW_SIZES.length + index;
              int at = Layout.WRITABLE + offset(index);
              Region from = local.slice(Layout.AREA + offset(index), FEW_SIZES[index]);
              Region back = local.slice(2 * Layout.AREA + offset(index), FEW_SIZES[index]);
              fill(from, own - 1 - value);
              return connection
                  .write(remote, at, from)
                  .then(connection.read(remote, at, back))
                  .doOnSuccess(
                      _ -> {
                        same(contents(from), contents(back));
                        fill(from, own + value);
                      })
                  .then(connection.writeAndNotify(remote, at, from, value));
            })
        .then();
  }

  private void checkWritten(int value) {
    int index = value % FEW_SIZES.length;
    Region place = shared.slice(Layout.WRITABLE + offset(index), FEW_SIZES[index]);
    same(bytes(peer + value, FEW_SIZES[index]), contents(place));
    raise("written " + value, true);
  }

  /** Adds 100 to the peer's counter, in steps of an add, a swap that fails and one that works. */
  private Mono<Void> atomics(RemoteRegion remote, int round) {
    return Flux.range(10 * round, 10)
        .map(step -> 10L * step)
        .concatMap(
            start ->
                Flux.concat(
                        connection.fetchAndAdd(remote, Layout.COUNTER, 3),
                        connection.compareAndSwap(remote, Layout.COUNTER, -1, -2),
                        connection.compareAndSwap(remote, Layout.COUNTER, start + 3, start + 10))
                    .collectList()
                    .doOnNext(held -> same(List.of(start, start + 3, start + 3), held)))
        .then();
  }

  /** The closer shuts down while it answers a call, which must finish. Neither end sees a loss. */
  private void close(Role closer) {
    String action = "wait for " + closer;
    if (role == closer) {
      await(event(action));
      await(connection.shutdown(PATIENCE));
    } else {
      same("waited", await(connection.call(ACT, action)));
    }
    await(connection.onClose());
  }

  private void meet(String place) {
    meet(place, 0);
  }

  /** Waits until the peer is at {@code place} too, and returns the value that it brought. */
  private int meet(String place, int value) {
    raise("at " + place, value);
    return await(connection.call(MEET, place));
  }

  private void raise(String event, Object value) {
    events.computeIfAbsent(event, _ -> Sinks.one()).tryEmitValue(value);
  }

  private Mono<Object> event(String event) {
    return events.computeIfAbsent(event, _ -> Sinks.one()).asMono();
  }

  private static <T> T await(Mono<T> work) {
    return work.block(PATIENCE);
  }

  private static SluiceException fails(ErrorCode code, Publisher<?> call) {
    SluiceException failure =
        await(
            Flux.from(call)
                .then(Mono.<SluiceException>error(new IllegalStateException("Expected " + code)))
                .onErrorResume(SluiceException.class, Mono::just));
    same(code, failure.code());
    return failure;
  }

  private static Flux<byte[]> messages(int seed, int[] sizes) {
    return Flux.range(0, sizes.length).map(index -> bytes(seed + index, sizes[index]));
  }

  private static Mono<?> expect(Flux<byte[]> messages, int seed, int[] sizes) {
    return messages
        .index((index, message) -> Map.entry(index.intValue(), message))
        .doOnNext(got -> same(bytes(seed + got.getKey(), sizes[got.getKey()]), got.getValue()))
        .count()
        .doOnNext(count -> same(sizes.length, count.intValue()));
  }

  private static void same(Object expected, Object actual) {
    if (Objects.deepEquals(expected, actual)) {
      return;
    }
    throw new IllegalStateException(
        expected instanceof byte[] wanted && actual instanceof byte[] got
            ? "Expected %d bytes and got %d, which differ at byte %d."
                .formatted(wanted.length, got.length, Arrays.mismatch(wanted, got))
            : "Expected " + expected + ", and got " + actual + ".");
  }

  private static byte[] noise(int size) {
    byte[] noise = new byte[size];
    new SplittableRandom(1).nextBytes(noise);
    return noise;
  }

  /** Bytes that both ends can derive. Copying them is cheap enough to keep a link saturated. */
  private static byte[] bytes(int seed, int size) {
    int from = Math.floorMod(seed, NOISE.length - size);
    return Arrays.copyOfRange(NOISE, from, from + size);
  }

  private static byte[] inverted(byte[] bytes) {
    byte[] inverted = new byte[bytes.length];
    for (int i = 0; i < bytes.length; i++) {
      inverted[i] = (byte) ~bytes[i];
    }
    return inverted;
  }

  private static void fill(Region region, int seed) {
    region.segment().copyFrom(MemorySegment.ofArray(bytes(seed, (int) region.size())));
  }

  private static byte[] contents(Region region) {
    return region.segment().toArray(JAVA_BYTE);
  }
}
