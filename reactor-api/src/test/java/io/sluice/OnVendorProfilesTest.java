package io.sluice;

import io.sluice.fabrics.NicProfile;
import io.sluice.fabrics.SimulatedNetwork;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(
    mode = EnumSource.Mode.EXCLUDE,
    names = {"ROCE", "IWARP"})
class OnVendorProfilesTest extends OnEveryDevice {
  OnVendorProfilesTest(NicProfile profile) {
    super(new Rig(new SimulatedNetwork(1, System::nanoTime, profile)));
  }
}
