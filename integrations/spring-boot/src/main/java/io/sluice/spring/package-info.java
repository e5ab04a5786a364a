/**
 * Spring Boot auto-configuration. The properties under {@code sluice.rsocket} are its interface.
 */
@NullMarked
package io.sluice.spring;

import org.jspecify.annotations.NullMarked;
