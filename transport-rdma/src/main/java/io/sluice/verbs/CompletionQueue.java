package io.sluice.verbs;

import java.util.function.Consumer;

/** Where work requests report their end. */
public interface CompletionQueue extends AutoCloseable {
  /** The entries that it holds. */
  int capacity();

  /**
   * Hands up to {@code limit} completions to {@code handler}, in order, and returns how many, or -1
   * if the queue is ruined. The handler may post, but may not poll this queue or close anything.
   */
  int poll(Consumer<Completion> handler, int limit);

  /**
   * Asks for one completion event at the next entry. Entries already there raise none, so poll
   * again afterwards.
   */
  void arm();

  /** The same, for the next {@linkplain SendRequest#solicited solicited} receive or failure. */
  void armSolicited();

  /** Destroys it; refused while a queue pair uses it. */
  @Override
  void close();
}
