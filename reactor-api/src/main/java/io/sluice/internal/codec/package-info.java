/** The built-in codecs. */
@NullMarked
package io.sluice.internal.codec;

import org.jspecify.annotations.NullMarked;
