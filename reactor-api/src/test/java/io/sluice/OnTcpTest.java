package io.sluice;

class OnTcpTest extends OnEveryDevice {
  OnTcpTest() {
    super("tcp");
  }
}
