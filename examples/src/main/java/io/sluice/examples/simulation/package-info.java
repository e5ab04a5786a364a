/** Finding a retry bug in a service of your own, and replaying it from a seed. */
@NullMarked
package io.sluice.examples.simulation;

import org.jspecify.annotations.NullMarked;
