/**
 * The software NIC: verbs, keys, the reliable transport and the connection manager, written once
 * over any {@link io.sluice.softnic.wire.Wire}.
 */
@NullMarked
package io.sluice.softnic;

import org.jspecify.annotations.NullMarked;
