name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        include:
          - name: linux
            runner: ubuntu-24.04
            stages: "" # all
          # Many Go tests rely on Linux, so the others run those of what differs, and use their package.
          - name: macos
            runner: macos-15
            stages: vet package
          - name: macos-intel
            runner: macos-15-intel
            stages: package
          - name: windows
            runner: windows-2025
            stages: package
    env:
      BELAY_KEYRING: "off"
      BELAY_TEST_SANDBOX: required # where it has tests, they fail in place of being skipped
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v6
        with:
          node-version: 22
          cache: npm
          cache-dependency-path: "**/package-lock.json"

      # The sandbox's tests run each of these, and Git, Go, npm, pip, Cargo and Java, where they find it.
      - name: Provide pnpm
        run: npm install --global pnpm@10
      - if: runner.os == 'Linux'
        name: Provide PostgreSQL, and the runner's Chrome, since Ubuntu's Chromium is a snap
        run: |
          echo "BELAY_TEST_BROWSER=$(command -v google-chrome)" >> "$GITHUB_ENV"
          find /usr/lib/postgresql -maxdepth 2 -name bin >> "$GITHUB_PATH"
      - if: runner.os == 'macOS'
        name: Provide the runner's Chrome
        run: echo "BELAY_TEST_BROWSER=/Applications/Google Chrome.app/Contents/MacOS/Google Chrome" >> "$GITHUB_ENV"

      - run: go run ./build test ${{ matrix.stages }}
      - if: runner.os != 'Linux' && !cancelled()
        name: Test commands, real toolchains, snapshots, copies and proof
        run: >-
          go test -trimpath ./internal/base/disk ./internal/host/process ./internal/host/sandbox
          ./internal/host/snapshot ./internal/host/replica ./internal/work/proof
      - if: runner.os == 'macOS' && !cancelled()
        name: Test worktrees
        run: go test -trimpath -run Worktree ./internal/service/engine

      - uses: actions/upload-artifact@v6
        with:
          name: belay-${{ matrix.name }}
          path: |
            build/bin/*.zip
            build/bin/SHA256SUMS
          if-no-files-found: error
      - if: failure()
        uses: actions/upload-artifact@v6
        with:
          name: failures-${{ matrix.name }}
          path: |
            build/cache/screenshots
            frontend/test-results
          if-no-files-found: ignore
