name: Tests

on:
  pull_request:
  push:
    branches: [main]
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # One test builds the first release.
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
          check-latest: true
      - uses: mamba-org/setup-micromamba@v2
      - name: Install BIND, and let it run from a temporary folder
        run: |
          sudo apt-get update -qq
          sudo apt-get install -qq bind9
          sudo apparmor_parser --remove /etc/apparmor.d/usr.sbin.named
      - run: .ci/run
      - if: github.ref_type == 'tag'
        run: make test-all
