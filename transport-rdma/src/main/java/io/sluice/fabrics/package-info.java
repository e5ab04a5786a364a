/**
 * Where fabrics come from: {@link io.sluice.fabrics.Fabrics}, or a test's own {@link
 * io.sluice.fabrics.SimulatedNetwork}.
 */
@NullMarked
package io.sluice.fabrics;

import org.jspecify.annotations.NullMarked;
