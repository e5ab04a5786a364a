/**
 * Where Reactor meets a stream: the subscriber that feeds one, and the subscription that drains
 * one.
 */
@NullMarked
package io.sluice.internal.flow;

import org.jspecify.annotations.NullMarked;
