/** The contract between a link and its device, in slots, and its implementation on verbs. */
@NullMarked
package io.sluice.port;

import org.jspecify.annotations.NullMarked;
