/** The step function that owns a fabric, and the ways in which time and other threads reach it. */
@NullMarked
package io.sluice.transport.poller;

import org.jspecify.annotations.NullMarked;
