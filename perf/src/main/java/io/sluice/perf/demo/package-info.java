/** {@code sluice demo}, and the second process that it starts. */
@NullMarked
package io.sluice.perf.demo;

import org.jspecify.annotations.NullMarked;
