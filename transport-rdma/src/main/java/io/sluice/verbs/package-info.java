/**
 * The verbs: one interface to RDMA hardware and to the software NIC.
 *
 * <p>Start from a {@link io.sluice.verbs.Fabric}. A fabric and everything made from it belong to
 * one thread at a time, except where a method says otherwise. Posting and polling take no lock,
 * allocate nothing and report failure through their results; every other call throws {@link
 * io.sluice.verbs.VerbsException}. Closing twice does nothing, and using what is closed is an
 * error, never a crash.
 */
@NullMarked
package io.sluice.verbs;

import org.jspecify.annotations.NullMarked;
