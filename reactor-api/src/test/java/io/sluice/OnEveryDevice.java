package io.sluice;

import org.junit.jupiter.api.AfterEach;

/** The API's behaviour, which is the same on every device. Each area is an interface of its own. */
abstract class OnEveryDevice
    implements ConnectingCases,
        StreamCases,
        CreditCases,
        RegionCases,
        RegionSafetyCases,
        RawCases,
        ServiceCases,
        BadCallCases,
        ClientCases,
        TopicCases,
        AdmissionCases,
        CounterCases {
  private final Rig rig;

  OnEveryDevice(String scheme) {
    this(new Rig(scheme));
  }

  OnEveryDevice(Rig rig) {
    this.rig = rig;
  }

  @Override
  public Rig rig() {
    return rig;
  }

  @AfterEach
  void closeNodes() {
    rig.close();
  }
}
