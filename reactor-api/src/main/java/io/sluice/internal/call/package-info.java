/** Calls over streams: the caller's side, the handler's side, and the header between them. */
@NullMarked
package io.sluice.internal.call;

import org.jspecify.annotations.NullMarked;
