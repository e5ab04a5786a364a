package io.sluice.perf.compare.contenders;

import io.aeron.driver.MediaDriver;
import io.sluice.perf.compare.contenders.AeronPipe.AeronStream;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.nio.file.Path;
import java.util.function.LongConsumer;
import org.agrona.concurrent.AgentInvoker;

/** Aeron over UDP on loopback, with a driver in each process. */
public final class AeronUdp extends Polled {
  private static final int TERM_BYTES = 4 << 20;
  private static final int WINDOW_BYTES = 2 << 20;
  private static final int MTU_BYTES = 16 << 10;

  @Override
  public String serve(WorkSpec work) throws SocketException {
    int requests;
    int replies;
    InetSocketAddress anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    try (DatagramSocket first = new DatagramSocket(anyPort);
        DatagramSocket second = new DatagramSocket(anyPort)) {
      requests = first.getLocalPort();
      replies = second.getLocalPort();
    }
    answer(work, () -> new Invoking(work, work.folder().resolve("server"), replies, requests));
    return requests + ":" + replies;
  }

  @Override
  public RoundDriver connect(WorkSpec work, String address) {
    String[] ports = address.split(":", 2);
    return drive(
        work,
        new Invoking(
            work,
            work.folder().resolve("client"),
            Integer.parseInt(ports[0]),
            Integer.parseInt(ports[1])));
  }

  private static AeronStream lane(int port) {
    return new AeronStream("aeron:udp?interface=127.0.0.1|endpoint=127.0.0.1:" + port, 1);
  }

  /** Runs the driver whenever the application has to wait, so streams fill their datagrams. */
  private static final class Invoking implements PolledPipe {
    private final AgentInvoker driver;
    private final AeronPipe pipe;

    Invoking(WorkSpec work, Path folder, int outPort, int inPort) {
      driver =
          MediaDriver.launch(
                  AeronPipe.driverIn(folder)
                      .publicationTermBufferLength(TERM_BYTES)
                      .mtuLength(MTU_BYTES)
                      .initialWindowLength(WINDOW_BYTES)
                      .socketRcvbufLength(WINDOW_BYTES)
                      .socketSndbufLength(WINDOW_BYTES))
              .sharedAgentInvoker();
      pipe = new AeronPipe(work, folder, driver, lane(outPort), lane(inPort));
    }

    @Override
    public boolean offer(long sequence) {
      boolean taken = pipe.offer(sequence);
      if (!taken) {
        driver.invoke();
      }
      return taken;
    }

    @Override
    public int poll(LongConsumer receiver) {
      driver.invoke();
      return pipe.poll(receiver);
    }
  }
}
