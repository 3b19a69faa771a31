name: Release

on:
  push:
    tags: ["v*"]
  # Builds the packages and releases nothing.
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        # musl, because a static glibc still loads the host's own modules to look up a name, and may crash in them.
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: windows-2025, target: x86_64-pc-windows-msvc }
          - { os: windows-11-arm, target: aarch64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      CARGO_BUILD_TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # The wheel installs only into a Python for the same processor, and that of Windows on Arm may be emulated.
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          package-manager-cache: false
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes musl-tools
      - run: rustup target add "$CARGO_BUILD_TARGET"
      - run: scripts/package
      - name: The tag names its version
        if: github.ref_type == 'tag'
        run: test -f "target/dist/elenchos-cli-${GITHUB_REF_NAME#v}.tgz"
      - name: Each package installs and runs
        # That image has no browser, so its packages run the demo only on Alpine.
        run: packaging/try target/dist ${{ matrix.os == 'ubuntu-24.04-arm' && '--version' || 'demo' }}
      - name: Each package installs and runs on Alpine
        if: runner.os == 'Linux'
        run: |
          docker run --rm --init --shm-size 1g --volume "$PWD:/source:ro" --workdir /source alpine:3 \
            sh -c 'apk add bash chromium font-dejavu git npm python3 && packaging/try target/dist demo'
      - name: Only one job uploads the launcher, which all share
        if: matrix.os != 'ubuntu-24.04'
        run: rm target/dist/elenchos-cli-[0-9]*
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: target/dist/*
          if-no-files-found: error

  # In the workspace, one crate can lean on a feature that another turns on.
  crates:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: cargo package --workspace --locked

  draft:
    if: github.event_name == 'push'
    needs: [package, crates]
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - run: >-
          gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY"
          --draft --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
