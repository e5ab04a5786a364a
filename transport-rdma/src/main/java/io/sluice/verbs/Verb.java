package io.sluice.verbs;

/** The calls that a test can make fail on the simulator. */
public enum Verb {
  ALLOCATE_DOMAIN,
  REGISTER,
  ALLOCATE_WINDOW,
  CREATE_COMPLETION_QUEUE,
  CREATE_QUEUE_PAIR,
  CREATE_SHARED_RECEIVE_QUEUE,
  CREATE_ADDRESS_HANDLE,
  MODIFY_QUEUE_PAIR,
  /** Asking for a device's ports, or a queue pair's state or attributes. */
  QUERY,
  /** Counted once for each request of a batch. */
  POST_SEND,
  /** Counted once for each request of a batch. */
  POST_RECEIVE,
  /** The poll returns -1, and the queue stays ruined. */
  POLL,
  /** Arming a completion queue, or a shared receive queue's limit. */
  ARM,
  LISTEN,
  RESOLVE,
  ADOPT,
  CONNECT,
  ACCEPT,
  REJECT,
  DISCONNECT,
  /** Joining or attaching to a group. */
  JOIN_MULTICAST,
  /** Leaving or detaching from a group. */
  LEAVE_MULTICAST,
  /** Closing anything but the fabric. The object stays open. */
  CLOSE
}
