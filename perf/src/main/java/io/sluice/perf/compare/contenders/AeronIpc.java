package io.sluice.perf.compare.contenders;

import io.aeron.CommonContext;
import io.aeron.driver.Configuration;
import io.aeron.driver.MediaDriver;
import io.sluice.perf.compare.contenders.AeronPipe.AeronStream;
import java.nio.file.Path;
import java.util.function.LongConsumer;
import org.agrona.concurrent.AgentInvoker;

/** Aeron over shared memory, with the driver in the server's process. */
public final class AeronIpc extends Polled {
  static final AeronStream REQUESTS = new AeronStream(CommonContext.IPC_CHANNEL, 1);
  static final AeronStream REPLIES = new AeronStream(CommonContext.IPC_CHANNEL, 2);
  private static final int TERM_BYTES = 1 << 20;

  /**
   * The driver only moves the publishers' limits and cleans behind them, so it is needed rarely.
   */
  static final int BYTES_PER_DRIVER_TURN = TERM_BYTES / 16;

  private static final int IDLE_POLLS_PER_DRIVER_TURN = 1 << 16;

  static AgentInvoker launchDriver(Path folder) {
    return MediaDriver.launch(
            AeronPipe.driverIn(folder)
                .ipcTermBufferLength(TERM_BYTES)
                .ipcMtuLength(Configuration.MAX_UDP_PAYLOAD_LENGTH))
        .sharedAgentInvoker();
  }

  @Override
  public String serve(WorkSpec work) {
    Path folder = work.folder().resolve("aeron");
    AgentInvoker driver = launchDriver(folder);
    answer(
        work,
        () ->
            new ServerPipe(
                new AeronPipe(work, folder, driver, REPLIES, REQUESTS), driver, work.size()));
    return folder.toString();
  }

  @Override
  public RoundDriver connect(WorkSpec work, String address) {
    return drive(work, new AeronPipe(work, Path.of(address), null, REQUESTS, REPLIES));
  }

  private static final class ServerPipe implements PolledPipe {
    private final AeronPipe pipe;
    private final AgentInvoker driver;
    private final int messagesPerDriverTurn;
    private int messages;
    private int idlePolls;

    ServerPipe(AeronPipe pipe, AgentInvoker driver, int size) {
      this.pipe = pipe;
      this.driver = driver;
      messagesPerDriverTurn = BYTES_PER_DRIVER_TURN / size;
    }

    @Override
    public boolean offer(long sequence) {
      boolean taken = pipe.offer(sequence);
      if (!taken || ++messages >= messagesPerDriverTurn) {
        messages = 0;
        driver.invoke();
      }
      return taken;
    }

    @Override
    public int poll(LongConsumer receiver) {
      int read = pipe.poll(receiver);
      idlePolls = read == 0 ? idlePolls + 1 : 0;
      if (idlePolls == IDLE_POLLS_PER_DRIVER_TURN) {
        idlePolls = 0;
        driver.invoke();
      }
      return read;
    }
  }
}
