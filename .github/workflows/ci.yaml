name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  lint:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # for hack/released-commit
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2
      - run: go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
      - run: make verify api-check lint

  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # for hack/released-commit
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: "17"
      - run: sudo apt-get update && sudo apt-get install -y prometheus
      - run: make --keep-going test test-peers test-monitoring test-browser
      - run: sudo env "PATH=$PATH" make test-outside

  chaos:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # for hack/released-commit
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: sudo apt-get update && sudo apt-get install -y iproute2 nftables
      - run: sudo env "PATH=$PATH" make test-chaos

  hosts:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      # runc and systemd come with the runner, and so does docker-compose, as a plug-in.
      - run: sudo env "PATH=$PATH:/usr/libexec/docker/cli-plugins" make test-hosts

  cluster:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: "17"
      - run: make e2e-images
      - name: Start three kind nodes
        run: |
          kind create cluster --wait 3m --config - <<EOF
          apiVersion: kind.x-k8s.io/v1alpha4
          kind: Cluster
          nodes: [{role: control-plane}, {role: worker}, {role: worker}, {role: worker}]
          EOF
          kind load image-archive dist/namesrv-operator.tar
          kind load image-archive dist/e2e-peers.tar
      - run: make test-cluster E2E_CONTEXT=kind-kind
