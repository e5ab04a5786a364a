package io.sluice;

class OnShmTest extends OnEveryDevice {
  OnShmTest() {
    super("shm");
  }
}
