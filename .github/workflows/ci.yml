# What each system is given, and why, is in docs/contributing/architecture.md.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - run: npm ci
      - run: npm run typecheck
      - run: npm run package
      - run: node dist/bin/millwright.js --version

      - name: Unit tests that need neither git nor a shell
        if: runner.os == 'Windows'
        run: npx mocha test/unit/{capacity,chat,forge,plans,report,rules,fuzz-*,windows}.test.ts

      - name: Unit tests and the quick scenarios
        if: runner.os != 'Windows'
        run: npm run test:fast

      - name: Sandbox
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap socat ripgrep git-lfs postgresql
          # Ubuntu otherwise denies bubblewrap its user namespaces.
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0

      - name: Lint, the engine and Claude Code
        if: runner.os == 'Linux'
        run: |
          npm run lint
          npx mocha --parallel --jobs 2 test/scenario test/sessions
