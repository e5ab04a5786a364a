/** {@code sluice stat}: another process's counters. */
@NullMarked
package io.sluice.perf.stat;

import org.jspecify.annotations.NullMarked;
