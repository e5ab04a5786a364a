/** Regions, their registrations, and one-sided access. */
@NullMarked
package io.sluice.internal.memory;

import org.jspecify.annotations.NullMarked;
