package io.sluice.verbs.conformance;

/** The rows of the manual's table in which devices differ, though no capability tells. */
enum Trait {
  SINK_NEEDS_REMOTE_WRITE("READ's sink needs REMOTE_WRITE"),
  LAST_WQE_EVENT("Last-WQE event"),
  ACCESS_ERROR_EVENT("Refusing an access raises QP_ACCESS_ERR"),
  WINDOW_BOUNDS("A window's bounds are enforced"),
  LOCAL_FAULT_STATUS("A local fault has its own status"),
  SMALL_RECEIVE_STATUS("A receive too small is REM_INV_REQ_ERR"),
  FAILURE_IS_SOLICITED("A failure raises a solicited arm"),
  SOLICITED_ONLY("A solicited arm ignores other messages"),
  RESPONDER_RESOURCES("With no responder resources, no READ is served"),
  POSTS_AFTER_FAILURE("A failed queue pair takes posts"),
  ZERO_BASED_REGIONS("ZERO_BASED regions");

  final String row;

  Trait(String row) {
    this.row = row;
  }
}
