/** Sluice's counters as Micrometer meters, and its calls as observations. */
@NullMarked
package io.sluice.micrometer;

import org.jspecify.annotations.NullMarked;
