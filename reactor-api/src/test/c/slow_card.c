/*
 * A stand-in for libibverbs and librdmacm that connects the endpoints of one process and moves their
 * data. Whatever makes or frees a queue or a registration takes SLOW_MILLIS, as it can on a card, and
 * is counted if its thread has ever polled. It checks no keys.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <infiniband/verbs.h>
#include <pthread.h>
#include <rdma/rdma_cma.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#undef ibv_query_port
#define NEW(type, ...) memcpy(malloc(sizeof(type)), &(type){__VA_ARGS__}, sizeof(type))
#define RING 8192

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static void unlock(int *scope) { pthread_mutex_unlock(&mutex); }
#define LOCKED __attribute__((cleanup(unlock))) int scope = pthread_mutex_lock(&mutex)

int slow_card_millis = SLOW_MILLIS;

/* For a test to read. */
int slow_card_calls_on_pollers, slow_card_objects, slow_card_relaxed_regions;
static __thread int has_polled;

static void slowly(int objects) {
  __sync_fetch_and_add(&slow_card_calls_on_pollers, has_polled);
  usleep(slow_card_millis * 1000);
  __sync_fetch_and_add(&slow_card_objects, objects);
}

/* Both kinds of channel: a list of news, each about one object, and a count of them to poll. */
struct news { struct news *next; void *about; struct rdma_cm_event event; char data[256]; };
struct channel { union { struct rdma_event_channel cm; struct ibv_comp_channel cq; }; int fd; struct news *first; };

static struct channel *new_channel(void) { return NEW(struct channel, .fd = eventfd(0, EFD_SEMAPHORE | EFD_CLOEXEC)); }

static void put(void *channel, struct news *news) {
  struct channel *to = channel;
  struct news **last = &to->first;
  while (*last) last = &(*last)->next;
  news->next = NULL, *last = news;
  eventfd_write(to->fd, 1);
}

/* The oldest news about an object, or about any. */
static struct news *take(void *channel, void *about) {
  struct channel *from = channel;
  struct news **at = &from->first, *news;
  while ((news = *at) && about && news->about != about) at = &news->next;
  if (news) *at = news->next, eventfd_read(from->fd, &(eventfd_t){0});
  return news;
}

static void forget(void *channel, void *about) {
  for (struct news *news; (news = take(channel, about));) free(news);
}

struct queue { struct ibv_cq cq; int armed; unsigned head, tail; struct ibv_wc ring[RING]; };
struct receive { uint64_t id, address; };
struct pair { struct ibv_qp qp; struct pair *peer; unsigned head, tail; struct receive ring[1024]; };
struct id { struct rdma_cm_id id; struct id *peer; };

static void complete(struct ibv_cq *cq, uint64_t id, enum ibv_wc_opcode opcode, int status, uint32_t bytes) {
  struct queue *queue = (struct queue *)cq;
  queue->ring[queue->tail++ % RING] = (struct ibv_wc){.wr_id = id, .opcode = opcode, .status = status, .byte_len = bytes};
  if (queue->armed) queue->armed = 0, put(cq->channel, NEW(struct news, .about = cq));
}

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad) {
  LOCKED;
  struct pair *peer = ((struct pair *)qp)->peer;
  for (; wr; wr = wr->next) {
    void *local = (void *)wr->sg_list->addr, *remote = (void *)wr->wr.rdma.remote_addr;
    uint32_t bytes = wr->sg_list->length;
    int status = IBV_WC_SUCCESS;
    if (!peer) status = IBV_WC_WR_FLUSH_ERR;
    else if (wr->opcode == IBV_WR_RDMA_READ) memcpy(local, remote, bytes);
    else if (wr->opcode == IBV_WR_RDMA_WRITE) memcpy(remote, local, bytes);
    else if (peer->head == peer->tail) status = IBV_WC_RNR_RETRY_EXC_ERR;
    else {
      struct receive *receive = &peer->ring[peer->head++ % 1024];
      memcpy((void *)receive->address, local, bytes);
      complete(peer->qp.recv_cq, receive->id, IBV_WC_RECV, IBV_WC_SUCCESS, bytes);
    }
    if (status || wr->send_flags & IBV_SEND_SIGNALED) complete(qp->send_cq, wr->wr_id, IBV_WC_SEND, status, bytes);
  }
  return 0;
}

static void flush(struct pair *pair) {
  while (pair->qp.state == IBV_QPS_ERR && pair->head != pair->tail)
    complete(pair->qp.recv_cq, pair->ring[pair->head++ % 1024].id, IBV_WC_RECV, IBV_WC_WR_FLUSH_ERR, 0);
}

static int post_recv(struct ibv_qp *qp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad) {
  LOCKED;
  struct pair *pair = (struct pair *)qp;
  for (; wr; wr = wr->next) pair->ring[pair->tail++ % 1024] = (struct receive){wr->wr_id, wr->sg_list->addr};
  return flush(pair), 0;
}

static int poll_cq(struct ibv_cq *cq, int limit, struct ibv_wc *wc) {
  LOCKED;
  struct queue *queue = (struct queue *)cq;
  int count = 0;
  while (count < limit && queue->head != queue->tail) wc[count++] = queue->ring[queue->head++ % RING];
  return has_polled = 1, count;
}

static int arm(struct ibv_cq *cq, int solicited) { LOCKED; return ((struct queue *)cq)->armed = 1, 0; }

static struct ibv_device device = {.name = "slow0"};
static struct ibv_context context = {
    .device = &device, .ops = {.post_send = post_send, .post_recv = post_recv, .poll_cq = poll_cq, .req_notify_cq = arm}};
static int async_pipe[2];

__attribute__((constructor)) static void open_device(void) {
  if (pipe2(async_pipe, O_CLOEXEC)) abort();
  context.async_fd = async_pipe[0];
}

int slow_card_fail(void) {
  return write(async_pipe[1], &(struct ibv_async_event){.event_type = IBV_EVENT_DEVICE_FATAL}, sizeof(struct ibv_async_event));
}

int ibv_get_async_event(struct ibv_context *from, struct ibv_async_event *event) {
  return read(from->async_fd, event, sizeof *event) > 0 ? 0 : -1;
}

void ibv_ack_async_event(struct ibv_async_event *event) {}
struct ibv_context **rdma_get_devices(int *count) { return memcpy(calloc(2, sizeof(void *)), &(void *){&context}, sizeof(void *)); }
void rdma_free_devices(struct ibv_context **list) { free(list); }

int ibv_query_device(struct ibv_context *asked, struct ibv_device_attr *attr) {
  *attr = (struct ibv_device_attr){.max_mr_size = ~0ull, .max_qp_wr = 1024, .max_sge = 1, .max_sge_rd = 1, .max_cqe = RING,
                                   .max_qp_rd_atom = 16, .max_qp_init_rd_atom = 16, .phys_port_cnt = 1};
  return 0;
}

int ibv_query_port(struct ibv_context *asked, uint8_t port, struct _compat_ibv_port_attr *attr) { return 0; }
struct ibv_pd *ibv_alloc_pd(struct ibv_context *from) { return NEW(struct ibv_pd, .context = from); }
int ibv_dealloc_pd(struct ibv_pd *pd) { return free(pd), 0; }

struct ibv_mr *ibv_reg_mr_iova2(struct ibv_pd *pd, void *addr, size_t length, uint64_t iova, unsigned access) {
  __sync_fetch_and_add(&slow_card_relaxed_regions, !!(access & IBV_ACCESS_RELAXED_ORDERING));
  return slowly(1), NEW(struct ibv_mr, .lkey = 1, .rkey = 2);
}

int ibv_dereg_mr(struct ibv_mr *mr) { return slowly(-1), free(mr), 0; }

struct ibv_comp_channel *ibv_create_comp_channel(struct ibv_context *from) {
  struct channel *channel = new_channel();
  return channel->cq.fd = channel->fd, &channel->cq;
}

int ibv_destroy_comp_channel(struct ibv_comp_channel *channel) { return close(channel->fd), free(channel), 0; }

struct ibv_cq *ibv_create_cq(struct ibv_context *from, int size, void *user, struct ibv_comp_channel *channel, int vector) {
  struct queue *queue = calloc(1, sizeof *queue);
  queue->cq = (struct ibv_cq){.context = from, .channel = channel, .cqe = RING};
  return slowly(1), &queue->cq;
}

int ibv_destroy_cq(struct ibv_cq *cq) {
  LOCKED;
  if (cq->channel) forget(cq->channel, cq);
  return __sync_fetch_and_sub(&slow_card_objects, 1), free(cq), 0;
}

int ibv_get_cq_event(struct ibv_comp_channel *channel, struct ibv_cq **cq, void **user) {
  LOCKED;
  struct news *news = take(channel, NULL);
  return news ? *cq = news->about, free(news), 0 : -1;
}

void ibv_ack_cq_events(struct ibv_cq *cq, unsigned count) {}

int rdma_create_qp_ex(struct rdma_cm_id *id, struct ibv_qp_init_attr_ex *init) {
  id->qp = NEW(struct pair, .qp = {.context = &context, .send_cq = init->send_cq, .recv_cq = init->recv_cq});
  return slowly(1), 0;
}

static void part(struct pair *pair) {
  if (pair->peer) pair->peer->peer = NULL, pair->peer = NULL;
}

int ibv_destroy_qp(struct ibv_qp *qp) {
  slowly(-1);
  LOCKED;
  return part((struct pair *)qp), free(qp), 0;
}

/* The connection manager. A port is an index into this table. */
static struct id *listeners[64];

static struct news *tell(struct id *to, enum rdma_cm_event_type type, const void *data, uint8_t bytes) {
  struct news *news = NEW(struct news, .about = to, .event = {.id = &to->id, .event = type});
  news->event.param.conn = (struct rdma_conn_param){memcpy(news->data, data, bytes), bytes, 16, 16};
  return put(to->id.channel, news), news;
}

struct rdma_event_channel *rdma_create_event_channel(void) {
  struct channel *channel = new_channel();
  return channel->cm.fd = channel->fd, &channel->cm;
}

void rdma_destroy_event_channel(struct rdma_event_channel *channel) { close(channel->fd), free(channel); }

int rdma_get_cm_event(struct rdma_event_channel *channel, struct rdma_cm_event **event) {
  LOCKED;
  struct news *news = take(channel, NULL);
  return news ? *event = &news->event, 0 : (errno = EAGAIN, -1);
}

int rdma_ack_cm_event(struct rdma_cm_event *event) { return free((char *)event - offsetof(struct news, event)), 0; }

int rdma_create_id(struct rdma_event_channel *channel, struct rdma_cm_id **id, void *user, enum rdma_port_space space) {
  return *id = NEW(struct id, .id = {.verbs = &context, .channel = channel}), 0;
}

int rdma_migrate_id(struct rdma_cm_id *id, struct rdma_event_channel *channel) {
  LOCKED;
  for (struct news *news; (news = take(id->channel, id));) put(channel, news);
  return id->channel = channel, 0;
}

int rdma_bind_addr(struct rdma_cm_id *id, struct sockaddr *address) { return id->route.addr.src_addr = *address, 0; }
int rdma_listen(struct rdma_cm_id *id, int backlog) { return listeners[ntohs(id->route.addr.src_sin.sin_port)] = (struct id *)id, 0; }

int rdma_resolve_addr(struct rdma_cm_id *id, struct sockaddr *from, struct sockaddr *to, int millis) {
  LOCKED;
  id->route.addr.src_addr = id->route.addr.dst_addr = *to;
  return tell((struct id *)id, RDMA_CM_EVENT_ADDR_RESOLVED, "", 0), 0;
}

int rdma_resolve_route(struct rdma_cm_id *id, int millis) { LOCKED; return tell((struct id *)id, RDMA_CM_EVENT_ROUTE_RESOLVED, "", 0), 0; }

int rdma_connect(struct rdma_cm_id *id, struct rdma_conn_param *terms) {
  slowly(0);
  LOCKED;
  struct id *listener = listeners[ntohs(id->route.addr.dst_sin.sin_port)];
  if (!listener) return errno = ECONNREFUSED, -1;
  struct id *incoming = NEW(struct id, .id = {.verbs = &context, .channel = listener->id.channel, .route = id->route}, .peer = (struct id *)id);
  ((struct id *)id)->peer = incoming;
  tell(incoming, RDMA_CM_EVENT_CONNECT_REQUEST, terms->private_data, terms->private_data_len)->event.listen_id = &listener->id;
  return 0;
}

/* The initiator hears first, so that its data can come before this call returns. */
int rdma_accept(struct rdma_cm_id *id, struct rdma_conn_param *terms) {
  {
    LOCKED;
    struct id *peer = ((struct id *)id)->peer;
    if (!peer) return errno = EINVAL, -1;
    ((struct pair *)id->qp)->peer = (struct pair *)peer->id.qp, ((struct pair *)peer->id.qp)->peer = (struct pair *)id->qp;
    tell(peer, RDMA_CM_EVENT_ESTABLISHED, terms->private_data, terms->private_data_len);
    tell((struct id *)id, RDMA_CM_EVENT_ESTABLISHED, "", 0);
  }
  for (int step = 0; step < 3; step++) slowly(0);
  return 0;
}

static void leave(struct id *id) {
  if (id->peer) tell(id->peer, RDMA_CM_EVENT_DISCONNECTED, "", 0), id->peer->peer = NULL, id->peer = NULL;
}

int rdma_disconnect(struct rdma_cm_id *id) {
  LOCKED;
  id->qp->state = IBV_QPS_ERR;
  return part((struct pair *)id->qp), flush((struct pair *)id->qp), leave((struct id *)id), 0;
}

int rdma_destroy_id(struct rdma_cm_id *id) {
  LOCKED;
  for (int port = 0; port < 64; port++) if (listeners[port] == (struct id *)id) listeners[port] = NULL;
  return leave((struct id *)id), forget(id->channel, id), free(id), 0;
}

int rdma_set_option(struct rdma_cm_id *id, int level, int name, void *value, size_t bytes) { return 0; }

/* The binding looks these up, but a connection that works calls none. */
#define UNUSED(name) void unused_##name(void) __asm__(#name); void unused_##name(void) { abort(); }
UNUSED(ibv_get_device_list) UNUSED(ibv_free_device_list) UNUSED(_ibv_query_gid_table) UNUSED(ibv_create_srq)
UNUSED(ibv_modify_srq) UNUSED(ibv_destroy_srq) UNUSED(ibv_create_qp) UNUSED(ibv_qp_to_qp_ex) UNUSED(ibv_modify_qp)
UNUSED(ibv_query_qp) UNUSED(ibv_create_ah) UNUSED(ibv_destroy_ah) UNUSED(ibv_attach_mcast) UNUSED(ibv_detach_mcast)
UNUSED(rdma_reject) UNUSED(rdma_notify) UNUSED(rdma_join_multicast) UNUSED(rdma_leave_multicast)
