package io.sluice;

/** What a server says of itself. */
public enum Health {
  /** It takes calls. */
  SERVING,
  /** It answers, but asks not to be called. */
  NOT_SERVING;

  /**
   * Every service answers this with {@link #SERVING}, unless it has a handler of its own for it.
   * The request names the part that is asked about, and is empty for the whole.
   */
  public static final Route.Call<String, Health> CHECK =
      Route.call("sluice.health", Codec.utf8(), Codec.utf8().map(Health::valueOf, Health::name));
}
