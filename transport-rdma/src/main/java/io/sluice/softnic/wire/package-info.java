/** What the software NIC asks of a wire, and the parts that the wires share. */
@NullMarked
package io.sluice.softnic.wire;

import org.jspecify.annotations.NullMarked;
