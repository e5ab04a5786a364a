/** What the API's implementation shares. Nothing under this package is exported. */
@NullMarked
package io.sluice.internal;

import org.jspecify.annotations.NullMarked;
