package io.sluice.verbs.ibverbs;

import static io.sluice.verbs.VerbsException.Reason.NO_DEVICE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.sluice.verbs.RdmaOptions;
import io.sluice.verbs.VerbsException;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@EnabledOnOs(OS.LINUX)
class LoadingTest {
  static void assertRefused(VerbsException.Reason reason, String words, ThrowingCallable call) {
    assertThatExceptionOfType(VerbsException.class)
        .isThrownBy(call)
        .withMessageContaining(words)
        .extracting(VerbsException::reason)
        .isEqualTo(reason);
  }

  @Test
  void aMissingLibraryNamesThePackages() {
    assertRefused(NO_DEVICE, "apt-get install", () -> new Libraries("libabsent.so", "", ""));
  }

  @Test
  void aLibraryThatLacksAFunctionIsTooOld() {
    assertRefused(
        NO_DEVICE, "too old", () -> new Libraries("libm.so.6", "libm.so.6", "libabsent.so"));
  }

  @Test
  void deniedNativeAccessNamesTheFlag() throws Exception {
    Command jvm = Command.run(Command.java("--illegal-native-access=deny", Open.class));

    assertThat(jvm.output()).contains("VerbsException", "--enable-native-access=ALL-UNNAMED.");
  }

  @ParameterizedTest
  @CsvSource({
    "/usr/lib/libibverbs/librxe-rdmav34.so, false, true",
    "/opt/lib/libibverbs/librxe-rdmav59.so, false, false",
    "/usr/lib/libibverbs/libsiw-rdmav34.so, false, false",
    "/usr/lib/libibverbs/libhfi1verbs-rdmav34.so, false, false",
    "/usr/lib/libibverbs/libbnxt_re-rdmav57.so, false, false",
    "/usr/lib/libmlx5.so.1, true, false",
    "'', false, false"
  })
  void aProviderIsKnownByItsFile(String path, boolean bypasses, boolean faulty) {
    assertThat(Provider.ofFile(path).bypassesKernel()).isEqualTo(bypasses);
    assertThat(Provider.ofFile(path).hasFaultyExtendedCalls()).isEqualTo(faulty);
  }

  static final class Open {
    private Open() {}

    public static void main(String[] arguments) {
      IbverbsFabric.open(RdmaOptions.NONE).close();
    }
  }
}
