package io.sluice.transport.link;

import static io.sluice.transport.link.ModelEnd.require;

import io.sluice.transport.session.SessionState;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/**
 * Visits every state that two links can reach, breadth first, so a failure comes with a shortest
 * trace. Duties are what a poller always gets round to; the other steps are the application's
 * choice. Duties alone must bring every state to rest, with both ends able to send or fully closed.
 */
final class Interleavings {
  private record Step(String name, boolean isDuty, BooleanSupplier take) {}

  private static final class Visit {
    Visit from;
    Step by;
    Visit afterFirstDuty;
    boolean comesToRest;
  }

  private record Frontier(Visit visit, ModelEnd.State initiator, ModelEnd.State acceptor) {}

  private final ModelEnd initiator;
  private final ModelEnd acceptor;
  private final List<Step> steps = new ArrayList<>();
  private final Map<String, Visit> visited = new HashMap<>();
  private final ArrayDeque<Frontier> frontier = new ArrayDeque<>();

  /** Each of the {@code extras} multiplies the states by about ten. */
  Interleavings(int depth, ModelEnd.Flaw flaw, String extras) {
    initiator = new ModelEnd(depth, true, flaw);
    acceptor = new ModelEnd(depth, false, flaw);
    initiator.peer = acceptor;
    acceptor.peer = initiator;
    add("polls a receive", true, end -> end.pollReceive(false));
    add("polls a send", true, ModelEnd::pollSend);
    add("flushes", true, ModelEnd::flush);
    add("replies", false, end -> end.pollReceive(true));
    add("sends", false, end -> end.send(1));
    if (extras.contains("bursts")) {
      add("sends two", false, end -> end.send(2));
    }
    if (extras.contains("heartbeats")) {
      add("ticks", false, ModelEnd::heartbeat);
    }
    if (extras.contains("close")) {
      add("closes", false, ModelEnd::close);
    }
  }

  private void add(String name, boolean isDuty, Predicate<ModelEnd> step) {
    steps.add(new Step("initiator " + name, isDuty, () -> step.test(initiator)));
    steps.add(new Step("acceptor " + name, isDuty, () -> step.test(acceptor)));
  }

  /** Returns the number of states, or throws what went wrong and the way there. */
  int explore() {
    reach(null, null);
    while (!frontier.isEmpty()) {
      expand(frontier.removeFirst());
    }
    visited.values().forEach(this::requireRest);
    return visited.size();
  }

  private Visit reach(Visit from, Step by) {
    StringBuilder key = new StringBuilder(64);
    initiator.describe(key);
    acceptor.describe(key);
    return visited.computeIfAbsent(
        key.toString(),
        _ -> {
          Visit visit = new Visit();
          visit.from = from;
          visit.by = by;
          frontier.addLast(new Frontier(visit, initiator.save(), acceptor.save()));
          return visit;
        });
  }

  private void expand(Frontier state) {
    Visit visit = state.visit();
    for (Step step : steps) {
      restore(state);
      try {
        if (step.take().getAsBoolean()) {
          Visit next = reach(visit, step);
          if (step.isDuty() && visit.afterFirstDuty == null) {
            visit.afterFirstDuty = next;
          }
        }
      } catch (RuntimeException | AssertionError e) {
        throw new AssertionError(e.getMessage() + " after: " + trace(visit) + step.name(), e);
      }
    }
    if (visit.afterFirstDuty == null) {
      restore(state);
      if (!isHealthyAtRest()) {
        throw new AssertionError("deadlock after: " + trace(visit));
      }
    }
  }

  private void restore(Frontier state) {
    initiator.restore(state.initiator());
    acceptor.restore(state.acceptor());
  }

  private boolean isHealthyAtRest() {
    return (initiator.session == SessionState.OPEN && acceptor.session == SessionState.OPEN)
        ? initiator.link.canSend() && acceptor.link.canSend()
        : initiator.session.isAgreed(true) && acceptor.session == SessionState.ENDING;
  }

  private void requireRest(Visit start) {
    int length = 0;
    for (Visit at = start; at != null && !at.comesToRest; at = at.afterFirstDuty) {
      require(length++ <= visited.size(), "credits go back and forth for ever");
    }
    for (Visit at = start; at != null && !at.comesToRest; at = at.afterFirstDuty) {
      at.comesToRest = true;
    }
  }

  private static String trace(Visit visit) {
    return visit.from == null ? "" : trace(visit.from) + visit.by.name() + ", ";
  }
}
