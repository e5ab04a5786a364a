/** {@code sluice devices}: what the verbs find on this host. */
@NullMarked
package io.sluice.perf.devices;

import org.jspecify.annotations.NullMarked;
