/** Sluice's counters as Micrometer meters. */
@NullMarked
package io.sluice.micrometer;

import org.jspecify.annotations.NullMarked;
