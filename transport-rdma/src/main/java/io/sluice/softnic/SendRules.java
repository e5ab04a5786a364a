package io.sluice.softnic;

import io.sluice.verbs.Capabilities;
import io.sluice.verbs.Feature;
import io.sluice.verbs.Operation;
import io.sluice.verbs.SendRequest;

/** What a queue pair refuses to post. */
final class SendRules {
  private SendRules() {}

  /** Whether the request may be posted; if not, the queue pair's post failure says why. */
  static boolean allow(SoftQueuePair queuePair, SendRequest request) {
    SoftPostFailure failure = queuePair.failure;
    if (request.operation() != Operation.SEND && !allowOperation(queuePair, request)) {
      return false;
    }
    if (request.buffers() > queuePair.spec.maxBuffers()) {
      return failure.invalid(
          "The request has more buffers than the queue pair's maxBuffers. Raise that.");
    }
    if (request.totalBytes() > queuePair.maxMessageBytes) {
      return failure.invalid("The request is longer than the device's maxMessageBytes. Split it.");
    }
    if (request.isInline() && request.totalBytes() > queuePair.maxInlineBytes()) {
      return failure.invalid(
          "The inline data is longer than maxInlineBytes. Send it without inline.");
    }
    return queuePair.datagrams == null || allowDatagram(queuePair, request);
  }

  private static boolean allowOperation(SoftQueuePair queuePair, SendRequest request) {
    SoftPostFailure failure = queuePair.failure;
    Capabilities capabilities = queuePair.fabric.device.capabilities();
    Operation operation = request.operation();
    Feature feature = operation.feature();
    if (feature != null && !capabilities.has(feature)) {
      return failure.lacks(feature);
    }
    if (request.isInline() && (operation == Operation.READ || feature == Feature.ATOMICS)) {
      return failure.invalid("Only a SEND or a WRITE can be inline. Post it without.");
    }
    if (operation == Operation.READ && request.buffers() > capabilities.maxReadBuffers()) {
      return failure.invalid(
          "The READ has more buffers than the device's maxReadBuffers. Split it.");
    }
    if (feature == Feature.ATOMICS && request.totalBytes() != Long.BYTES) {
      return failure.invalid("An atomic returns 8 bytes. Give it a buffer of that size.");
    }
    if (operation == Operation.BIND_WINDOW
        && !(request.binding().window() instanceof SoftWindow window
            && request.binding().region() instanceof SoftRegion region
            && window.fabric == queuePair.fabric
            && region.fabric == queuePair.fabric
            && !window.isClosed())) {
      return failure.invalid(
          "A bind needs an open window and a region of this device. Make them here.");
    }
    return true;
  }

  private static boolean allowDatagram(SoftQueuePair queuePair, SendRequest request) {
    if (request.operation() != Operation.SEND
        && request.operation() != Operation.SEND_WITH_IMMEDIATE) {
      return queuePair.failure.invalid("A datagram queue pair can only SEND. Use a reliable one.");
    }
    return (request.destination() instanceof SoftAddressHandle handle
            && handle.domain == queuePair.domain
            && !handle.isClosed())
        || queuePair.failure.invalid(
            "A datagram needs an open address handle of its own domain. Give it one with to().");
  }
}
