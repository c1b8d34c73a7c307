name: Test

on:
  pull_request:
  merge_group:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  test:
    name: ${{ matrix.target }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        target: [test, test-slow]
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
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: "26"
          package-manager-cache: false
      - run: make ${{ matrix.target }}

  # Builds the image and checks this change in it, under a policy that runs nothing.
  container:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    if: github.event_name == 'pull_request'
    permissions:
      contents: read
      issues: read # the issues that the pull request closes
      pull-requests: read # its description
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: |
          echo 'toolchain: {}' > "$RUNNER_TEMP/policy.yml"
      - uses: ./
        id: gate
        with:
          mode: check
          enforce: false
          policy: ${{ runner.temp }}/policy.yml
      - run: test "$VERDICT" != error
        env:
          VERDICT: ${{ steps.gate.outputs.verdict }}
