/** Topics: one ring of encoded messages, and a cursor in it for each subscriber. */
@NullMarked
package io.sluice.internal.topic;

import org.jspecify.annotations.NullMarked;
