/** Unmodified grpc-java over Sluice's Netty transport. */
@NullMarked
package io.sluice.examples.grpc;

import org.jspecify.annotations.NullMarked;
