package io.sluice.verbs.ibverbs;

import static io.sluice.verbs.ibverbs.Abi.constant;

import io.sluice.verbs.Access;
import io.sluice.verbs.AsyncEvent;
import io.sluice.verbs.CompletionKind;
import io.sluice.verbs.CompletionStatus;
import io.sluice.verbs.ConnectionEvent;
import io.sluice.verbs.Device;
import io.sluice.verbs.Operation;
import io.sluice.verbs.Port;
import io.sluice.verbs.QueuePairState;
import io.sluice.verbs.VerbsException;
import io.sluice.verbs.VerbsException.Reason;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The C values of the verbs interface's enums. */
@SuppressWarnings("EnumOrdinal") // Each ordinal that is used as a code is declared to Abi.
final class Codes {
  private static final CompletionStatus[] STATUSES = named(CompletionStatus.values(), "IBV_WC_");
  private static final AsyncEvent.Type[] ASYNC = named(AsyncEvent.Type.values(), "IBV_EVENT_");
  private static final ConnectionEvent.Type[] CONNECTION =
      named(ConnectionEvent.Type.values(), "RDMA_CM_EVENT_");
  private static final Port.GidType[] GID_TYPES = named(Port.GidType.values(), "IBV_GID_TYPE_");
  private static final Device.ForkSafety[] FORK = named(Device.ForkSafety.values(), "IBV_FORK_");
  private static final QueuePairState[] STATES = QueuePairState.values();
  private static final CompletionKind[] KINDS = new CompletionKind[256];
  private static final int MTU_256 = constant("IBV_MTU_256", 1);
  private static final int MTU_4096 = constant("IBV_MTU_4096", 5);

  static {
    for (QueuePairState state : STATES) {
      constant("IBV_QPS_" + cName(state), code(state));
    }
    for (Operation operation : Operation.values()) {
      constant("IBV_WR_" + cName(operation), code(operation));
      constant("IBV_QP_EX_WITH_" + cName(operation), bit(operation));
    }
    for (Access right : Access.values()) {
      constant("IBV_ACCESS_" + cName(right), bit(right));
    }
    for (int mtu = MTU_256; mtu <= MTU_4096; mtu++) {
      constant("IBV_MTU_" + mtuBytes(mtu), mtu);
    }
    Arrays.fill(KINDS, CompletionKind.OTHER);
    KINDS[constant("IBV_WC_SEND", 0)] = CompletionKind.SEND;
    KINDS[constant("IBV_WC_RDMA_WRITE", 1)] = CompletionKind.WRITE;
    KINDS[constant("IBV_WC_RDMA_READ", 2)] = CompletionKind.READ;
    KINDS[constant("IBV_WC_COMP_SWAP", 3)] = CompletionKind.COMPARE_AND_SWAP;
    KINDS[constant("IBV_WC_FETCH_ADD", 4)] = CompletionKind.FETCH_AND_ADD;
    KINDS[constant("IBV_WC_BIND_MW", 5)] = CompletionKind.BIND_WINDOW;
    KINDS[constant("IBV_WC_LOCAL_INV", 6)] = CompletionKind.LOCAL_INVALIDATE;
    KINDS[constant("IBV_WC_RECV", 128)] = CompletionKind.RECEIVE;
    KINDS[constant("IBV_WC_RECV_RDMA_WITH_IMM", 129)] = CompletionKind.RECEIVE_WRITE_IMMEDIATE;
  }

  private Codes() {}

  static CompletionStatus status(int code) {
    if (code == 0) {
      return CompletionStatus.SUCCESS; // A constant, so that the caller's comparison folds away.
    }
    return code > 0 && code < STATUSES.length ? STATUSES[code] : CompletionStatus.GENERAL_ERR;
  }

  static CompletionKind kind(int code) {
    return code >= 0 && code < KINDS.length ? KINDS[code] : CompletionKind.OTHER;
  }

  /** Null for an event newer than this binding. */
  static AsyncEvent.@Nullable Type asyncEvent(int code) {
    return code < ASYNC.length ? ASYNC[code] : null;
  }

  /** Null for an event newer than this binding. */
  static ConnectionEvent.@Nullable Type connectionEvent(int code) {
    return code < CONNECTION.length ? CONNECTION[code] : null;
  }

  static Port.GidType gidType(int code) {
    return GID_TYPES[code];
  }

  static Device.ForkSafety forkSafety(int code) {
    return FORK[code];
  }

  static QueuePairState state(int code) {
    return code < STATES.length ? STATES[code] : QueuePairState.ERROR;
  }

  static int code(QueuePairState state) {
    return state.ordinal();
  }

  static int code(Operation operation) {
    return operation.ordinal();
  }

  static int code(AsyncEvent.Type type) {
    return type.ordinal();
  }

  /** The operation's bit in {@code send_ops_flags}. */
  static int bit(Operation operation) {
    return 1 << operation.ordinal();
  }

  private static int bit(Access right) {
    return 1 << (right == Access.RELAXED_ORDERING ? 20 : right.ordinal());
  }

  static int flags(Set<Access> access) {
    int flags = 0;
    for (Access right : access) {
      flags |= bit(right);
    }
    return flags;
  }

  static Set<Access> access(int flags) {
    Set<Access> access = EnumSet.allOf(Access.class);
    access.removeIf(right -> (flags & bit(right)) == 0);
    return access;
  }

  /** 0 for a queue pair that has no path yet. */
  static int mtuBytes(int code) {
    return code < MTU_256 ? 0 : 256 << (code - MTU_256);
  }

  static int mtuCode(int bytes) {
    for (int code = 0; code <= MTU_4096; code++) {
      if (mtuBytes(code) == bytes) {
        return code;
      }
    }
    throw new VerbsException(
        Reason.INVALID, bytes + " bytes is not an MTU. Give 256, 512, 1024, 2048 or 4096.");
  }

  private static <E extends Enum<E>> E[] named(E[] values, String prefix) {
    for (E value : values) {
      constant(prefix + value.name(), value.ordinal());
    }
    return values;
  }

  private static String cName(QueuePairState state) {
    return switch (state) {
      case RESET, INIT -> state.name();
      case READY_TO_RECEIVE -> "RTR";
      case READY_TO_SEND -> "RTS";
      case SEND_QUEUE_DRAINED -> "SQD";
      case SEND_QUEUE_ERROR -> "SQE";
      case ERROR -> "ERR";
    };
  }

  private static String cName(Operation operation) {
    return switch (operation) {
      case WRITE -> "RDMA_WRITE";
      case WRITE_WITH_IMMEDIATE -> "RDMA_WRITE_WITH_IMM";
      case SEND -> "SEND";
      case SEND_WITH_IMMEDIATE -> "SEND_WITH_IMM";
      case READ -> "RDMA_READ";
      case COMPARE_AND_SWAP -> "ATOMIC_CMP_AND_SWP";
      case FETCH_AND_ADD -> "ATOMIC_FETCH_AND_ADD";
      case LOCAL_INVALIDATE -> "LOCAL_INV";
      case BIND_WINDOW -> "BIND_MW";
      case SEND_WITH_INVALIDATE -> "SEND_WITH_INV";
    };
  }

  private static String cName(Access right) {
    return switch (right) {
      case WINDOW_BIND -> "MW_BIND";
      case HUGE_PAGES -> "HUGETLB";
      default -> right.name();
    };
  }
}
