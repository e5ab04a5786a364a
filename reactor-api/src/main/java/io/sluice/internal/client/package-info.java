/**
 * A client's servers: their addresses, the attempts to reach them, and which of them take calls.
 */
@NullMarked
package io.sluice.internal.client;

import org.jspecify.annotations.NullMarked;
