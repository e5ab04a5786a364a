package io.sluice.simulation;

import io.sluice.fabrics.NicProfile;
import io.sluice.verbs.LinkLayer;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.TestTemplate;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Runs a JUnit 5 test once for each of many seeds, and stops at the first that fails, naming it.
 * The test and its {@code @BeforeEach} and {@code @AfterEach} methods may take that seed's {@link
 * Simulation} as a parameter.
 *
 * <p>{@code -Dsluice.seed=N} runs only that seed and prints its trace. {@code -Dsluice.seeds=N}
 * replaces {@link #seeds}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@TestTemplate
@ExtendWith(SeedsExtension.class)
public @interface SimulatedTest {
  /** How many seeds to run, counting from 0. */
  int seeds() default 100;

  /** What the devices behave as: {@link LinkLayer#ROCE} or {@link LinkLayer#IWARP}. */
  LinkLayer profile() default LinkLayer.ROCE;

  /**
   * Runs every seed on each of these NICs. Each has its own link layer, so leave out {@link
   * #profile}.
   */
  NicProfile[] nics() default {};
}
