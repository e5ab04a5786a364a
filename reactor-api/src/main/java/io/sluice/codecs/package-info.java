/** Codecs for optional libraries. Add the library that you use to your own dependencies. */
@NullMarked
package io.sluice.codecs;

import org.jspecify.annotations.NullMarked;
