package io.sluice.verbs.conformance;

import static io.sluice.verbs.CompletionStatus.SUCCESS;

import io.sluice.verbs.Completion;
import io.sluice.verbs.CompletionKind;
import io.sluice.verbs.CompletionStatus;

/** A copy of a completion, with only the fields that its status and kind define. */
record Done(
    long id,
    CompletionStatus status,
    int queuePairNumber,
    int vendorError,
    CompletionKind kind,
    int length,
    Integer immediate,
    Integer invalidatedKey,
    int sourceQueuePair,
    boolean hasRoutingHeader) {

  static Done copyOf(Completion view) {
    boolean succeeded = view.status() == SUCCESS;
    return new Done(
        view.id(),
        view.status(),
        view.queuePairNumber(),
        view.vendorError(),
        succeeded ? view.kind() : null,
        succeeded ? view.length() : 0,
        succeeded && view.hasImmediate() ? view.immediate() : null,
        succeeded && view.hasInvalidatedKey() ? view.invalidatedKey() : null,
        succeeded ? view.sourceQueuePair() : 0,
        succeeded && view.hasRoutingHeader());
  }
}
