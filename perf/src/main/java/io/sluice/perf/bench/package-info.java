/** What {@code sluice serve} answers, and the messages that it is measured with. */
@NullMarked
package io.sluice.perf.bench;

import org.jspecify.annotations.NullMarked;
