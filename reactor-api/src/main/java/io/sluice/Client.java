package io.sluice;

/**
 * Calls on whichever of its servers is healthy. It connects when first called and reconnects with
 * jittered backoff, but never replays a call: {@link SluiceException#neverRan} says when you may.
 */
public interface Client extends Caller, Lifecycle {}
