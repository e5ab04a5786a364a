/** Messages and one-sided transfers over one queue pair: credits and heartbeats. */
@NullMarked
package io.sluice.transport.link;

import org.jspecify.annotations.NullMarked;
