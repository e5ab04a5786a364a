/**
 * Deterministic simulation. Start from {@link io.sluice.simulation.Simulation}, or from {@link
 * io.sluice.simulation.SimulatedTest} in JUnit.
 */
@NullMarked
package io.sluice.simulation;

import org.jspecify.annotations.NullMarked;
