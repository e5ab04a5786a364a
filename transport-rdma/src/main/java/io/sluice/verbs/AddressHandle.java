package io.sluice.verbs;

/** A destination for datagrams. Keep it open until the sends that name it have completed. */
public interface AddressHandle extends AutoCloseable {
  @Override
  void close();
}
