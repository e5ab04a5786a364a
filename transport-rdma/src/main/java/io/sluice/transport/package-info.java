/** What the poller, link, streams and sessions share: limits, meters and faults. Not an API. */
@NullMarked
package io.sluice.transport;

import org.jspecify.annotations.NullMarked;
