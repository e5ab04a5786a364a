package io.sluice.verification.races;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import io.sluice.Access;
import io.sluice.Codec;
import io.sluice.Connection;
import io.sluice.Node;
import io.sluice.Region;
import io.sluice.RemoteRegion;
import io.sluice.Rig;
import io.sluice.SluiceException;
import java.time.Duration;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;
import reactor.core.publisher.Mono;

/**
 * Close against use through the public API, on live pollers. Each waits for its close to finish, so
 * a region that is never let go fails as well.
 */
public final class CloseRaces {
  private CloseRaces() {}

  private static final class Live {
    static final Rig RIG = new Rig("sim");
    static final Node CLIENT = RIG.node(Rig.settings().slotBytes(256).depth(2));
    static final Node SERVER = RIG.node();
    static final Rig.Pair PAIR = RIG.pair(CLIENT, SERVER);
    static final RemoteRegion REMOTE =
        PAIR.server().expose(SERVER.allocate(64), Access.REMOTE_READ).remote();
  }

  private static String outcomeOf(Mono<?> use) {
    return Rig.await(
        use.thenReturn("done")
            .onErrorResume(SluiceException.class, failure -> Mono.just(failure.code().name())));
  }

  @JCStressTest
  @Outcome(
      id = {"done", "CLOSED"},
      expect = ACCEPTABLE,
      desc = "Used, or refused.")
  @State
  public static class RegionAgainstExposeAndRead {
    private final Region region = Live.CLIENT.allocate(64);

    @Actor
    public void user(L_Result result) {
      Connection connection = Live.PAIR.client();
      result.r1 =
          outcomeOf(
              connection
                  .read(Live.REMOTE, 0, region)
                  .and(Mono.fromRunnable(() -> connection.expose(region, Access.REMOTE_WRITE))));
    }

    @Actor
    public void closer() {
      Rig.await(region.shutdown(Duration.ZERO).then(region.onClose()));
    }
  }

  @JCStressTest
  @Outcome(
      id = {"done", "CLOSED"},
      expect = ACCEPTABLE,
      desc = "Used, or refused.")
  @State
  public static class ConnectionAgainstExposeAndSend {
    private static final String ECHO =
        Rig.await(Live.SERVER.listen(Live.RIG.freshAddress(), peer -> peer.receive(Codec.int32())))
            .address();

    private final Connection connection = Rig.await(Live.CLIENT.connect(ECHO));
    private final Region region = Live.CLIENT.allocate(64);

    @Actor
    public void user(L_Result result) {
      result.r1 =
          outcomeOf(
              Mono.fromRunnable(() -> connection.expose(region, Access.REMOTE_WRITE))
                  .then(connection.send(Mono.just(1), Codec.int32())));
      Rig.await(region.shutdown(Duration.ZERO));
    }

    @Actor
    public void closer() {
      Rig.await(connection.shutdown(Duration.ZERO).then(connection.onClose()));
    }
  }
}
