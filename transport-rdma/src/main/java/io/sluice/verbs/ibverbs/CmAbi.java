package io.sluice.verbs.ibverbs;

import static io.sluice.verbs.ibverbs.Abi.constant;

import io.sluice.verbs.ibverbs.Struct.Part;
import io.sluice.verbs.ibverbs.Struct.U16;
import io.sluice.verbs.ibverbs.Struct.U32;
import io.sluice.verbs.ibverbs.Struct.U64;
import io.sluice.verbs.ibverbs.Struct.U8;

/** The layouts and constants of librdmacm. */
final class CmAbi {
  private CmAbi() {}

  interface CmChannel {
    Struct STRUCT = new Struct("struct rdma_event_channel");
    U32 FD = STRUCT.u32("fd", 0);
  }

  interface CmId {
    Struct STRUCT = new Struct("struct rdma_cm_id");
    U64 VERBS = STRUCT.u64("verbs", 0);
    U64 QP = STRUCT.u64("qp", 24);
    Part SRC_ADDR = STRUCT.part("route.addr.src_addr", 32);
    Part DST_ADDR = STRUCT.part("route.addr.dst_addr", 160);
    U64 PATH_REC = STRUCT.u64("route.path_rec", 328);
    U32 NUM_PATHS = STRUCT.u32("route.num_paths", 336);
    int PS_TCP = constant("RDMA_PS_TCP", 262);
    int PS_UDP = constant("RDMA_PS_UDP", 273);
    int OPTION_ID = constant("RDMA_OPTION_ID", 0);
    int OPTION_TOS = constant("RDMA_OPTION_ID_TOS", 0);
    int OPTION_ACK_TIMEOUT = constant("RDMA_OPTION_ID_ACK_TIMEOUT", 3);
  }

  interface ConnParam {
    Struct STRUCT = new Struct("struct rdma_conn_param");
    int SIZE = STRUCT.size(24);
    U64 PRIVATE_DATA = STRUCT.u64("private_data", 0);
    U8 PRIVATE_DATA_LEN = STRUCT.u8("private_data_len", 8);
    U8 RESPONDER_RESOURCES = STRUCT.u8("responder_resources", 9);
    U8 INITIATOR_DEPTH = STRUCT.u8("initiator_depth", 10);
    U8 FLOW_CONTROL = STRUCT.u8("flow_control", 11);
    U8 RETRY_COUNT = STRUCT.u8("retry_count", 12);
    U8 RNR_RETRY_COUNT = STRUCT.u8("rnr_retry_count", 13);
  }

  interface UdParam {
    Struct STRUCT = new Struct("struct rdma_ud_param");
    U64 PRIVATE_DATA = STRUCT.u64("private_data", 0);
    U8 PRIVATE_DATA_LEN = STRUCT.u8("private_data_len", 8);
    Part AH_ATTR = STRUCT.part("ah_attr", 16);
    U32 QP_NUM = STRUCT.u32("qp_num", 48);
    U32 QKEY = STRUCT.u32("qkey", 52);
  }

  interface CmEvent {
    Struct STRUCT = new Struct("struct rdma_cm_event");
    U64 ID = STRUCT.u64("id", 0);
    U64 LISTEN_ID = STRUCT.u64("listen_id", 8);
    U32 EVENT = STRUCT.u32("event", 16);
    U32 STATUS = STRUCT.u32("status", 20);
    Part CONN = STRUCT.part("param.conn", 24);
    Part UD = STRUCT.part("param.ud", 24);
  }

  interface PathRec {
    Struct STRUCT = new Struct("struct ibv_sa_path_rec");
    int SIZE = STRUCT.size(64);
    Part DGID = STRUCT.part("dgid", 0);
    Part SGID = STRUCT.part("sgid", 16);
    U16 DLID = STRUCT.u16("dlid", 32);
    U16 SLID = STRUCT.u16("slid", 34);
    U32 RAW_TRAFFIC = STRUCT.u32("raw_traffic", 36);
    U32 FLOW_LABEL = STRUCT.u32("flow_label", 40);
    U8 HOP_LIMIT = STRUCT.u8("hop_limit", 44);
    U8 TRAFFIC_CLASS = STRUCT.u8("traffic_class", 45);
    U32 REVERSIBLE = STRUCT.u32("reversible", 48);
    U8 NUMB_PATH = STRUCT.u8("numb_path", 52);
    U16 PKEY = STRUCT.u16("pkey", 54);
    U8 SL = STRUCT.u8("sl", 56);
    U8 MTU_SELECTOR = STRUCT.u8("mtu_selector", 57);
    U8 MTU = STRUCT.u8("mtu", 58);
    U8 RATE_SELECTOR = STRUCT.u8("rate_selector", 59);
    U8 RATE = STRUCT.u8("rate", 60);
    U8 PACKET_LIFE_TIME_SELECTOR = STRUCT.u8("packet_life_time_selector", 61);
    U8 PACKET_LIFE_TIME = STRUCT.u8("packet_life_time", 62);
    U8 PREFERENCE = STRUCT.u8("preference", 63);
  }
}
