/**
 * Measures tail latency without hiding stalls. A {@link io.sluice.latency.Generator} puts a {@link
 * io.sluice.latency.Load} on a call and returns a {@link io.sluice.latency.Run}, which can be saved
 * and drawn in a {@link io.sluice.latency.Report}.
 *
 * {@snippet :
 * Run run = Generator.calling(() -> prices.lookUp("ACME")).run(Load.poisson(10_000));
 * System.out.println(run);
 * }
 */
@NullMarked
package io.sluice.latency;

import org.jspecify.annotations.NullMarked;
