package io.sluice.verbs.conformance;

import io.sluice.verbs.Capabilities;
import io.sluice.verbs.Feature;
import java.util.EnumMap;
import java.util.Map;
import java.util.StringJoiner;

/** What the cases of one suite saw of their device. */
final class Findings {
  private final Map<Trait, Boolean> traits = new EnumMap<>(Trait.class);
  private Capabilities capabilities;

  void add(Capabilities reported) {
    capabilities = reported;
  }

  /** A device has a trait only if every case that looks for it finds it. */
  void add(Trait trait, boolean present) {
    traits.merge(trait, present, Boolean::logicalAnd);
  }

  /** The device's column for the manual, or nothing if no case got as far as the device. */
  String column() {
    if (capabilities == null) {
      return "";
    }
    StringJoiner rows = new StringJoiner(" |\n| ", "| ", " |\n");
    rows.add(DeviceTable.LINK_LAYER + " | " + capabilities.linkLayer());
    for (Feature feature : Feature.values()) {
      rows.add(feature + " | " + DeviceTable.cell(capabilities.has(feature)));
    }
    rows.add(DeviceTable.BUFFERS + " | " + capabilities.maxBuffers());
    for (Trait trait : Trait.values()) {
      Boolean present = traits.get(trait);
      rows.add(trait.row + " | " + (present == null ? "not seen" : DeviceTable.cell(present)));
    }
    return rows.toString();
  }
}
