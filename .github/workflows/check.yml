name: Check

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    container:
      # The VM of the device tests boots Debian 12's kernel.
      image: debian:12
      # The partition tests make network namespaces.
      options: --privileged --shm-size 1g
    steps:
      - name: Install what the actions need
        run: |
          apt-get -qq update
          apt-get -qq install --no-install-recommends bzip2 ca-certificates curl git
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 25
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          micromamba-binary-path: /usr/local/bin/micromamba
      - uses: actions/cache@v4
        with:
          path: |
            /root/.m2/repository
            ~/.cache/soft-rdma
            ~/.cache/sluice
          key: check-${{ hashFiles('**/pom.xml', 'tools/with-soft-rdma') }}
          restore-keys: check-
      - name: Install the system packages, then ./check --rdma --strict
        run: .ci/run
