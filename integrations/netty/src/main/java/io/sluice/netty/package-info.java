/** Netty socket channels on any Sluice device. Start at {@link io.sluice.netty.SluiceTransport}. */
@NullMarked
package io.sluice.netty;

import org.jspecify.annotations.NullMarked;
