/** RSocket over Sluice. Start from {@link io.sluice.rsocket.SluiceRSocketTransport}. */
@NullMarked
package io.sluice.rsocket;

import org.jspecify.annotations.NullMarked;
