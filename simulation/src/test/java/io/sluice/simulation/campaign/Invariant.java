package io.sluice.simulation.campaign;

/** What must hold in every run. */
enum Invariant {
  /** Each stream is a prefix of what was sent, and completes only when it is whole. */
  GAP_FREE,
  /** Nothing is signalled after an end. */
  ENDS_ONCE,
  /** No subscriber gets, and no source is asked for, more than the subscriber requested. */
  WITHIN_DEMAND,
  /** A source that emits when asked has one message at most that is pulled and not yet encoded. */
  BOUNDED_PULL,
  /** A slow source that emits when asked does not keep its poller for long. */
  FAIR_TURNS,
  /** A shutdown with time enough completes only once the work that was accepted is done. */
  GRACE_COVERS_WORK,
  /** No message finds no receive, and no completion queue overruns. */
  NO_RNR_OR_OVERRUN,
  /** Every publisher ends, and without a fault does so before a heartbeat could rescue it. */
  EVERYTHING_ENDS,
  /** Once faults stop, new work succeeds. */
  PROGRESS_RESUMES,
  /** Every error has a cause in the run, and Sluice logs or drops none. */
  ERRORS_HAVE_CAUSES,
  /** A handler runs at most once, and not at all if the error says that it never ran. */
  AT_MOST_ONCE,
  /** A send or transfer completes only once its bytes have arrived. */
  COMPLETE_MEANS_DONE,
  /** No memory is freed, given back or revoked while a NIC can reach it. */
  NO_REUSE_IN_REACH,
  /** Each message is encoded or discarded once, and no stream, object or byte is left. */
  EVERYTHING_FREED
}
