/** Many ordered, demand-paced streams over one link: frames, chunks and turns. Knows no Reactor. */
@NullMarked
package io.sluice.transport.stream;

import org.jspecify.annotations.NullMarked;
