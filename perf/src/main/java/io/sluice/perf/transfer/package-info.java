/** {@code send} and {@code recv}: a file of any size as one backpressured stream. */
@NullMarked
package io.sluice.perf.transfer;

import org.jspecify.annotations.NullMarked;
