# A tag such as v0.1.0 drafts a release. Run by hand, this only builds the archives.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  prepare:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pages: read
    outputs:
      link-base: ${{ steps.pages.outputs.base_url }}/
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@1.95.0
        with:
          targets: wasm32-unknown-unknown
      # This fails until Pages is turned on, so that no release makes links that lead nowhere.
      - id: pages
        uses: actions/configure-pages@v5
      - name: Gather what every archive holds, with the browser version that `host` serves
        run: |
          cargo xtask web
          mkdir common
          cp -R README.md LICENSE docs replays target/web common
          .github/notices.sh twinwell >common/THIRD-PARTY-NOTICES.txt
          .github/notices.sh twinwell-web wasm32-unknown-unknown >common/web/THIRD-PARTY-NOTICES.txt
      - uses: actions/upload-artifact@v4
        with:
          name: common
          path: common

  archive:
    needs: prepare
    strategy:
      fail-fast: false
      matrix:
        include:
          # Built in Ubuntu 22.04, whatever the runner has, so that the binaries need no new glibc.
          - { os: ubuntu-24.04, container: "buildpack-deps:22.04", target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, container: "buildpack-deps:22.04", target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 60
    env:
      TWINWELL_LINK_BASE: ${{ needs.prepare.outputs.link-base }}
      # Set the repository's variable LEAGUE_URL, and new players start in that league.
      TWINWELL_LEAGUE_URL: ${{ vars.LEAGUE_URL }}
      FOLDER: twinwell-${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@1.95.0
      - uses: actions/download-artifact@v4
        with:
          name: common
          path: ${{ env.FOLDER }}
      - run: cargo build --locked --release --package twinwell
      - name: Verify the golden replays
        run: target/release/twinwell verify replays --rollback
      - name: Make the archive
        run: |
          mkdir archives
          if [[ $RUNNER_OS == Windows ]]; then
            cp target/release/twinwell.exe "$FOLDER"
            7z a "archives/$FOLDER.zip" "$FOLDER"
          else
            cp target/release/twinwell "$FOLDER"
            tar czf "archives/$FOLDER.tar.gz" "$FOLDER"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ env.FOLDER }}
          path: archives

  draft:
    needs: archive
    if: github.ref_type == 'tag'
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: twinwell-*
          merge-multiple: true
      - run: |
          sha256sum twinwell-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes twinwell-* SHA256SUMS
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
