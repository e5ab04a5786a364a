/* The loops of BindingOverhead.java, as a C programmer would write them. */
#include <infiniband/verbs.h>

#define MAX_BATCH 16
#define BYTES 64

/* Returns the sum of the completions' ids and lengths, as the loops do. */
static inline uint64_t drain(struct ibv_cq *cq) {
  struct ibv_wc completions[MAX_BATCH];
  uint64_t sum = 0;
  int count = ibv_poll_cq(cq, MAX_BATCH, completions);
  for (int i = 0; i < count; i++)
    if (completions[i].status == IBV_WC_SUCCESS) sum += completions[i].wr_id + completions[i].byte_len;
  return sum;
}

uint64_t send_loop(struct ibv_qp *qp, uint64_t address, uint32_t key, int batch, int messages) {
  struct ibv_sge buffers[MAX_BATCH];
  struct ibv_send_wr requests[MAX_BATCH], *bad;
  uint64_t sum = 0;
  for (int i = 0; i < batch; i++)
    requests[i] = (struct ibv_send_wr){.next = i + 1 < batch ? &requests[i + 1] : NULL,
                                       .sg_list = &buffers[i],
                                       .num_sge = 1,
                                       .opcode = IBV_WR_SEND,
                                       .send_flags = IBV_SEND_SIGNALED};
  for (int first = 0; first < messages; first += batch) {
    for (int i = 0; i < batch; i++) {
      requests[i].wr_id = first + i;
      buffers[i] = (struct ibv_sge){address + i * BYTES, BYTES, key};
    }
    if (ibv_post_send(qp, requests, &bad)) return 0;
    sum += drain(qp->send_cq);
  }
  return sum;
}

uint64_t receive_loop(struct ibv_qp *qp, uint64_t address, uint32_t key, int batch, int messages) {
  struct ibv_sge buffers[MAX_BATCH];
  struct ibv_recv_wr requests[MAX_BATCH], *bad;
  uint64_t sum = 0;
  for (int i = 0; i < batch; i++)
    requests[i] = (struct ibv_recv_wr){
        .next = i + 1 < batch ? &requests[i + 1] : NULL, .sg_list = &buffers[i], .num_sge = 1};
  for (int first = 0; first < messages; first += batch) {
    for (int i = 0; i < batch; i++) {
      requests[i].wr_id = first + i;
      buffers[i] = (struct ibv_sge){address + i * BYTES, BYTES, key};
    }
    if (ibv_post_recv(qp, requests, &bad)) return 0;
    sum += drain(qp->recv_cq);
  }
  return sum;
}
