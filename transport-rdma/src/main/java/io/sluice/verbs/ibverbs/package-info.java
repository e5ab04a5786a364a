/**
 * The hardware device: libibverbs and librdmacm, bound through {@code java.lang.foreign}.
 *
 * <p>Native objects are held as plain addresses. The {@code *Abi} classes describe their layouts,
 * {@code Libraries} makes the set-up calls, and {@code FastCall} makes those of the data path.
 */
@NullMarked
package io.sluice.verbs.ibverbs;

import org.jspecify.annotations.NullMarked;
