name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  # Each executable is built and tested on the kind of machine that it is for.
  build:
    strategy:
      matrix:
        include:
          - { target: linux-x64, runner: ubuntu-24.04 }
          - { target: linux-arm64, runner: ubuntu-24.04-arm }
          - { target: macos-x64, runner: macos-15-intel }
          - { target: macos-arm64, runner: macos-15 }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.6
      - run: deno task build "$TARGET"
      - name: Check that the tag is the version
        run: test "v$("dist/ptc-$TARGET" --version)" = "$GITHUB_REF_NAME"
      - run: PTC_BIN="dist/ptc-$TARGET" deno task test:e2e
      - run: deno task build:portable "dist/ptc-$TARGET-portable"
      - run: PTC_BIN="dist/ptc-$TARGET-portable" deno task test:e2e
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/ptc-${{ matrix.target }}*
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum ptc-* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes ptc-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
