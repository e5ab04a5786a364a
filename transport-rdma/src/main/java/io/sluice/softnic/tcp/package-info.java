/** The wire over TCP: Netty channels, driven by the fabric's own thread, with optional TLS. */
@NullMarked
package io.sluice.softnic.tcp;

import org.jspecify.annotations.NullMarked;
