/**
 * The software NIC: verbs, keys, the reliable transport and the connection manager, written once
 * over any {@link io.sluice.verbs.simulated.wire.Wire}.
 */
@NullMarked
package io.sluice.verbs.simulated;

import org.jspecify.annotations.NullMarked;
