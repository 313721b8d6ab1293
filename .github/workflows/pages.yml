# Publishes the browser build of each release, so that it plays against the released desktop game.
# In the repository's settings, Pages' source must be GitHub Actions, and the github-pages
# environment must allow v* tags.
name: Pages

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

concurrency: pages

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@1.95.0
        with:
          targets: wasm32-unknown-unknown
      - uses: Swatinem/rust-cache@v2
      - run: cargo xtask web
        env:
          TWINWELL_LEAGUE_URL: ${{ vars.LEAGUE_URL }}
      - run: .github/notices.sh twinwell-web wasm32-unknown-unknown >target/web/THIRD-PARTY-NOTICES.txt
      - uses: actions/upload-pages-artifact@v3
        with:
          path: target/web

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      id-token: write
      pages: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
