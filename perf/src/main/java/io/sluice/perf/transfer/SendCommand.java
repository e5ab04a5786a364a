package io.sluice.perf.transfer;

import io.sluice.Caller;
import io.sluice.Node;
import io.sluice.Settings;
import io.sluice.SluiceException;
import io.sluice.perf.cli.Failure;
import io.sluice.perf.cli.Formats;
import io.sluice.perf.cli.Nodes;
import io.sluice.perf.files.FileNames;
import io.sluice.perf.files.FileSource;
import io.sluice.verbs.Address;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;

/** {@code sluice send}. */
@Command(name = "send", description = "Send a file, or standard input, to sluice recv.")
@SuppressWarnings("NullAway.Init")
public final class SendCommand implements Callable<Integer> {
  @Parameters(index = "0", paramLabel = "ADDRESS", description = "Where sluice recv listens.")
  private Address address;

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "FILE",
      converter = FileNames.OfFile.class,
      description = "What to send; - is standard input.")
  private Path file = FileNames.STANDARD;

  @Mixin private Nodes nodes = new Nodes(Settings.Idle.SLEEP);

  @Override
  public Integer call() throws IOException {
    String summary;
    try (FileSource input = FileSource.open(file);
        Node node = nodes.connecting(address)) {
      long length = input.size().orElse(FileTransfer.UNKNOWN_LENGTH);
      Caller receiver =
          Nodes.connect(node, address, "recv")
              .withHeader(FileTransfer.LENGTH, Long.toString(length));
      boolean typed = input.isTerminal();
      if (typed) {
        System.err.println("sending what you type; Ctrl-D ends it");
      }
      try (FileTransfer transfer = new FileTransfer(length, typed)) {
        long written = send(receiver, chunks(input).doOnNext(transfer::add));
        if (written != transfer.bytes()) {
          throw new Failure(
              Formats.format(
                  "%,d bytes were sent and %,d written. Report this as a bug.",
                  transfer.bytes(), written));
        }
        summary = transfer.summary();
      }
    }
    System.err.println("sent " + summary);
    return 0;
  }

  private long send(Caller receiver, Flux<byte[]> chunks) {
    try {
      return Nodes.await(
          Nodes.expecting("recv", address, receiver.channel(FileTransfer.ROUTE, chunks).single()));
    } catch (SluiceException e) {
      throw new Failure("The receiver did not confirm the transfer. " + e.getMessage(), e);
    }
  }

  private static Flux<byte[]> chunks(FileSource input) {
    return Flux.<byte[]>generate(
            sink -> {
              byte[] chunk = new byte[FileTransfer.CHUNK_BYTES];
              int read = input.read(chunk);
              if (read < 0) {
                sink.complete();
              } else {
                sink.next(read == chunk.length ? chunk : Arrays.copyOf(chunk, read));
              }
            })
        .subscribeOn(Schedulers.boundedElastic())
        .limitRate(FileTransfer.CHUNKS_AHEAD);
  }
}
