/** A Spring Boot service and its client. Only {@code application.properties} mentions Sluice. */
@NullMarked
package io.sluice.examples.spring;

import org.jspecify.annotations.NullMarked;
