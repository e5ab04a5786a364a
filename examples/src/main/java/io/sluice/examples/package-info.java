/** Small runnable programs. A test runs each. */
@NullMarked
package io.sluice.examples;

import org.jspecify.annotations.NullMarked;
