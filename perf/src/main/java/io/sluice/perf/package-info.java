/** The {@code sluice} command. Nothing here is API: scripts rely on its flags and JSON keys. */
@NullMarked
package io.sluice.perf;

import org.jspecify.annotations.NullMarked;
