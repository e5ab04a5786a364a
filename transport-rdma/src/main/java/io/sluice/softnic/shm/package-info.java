/**
 * The wire between processes on one host: a ring each way in a mapped file, and a Unix domain
 * socket to meet, to wake a sleeping peer and to learn of a dead one.
 */
@NullMarked
package io.sluice.softnic.shm;

import org.jspecify.annotations.NullMarked;
