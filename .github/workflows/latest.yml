# Finds what a new release of a library, runtime or test runner breaks, before a user does.
name: Latest releases

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          # Some tests need an older Python. The last version is the default.
          python-version: |
            3.14
            3.15
          check-latest: true
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: latest
          package-manager-cache: false
      - run: rustup update stable
      # The tests of the runner action's installer then use the upgraded lock.
      - run: make lock
      - run: git diff --stat
      # With no cache, this installs the newest release of each library and toolchain.
      - run: make test test-slow
