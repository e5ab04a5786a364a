package io.sluice.perf.demo;

import io.sluice.Access;
import io.sluice.Codec;
import io.sluice.Node;
import io.sluice.Region;
import io.sluice.RemoteRegion;
import io.sluice.Route;
import io.sluice.Service;
import io.sluice.SluiceException;
import io.sluice.perf.bench.BenchService;
import io.sluice.perf.cli.Nodes;
import io.sluice.verbs.Address;
import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.atomic.AtomicLong;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The demo's second process: what {@code sluice serve} answers, and an endless publisher. */
public final class DemoServer {
  static final Route.Stream<Integer, Long> NUMBERS =
      Route.stream("demo.numbers", Codec.int32(), Codec.int64());
  static final Route.Call<Integer, Long> PRODUCED =
      Route.call("demo.produced", Codec.int32(), Codec.int64());
  static final Route.Call<Integer, RemoteRegion> NOTICE =
      Route.call("demo.notice", Codec.int32(), RemoteRegion.codec());
  static final Route.Call<Integer, String> NOTICE_TEXT =
      Route.call("demo.notice-text", Codec.int32(), Codec.utf8());

  private static final int NOTICE_BYTES = 256;

  @Parameters private String address = "";
  @Mixin private Nodes nodes = new Nodes();

  private DemoServer() {}

  /** Prints its address, or why it has none. It lives until its input ends, so never alone. */
  public static void main(String[] args) throws IOException {
    DemoServer options = new DemoServer();
    new CommandLine(options).parseArgs(args);
    try (Node node = options.nodes.listening(Address.parse(options.address))) {
      AtomicLong produced = new AtomicLong();
      Region notice = node.allocate(NOTICE_BYTES);
      notice.segment().setString(0, "written by process " + ProcessHandle.current().pid());
      Service service =
          BenchService.on(node, true).stream(
                  NUMBERS,
                  (_, _) -> Flux.<Long>generate(sink -> sink.next(produced.incrementAndGet())))
              .call(PRODUCED, (_, _) -> Mono.just(produced.get()))
              .call(
                  NOTICE,
                  (call, _) ->
                      Mono.just(
                          call.connection()
                              .expose(notice, Access.REMOTE_READ, Access.REMOTE_WRITE)
                              .remote()))
              .call(NOTICE_TEXT, (_, _) -> Mono.just(notice.segment().getString(0)))
              .build();
      System.out.println(Nodes.await(node.serve(options.address, service)).address());
      System.in.transferTo(OutputStream.nullOutputStream());
    } catch (SluiceException | ParameterException e) {
      System.out.println(e.getMessage());
    }
  }
}
