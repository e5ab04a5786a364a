package io.sluice.examples.spring;

/** A price. Spring encodes it as CBOR. */
public record Quote(String symbol, long cents) {}
