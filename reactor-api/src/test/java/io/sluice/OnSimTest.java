package io.sluice;

class OnSimTest extends OnEveryDevice {
  OnSimTest() {
    super("sim");
  }
}
