/**
 * Reactive messaging over RDMA. Start from {@link io.sluice.Node}.
 *
 * <p>Any thread may call any method. Publishers are lazy, and signal on a poller thread, which must
 * never block: put {@code publishOn} before slow work, and {@code subscribeOn} after a slow source.
 */
@NullMarked
package io.sluice;

import org.jspecify.annotations.NullMarked;
