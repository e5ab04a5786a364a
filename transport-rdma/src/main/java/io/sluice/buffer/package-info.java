/** Checked access to the bytes of packets and slots. Not an API. */
@NullMarked
package io.sluice.buffer;

import org.jspecify.annotations.NullMarked;
