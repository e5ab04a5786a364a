/**
 * A connection's life on a poller: the handshake, its device resources, its link and streams, and
 * its end.
 */
@NullMarked
package io.sluice.transport.session;

import org.jspecify.annotations.NullMarked;
