name: CI

on:
  pull_request:
  push:
    branches: [main]
    tags: ["*"]

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Every formatter, linter and test
        if: runner.os == 'Linux'
        run: |
          # Ubuntu otherwise denies Chromium the user namespaces that its sandbox needs.
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          scripts/test
      - name: Clippy and the portable tests
        if: runner.os == 'macOS'
        run: |
          cargo clippy --locked --workspace --all-targets --all-features -- -D warnings
          cargo test --locked -p elenchos-base -p elenchos-host
          cargo test --locked -p elenchos --test cli portable
      - name: Clippy, the portable tests, and UI Automation on Notepad
        if: runner.os == 'Windows'
        run: scripts/test.ps1
      - name: The demo
        if: runner.os != 'Windows'
        run: scripts/demo
      - name: The demo, from PowerShell
        if: runner.os == 'Windows'
        run: scripts/demo.ps1
      - name: PSScriptAnalyzer
        if: runner.os == 'Windows'
        run: Invoke-ScriptAnalyzer -Path scripts -Recurse -Severity Warning, Error -EnableExit

  audit:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: cargo install --locked cargo-audit
      - run: cargo audit
      - run: npm audit --audit-level high
