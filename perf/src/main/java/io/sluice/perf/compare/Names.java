package io.sluice.perf.compare;

import java.util.Arrays;
import java.util.Locale;
import picocli.CommandLine.TypeConversionException;

/** Constants as they are typed and printed: {@code AERON_IPC} is {@code aeron-ipc}. */
final class Names {
  private Names() {}

  static String of(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  static <E extends Enum<E>> E parse(E[] constants, String text) {
    for (E constant : constants) {
      if (of(constant).equalsIgnoreCase(text.strip().replace('_', '-'))) {
        return constant;
      }
    }
    throw new TypeConversionException("'" + text + "' is not one of " + Arrays.toString(constants));
  }
}
