/** Nodes and what they own: pollers, servers, connections and clients. */
@NullMarked
package io.sluice.internal.node;

import org.jspecify.annotations.NullMarked;
