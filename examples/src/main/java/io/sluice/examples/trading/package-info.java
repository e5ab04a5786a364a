/**
 * A market-data and order system of several processes. A {@link Feed} publishes prices, which each
 * {@link Ticker} shows. A {@link Gateway} prices the orders of each {@link Trader}, and has one of
 * several {@link RiskServer}s check them. Any server can be restarted meanwhile.
 */
@NullMarked
package io.sluice.examples.trading;

import org.jspecify.annotations.NullMarked;
