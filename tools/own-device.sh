# Sourced by the project's scripts.

# Prints $RDMA_ADDR, or else the first IPv4 address of an RDMA device's interface, or else nothing.
own_address() {
  local interface address=${RDMA_ADDR:-}
  for interface in $(cat /sys/class/infiniband/*/ports/*/gid_attrs/ndevs/0 2>/dev/null) \
    /sys/class/infiniband/*/device/net/*; do
    [[ -n $address ]] || address=$(ip -o -4 address show dev "${interface##*/}" up 2>/dev/null |
      awk '{ sub("/.*", "", $4); print $4; exit }') || true
  done
  echo "$address"
}
