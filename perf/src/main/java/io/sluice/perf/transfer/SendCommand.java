package io.sluice.perf.transfer;

import io.sluice.Caller;
import io.sluice.Node;
import io.sluice.Settings;
import io.sluice.SluiceException;
import io.sluice.perf.cli.Failure;
import io.sluice.perf.cli.Formats;
import io.sluice.perf.cli.Nodes;
import io.sluice.perf.cli.Tty;
import io.sluice.verbs.Address;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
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
      description = "What to send; - is standard input.")
  private Path file = Path.of("-");

  @Mixin private Nodes nodes = new Nodes(Settings.Idle.SLEEP);

  @Override
  public Integer call() throws IOException {
    boolean piped = file.toString().equals("-");
    if (!piped && Files.isDirectory(file)) {
      throw new Failure(file + " is a folder. Send one file, or pipe in an archive made by tar.");
    }
    long length =
        !piped && Files.isRegularFile(file) ? Files.size(file) : FileTransfer.UNKNOWN_LENGTH;
    String summary;
    try (InputStream input =
            piped ? new FileInputStream(FileDescriptor.in) : Files.newInputStream(file);
        Node node = nodes.create()) {
      Caller receiver =
          Nodes.connect(node, address, "recv")
              .withHeader(FileTransfer.LENGTH, Long.toString(length));
      boolean typed = piped && Tty.isStandardInput();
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

  private Flux<byte[]> chunks(InputStream input) {
    return Flux.<byte[]>generate(
            sink -> {
              try {
                byte[] chunk = new byte[FileTransfer.CHUNK_BYTES];
                int read = input.read(chunk);
                if (read < 0) {
                  sink.complete();
                } else {
                  sink.next(read == chunk.length ? chunk : Arrays.copyOf(chunk, read));
                }
              } catch (IOException e) {
                sink.error(new Failure("Cannot read " + file + ": " + Failure.reason(e) + ".", e));
              }
            })
        .subscribeOn(Schedulers.boundedElastic())
        .limitRate(FileTransfer.CHUNKS_AHEAD);
  }
}
