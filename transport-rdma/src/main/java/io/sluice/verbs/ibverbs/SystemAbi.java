package io.sluice.verbs.ibverbs;

import static io.sluice.verbs.ibverbs.Abi.constant;

import io.sluice.verbs.ibverbs.Struct.Part;
import io.sluice.verbs.ibverbs.Struct.U16;
import io.sluice.verbs.ibverbs.Struct.U32;
import io.sluice.verbs.ibverbs.Struct.U64;

/** The layouts and constants of the C library. */
final class SystemAbi {
  private SystemAbi() {}

  interface Ipv4 {
    Struct STRUCT = new Struct("struct sockaddr_in");
    U16 SIN_FAMILY = STRUCT.u16("sin_family", 0);
    U16 SIN_PORT = STRUCT.u16("sin_port", 2);
    Part SIN_ADDR = STRUCT.part("sin_addr", 4);
    int AF_INET = constant("AF_INET", 2);
  }

  interface Ipv6 {
    Struct STRUCT = new Struct("struct sockaddr_in6");
    int SIZE = STRUCT.size(28);
    U16 SIN6_FAMILY = STRUCT.u16("sin6_family", 0);
    U16 SIN6_PORT = STRUCT.u16("sin6_port", 2);
    Part SIN6_ADDR = STRUCT.part("sin6_addr", 8);
    U32 SIN6_SCOPE_ID = STRUCT.u32("sin6_scope_id", 24);
    int AF_INET6 = constant("AF_INET6", 10);
  }

  interface PollFd {
    Struct STRUCT = new Struct("struct pollfd");
    int SIZE = STRUCT.size(8);
    U32 FD = STRUCT.u32("fd", 0);
    U16 EVENTS = STRUCT.u16("events", 4);
    U16 REVENTS = STRUCT.u16("revents", 6);
    int POLLIN = constant("POLLIN", 1);
  }

  interface Timespec {
    Struct STRUCT = new Struct("struct timespec");
    int SIZE = STRUCT.size(16);
    U64 TV_SEC = STRUCT.u64("tv_sec", 0);
    U64 TV_NSEC = STRUCT.u64("tv_nsec", 8);
  }

  interface Rlimit {
    Struct STRUCT = new Struct("struct rlimit");
    int SIZE = STRUCT.size(16);
    U64 RLIM_CUR = STRUCT.u64("rlim_cur", 0);
    int RLIMIT_MEMLOCK = constant("RLIMIT_MEMLOCK", 8);
  }

  interface SignalAction {
    Struct STRUCT = new Struct("struct sigaction");
    int SIZE = STRUCT.size(152);
    U64 SA_HANDLER = STRUCT.u64("sa_handler", 0);
  }

  interface DlInfo {
    Struct STRUCT = new Struct("Dl_info");
    int SIZE = STRUCT.size(32);
    U64 DLI_FNAME = STRUCT.u64("dli_fname", 0);
  }

  /** From {@code fcntl.h}. */
  interface Files {
    int F_SETFL = constant("F_SETFL", 4);
    int O_NONBLOCK = constant("O_NONBLOCK", 2048);
    int O_CLOEXEC = constant("O_CLOEXEC", 524288);
    int EFD_NONBLOCK = constant("EFD_NONBLOCK", 2048);
    int EFD_CLOEXEC = constant("EFD_CLOEXEC", 524288);
  }
}
