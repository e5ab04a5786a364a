package io.sluice.softnic.shm;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** The two ends of a ring, which in life are two processes. */
public final class RingRaces {
  private RingRaces() {}

  @JCStressTest
  @Outcome(
      id = "true, .*",
      expect = ACCEPTABLE,
      desc = "The reader saw the record, and stayed awake.")
  @Outcome(id = "false, true", expect = ACCEPTABLE, desc = "The reader slept, and the writer rang.")
  @State
  public static class PublishAgainstSleep {
    // The start of a ring is all that one short record touches.
    private final MemorySegment memory = Arena.ofAuto().allocate(1024, 64);
    private final Ring reader = new Ring(memory);
    private final Ring writer = new Ring(memory);

    @Actor
    public void read(ZZ_Result result) {
      reader.announce(Ring.ASLEEP);
      VarHandle.fullFence();
      result.r1 = reader.hasRecord();
    }

    @Actor
    public void write(ZZ_Result result) {
      writer.claim(8);
      writer.commit();
      result.r2 = writer.rouse(Ring.ASLEEP);
    }
  }
}
