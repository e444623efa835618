name: CI

on:
  pull_request:
  push:
    branches: [main]
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    name: Node ${{ matrix.node }}, Kubernetes ${{ matrix.kubernetes }}
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        # The oldest pair that we support, and the pair that we ship.
        include:
          - { node: 20, kubernetes: 1.32.3 }
          - { node: 24, kubernetes: 1.34.3 }
    env:
      RUKPAK_KUBERNETES_VERSION: ${{ matrix.kubernetes }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - uses: actions/cache@v4
        with:
          path: ~/.cache/rukpak-ts
          key: tools-${{ matrix.kubernetes }}-${{ hashFiles('packages/local-cluster/src/toolchain/catalog.ts') }}
      - run: .ci/run

  artifacts:
    name: Package and images
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          cache: npm
      - run: npm ci --ignore-scripts
      - run: npm run test:package
      - run: sudo apt-get update && sudo apt-get install --yes buildah debootstrap debian-archive-keyring
      - run: sudo env "PATH=$PATH" npm run test:images
