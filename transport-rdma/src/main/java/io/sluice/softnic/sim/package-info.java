/**
 * The wire in this JVM's memory. It has no thread: under one lock, whoever calls a verb steps every
 * NIC that the call affects.
 */
@NullMarked
package io.sluice.softnic.sim;

import org.jspecify.annotations.NullMarked;
