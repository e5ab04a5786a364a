package io.sluice.perf.compare.contenders;

import java.nio.file.Path;
import java.util.function.LongConsumer;
import org.agrona.concurrent.AgentInvoker;

/**
 * Aeron over shared memory, with both ends on the thread that starts a round. Its driver would have
 * a core of its own in production, so it takes its turns with the clock stopped.
 */
public final class AeronOneThread extends Polled {
  /** A stream is written and then read so many messages at a time, which one poll can take. */
  private static final int BURST = 200;

  /** There is no server to start, since the client's thread plays its part. */
  @Override
  public String serve(WorkSpec work) {
    return work.folder().resolve("aeron").toString();
  }

  @Override
  public RoundDriver connect(WorkSpec work, String address) {
    BothEnds ends = new BothEnds(work, Path.of(address));
    return work.isStream() ? ends::stream : ends::echo;
  }

  private static final class BothEnds {
    private final Runnable driverTurn;
    private final int messagesPerDriverTurn;

    // Each of these reads what it writes, so it is both ends of one direction.
    private final AeronPipe requests;
    private final AeronPipe replies;

    BothEnds(WorkSpec work, Path folder) {
      AgentInvoker driver = AeronIpc.launchDriver(folder);
      driverTurn = driver::invoke;
      messagesPerDriverTurn = AeronIpc.BYTES_PER_DRIVER_TURN / work.size();
      requests = new AeronPipe(work, folder, driver, AeronIpc.REQUESTS, AeronIpc.REQUESTS);
      replies = new AeronPipe(work, folder, driver, AeronIpc.REPLIES, AeronIpc.REPLIES);
    }

    void echo(Round round) {
      LongConsumer server = sequence -> send(round, replies, sequence);
      LongConsumer client = round::receive;
      while (round.hasMoreToSend()) {
        round.offTheClock(driverTurn);
        for (int i = 0; i < messagesPerDriverTurn && round.hasMoreToSend(); i++) {
          send(round, requests, round.send());
          receive(requests, server, 1);
          receive(replies, client, 1);
        }
      }
    }

    void stream(Round round) {
      LongConsumer client = round::receive;
      while (round.hasMoreToSend()) {
        round.offTheClock(driverTurn);
        for (int i = 0; i < messagesPerDriverTurn; i += BURST) {
          int burst = 0;
          for (; burst < BURST && round.hasMoreToSend(); burst++) {
            send(round, replies, round.send());
          }
          receive(replies, client, burst);
        }
      }
    }

    private void send(Round round, AeronPipe pipe, long sequence) {
      while (!pipe.offer(sequence)) {
        round.offTheClock(driverTurn);
      }
    }

    /** A poll stops at the end of a term, so one may not be enough. */
    private static void receive(AeronPipe pipe, LongConsumer receiver, int messages) {
      for (int read = 0; read < messages; ) {
        read += pipe.poll(receiver);
      }
    }
  }
}
