/** What all commands share: reading quantities, printing, failing and starting a second process. */
@NullMarked
package io.sluice.perf.cli;

import org.jspecify.annotations.NullMarked;
