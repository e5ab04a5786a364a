/** {@code sluice compare}: runs contenders in turns, pairs their rounds and reports the ratios. */
@NullMarked
package io.sluice.perf.compare;

import org.jspecify.annotations.NullMarked;
