# A tag such as v0.2.0 builds all that users install, and attaches it to a draft release. A person publishes that.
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

env:
  RUST_VERSION: "1.95.0"

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2022]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install Rust
        run: rustup toolchain install "$RUST_VERSION" --profile minimal && rustup default "$RUST_VERSION"
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: cargo pkgid --package blondie-cli | grep -E "[@#]${GITHUB_REF_NAME#v}$"
      # A program needs the glibc that it was built with. This container has 2.31, and the runner a later one.
      - name: Build the archive for Linux, with the library for CheckerBoard
        if: runner.os == 'Linux'
        run: |
          docker run --rm --user "$(id -u):$(id -g)" --volume "$PWD:/source" --env CARGO_TARGET_DIR=target/archive \
            "rust:$RUST_VERSION-slim-bullseye" /source/scripts/release.sh
      - name: Build the archive for macOS or Windows, with the library for CheckerBoard
        if: runner.os != 'Linux'
        env:
          # A Windows machine need not have Microsoft's runtime.
          CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
        run: CARGO_TARGET_DIR=target/archive scripts/release.sh
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          rust-toolchain: ${{ env.RUST_VERSION }}
          manylinux: 2_28
          args: --release --manifest-path python/Cargo.toml --target-dir wheel-target --out dist
      - name: Try the wheel
        run: scripts/try-wheel.sh
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: dist

  source:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: PyO3/maturin-action@v1
        with:
          rust-toolchain: ${{ env.RUST_VERSION }}
          command: sdist
          args: --manifest-path python/Cargo.toml --out dist
      - uses: actions/upload-artifact@v4
        with:
          name: source
          path: dist

  image:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - name: Build the image, as a file for `docker load`
        run: |
          docker build --tag blondie .
          docker run --rm blondie --version
          mkdir dist
          docker save blondie | gzip >"dist/blondie-image-$(uname -m).tar.gz"
      - uses: actions/upload-artifact@v4
        with:
          name: image-${{ matrix.runner }}
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: [build, source, image]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - name: Make the draft
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --notes "CHANGELOG.md says what has changed."
