/** The commands that measure: {@code ping}, {@code sweep}, {@code stream} and {@code report}. */
@NullMarked
package io.sluice.perf.measure;

import org.jspecify.annotations.NullMarked;
