name: CI

on:
  push:
    branches: [main]
  pull_request:
  # An advisory can appear when nothing here has changed.
  schedule:
    - cron: "17 5 * * 1"

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@1.95.0
      - uses: Swatinem/rust-cache@v2
      - name: Verify the golden replays
        run: cargo run --locked -- verify replays --rollback --html replays.html
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: replays-${{ matrix.os }}
          path: |
            replays.html
            verify-failures
      - run: cargo test --locked --no-fail-fast
      - run: cargo test --locked -p twinwell-league
      - run: cargo test --locked -p twinwell-bevy -p floe --no-default-features

  lint:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    env:
      RUSTDOCFLAGS: -D warnings
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@1.95.0
        with:
          components: clippy, rustfmt
      - uses: Swatinem/rust-cache@v2
      - uses: taiki-e/install-action@v2
        with:
          tool: cargo-deny,cargo-machete
      - run: cargo fmt --check
      - run: cargo clippy --locked --workspace --all-targets -- -D warnings
      - run: cargo doc --locked --no-deps --lib
      - run: cargo deny check advisories licenses bans sources
      - run: cargo machete
      - run: cargo package --locked --workspace
