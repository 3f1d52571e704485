name: Windows and macOS

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test-and-package:
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 150
    env:
      CARGO_INCREMENTAL: "0"
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - run: cargo build --workspace --locked --bins
      # Tests that need X11 or network namespaces are compiled only for Linux.
      - run: cargo test --workspace --locked
      - run: target/debug/fyrox-naia package --target desktop,server
      - name: Play a match between the two packages
        run: |
          server=$(echo dist/fyrox-naia-server-*/) desktop=$(echo dist/fyrox-naia-[mw]*/)
          "$server/executor" server --bind 127.0.0.1:7777 --seconds 30 &
          "$desktop/executor" client 127.0.0.1:7777 --bind 127.0.0.1:0 --headless --bot --seconds 5 --report client.json
          jq -e '.players | length == 1' client.json
          wait
      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ matrix.system }}
          path: |
            dist/*.zip
            dist/*.tar.gz
