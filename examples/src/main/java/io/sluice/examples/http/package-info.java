/** Unmodified Reactor Netty HTTP over Sluice's Netty transport. */
@NullMarked
package io.sluice.examples.http;

import org.jspecify.annotations.NullMarked;
