package io.sluice.verbs.conformance;

import static io.sluice.verbs.ConnectionEvent.Type.ADDR_ERROR;
import static io.sluice.verbs.ConnectionEvent.Type.CONNECT_ERROR;
import static io.sluice.verbs.ConnectionEvent.Type.REJECTED;
import static io.sluice.verbs.ConnectionEvent.Type.ROUTE_ERROR;
import static io.sluice.verbs.ConnectionEvent.Type.UNREACHABLE;
import static io.sluice.verbs.VerbsException.Reason.UNSUPPORTED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.sluice.verbs.ConnectionEvent;
import io.sluice.verbs.Feature;
import io.sluice.verbs.VerbsException;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Assertions on how a device says no. */
final class Refusals {
  private Refusals() {}

  static VerbsException assertRefused(ThrowingCallable call) {
    VerbsException failure =
        assertThatExceptionOfType(VerbsException.class).isThrownBy(call).actual();
    assertThat(failure.getMessage()).isNotBlank();
    return failure;
  }

  static void assertRefused(VerbsException.Reason reason, ThrowingCallable call) {
    VerbsException failure = assertRefused(call);
    assertThat(failure.reason()).as("%s", failure).isEqualTo(reason);
  }

  static void assertUnsupported(Feature feature, ThrowingCallable call) {
    assertNames(feature, assertRefused(call));
  }

  static void assertNames(Feature feature, VerbsException failure) {
    assertThat(failure).hasMessageContaining(feature.name());
    assertThat(failure.reason()).isEqualTo(UNSUPPORTED);
  }

  /** Asserts that {@code event} reports a connection that could not be made, and says why. */
  static void assertNotConnected(ConnectionEvent event) {
    assertThat(event.type()).isIn(ADDR_ERROR, ROUTE_ERROR, REJECTED, UNREACHABLE, CONNECT_ERROR);
    assertThat(event.explanation()).isNotBlank();
  }
}
