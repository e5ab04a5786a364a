/** The paths and descriptors that users give to commands, read and written as by cat and cp. */
@NullMarked
package io.sluice.perf.files;

import org.jspecify.annotations.NullMarked;
