/* The loop of BindingOverhead.java, as a C programmer would write it. */
#include <infiniband/verbs.h>

#define MAX_BATCH 16
#define BYTES 64

/* Returns the sum of the completions' ids and lengths. */
uint64_t message_loop(struct ibv_qp *qp, uint64_t address, uint32_t key, int batch, int messages) {
  struct ibv_sge receive_buffers[MAX_BATCH], send_buffers[MAX_BATCH];
  struct ibv_recv_wr receives[MAX_BATCH] = {0}, *bad_receive;
  struct ibv_send_wr sends[MAX_BATCH] = {0}, *bad_send;
  struct ibv_wc completions[2 * MAX_BATCH];
  uint64_t sum = 0;

  for (int i = 0; i < batch; i++) {
    receives[i].next = i + 1 < batch ? &receives[i + 1] : NULL;
    receives[i].sg_list = &receive_buffers[i];
    receives[i].num_sge = 1;
    sends[i].next = i + 1 < batch ? &sends[i + 1] : NULL;
    sends[i].sg_list = &send_buffers[i];
    sends[i].num_sge = 1;
    sends[i].opcode = IBV_WR_SEND;
    sends[i].send_flags = IBV_SEND_SIGNALED;
  }
  for (int first = 0; first < messages; first += batch) {
    for (int i = 0; i < batch; i++) {
      receives[i].wr_id = sends[i].wr_id = first + i;
      receive_buffers[i] = (struct ibv_sge){address + i * BYTES, BYTES, key};
      send_buffers[i] = (struct ibv_sge){address + (MAX_BATCH + i) * BYTES, BYTES, key};
    }
    if (ibv_post_recv(qp, receives, &bad_receive) || ibv_post_send(qp, sends, &bad_send)) return 0;
    int count = ibv_poll_cq(qp->send_cq, 2 * MAX_BATCH, completions);
    for (int i = 0; i < count; i++)
      if (completions[i].status == IBV_WC_SUCCESS) sum += completions[i].wr_id + completions[i].byte_len;
  }
  return sum;
}
