/** {@code sluice doctor}: checks of this host, and of the path to a server. */
@NullMarked
package io.sluice.perf.doctor;

import org.jspecify.annotations.NullMarked;
