/** What runs inside the compared processes: one class for each contender, and their common work. */
@NullMarked
package io.sluice.perf.compare.contenders;

import org.jspecify.annotations.NullMarked;
