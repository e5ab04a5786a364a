/**
 * Messages and one-sided transfers over one queue pair: slots, credits, heartbeats and orderly
 * close.
 */
@NullMarked
package io.sluice.transport.link;

import org.jspecify.annotations.NullMarked;
