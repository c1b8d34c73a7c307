# The jobs of `gate init`'s gate.yml, for other repositories to call: see docs/organizations.md.
name: Reusable gate

on:
  workflow_call:
    inputs:
      runs-on:
        description: The runner's label.
        type: string
        default: ubuntu-latest
      python-version:
        description: The Python version to install. By default the runner's own is used.
        type: string
      node-version:
        description: The Node version to install. By default the runner's own is used.
        type: string
      go-version:
        description: The Go version to install. By default the runner's own is used.
        type: string
      java-version:
        description: The Java version to install. By default the runner's own is used.
        type: string
    secrets:
      policy-token:
        description: Reads a shared policy in a private repository.

permissions: {}

# Only a push cancels a run: a cancelled run of the same commit could stand as the required check.
concurrency:
  group: scoregate-${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event.action == 'synchronize' }}

jobs:
  # This job runs the pull request's code, so its token is read-only.
  gate:
    runs-on: ${{ inputs.runs-on }}
    timeout-minutes: 60
    permissions:
      contents: read
      issues: read # the issues that the pull request closes
      pull-requests: read # its description, waivers and approvals
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        if: inputs.python-version
        with:
          python-version: ${{ inputs.python-version }}
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        if: inputs.node-version
        with:
          node-version: ${{ inputs.node-version }}
          package-manager-cache: false
      - run: corepack enable || npm install --global corepack # zizmor: ignore[adhoc-packages]
        if: inputs.node-version
      - uses: actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0
        if: inputs.go-version
        with:
          go-version: ${{ inputs.go-version }}
      - uses: actions/setup-java@d1374f8ac74474200d16ef8ecee22c7ae7a51880 # v6.3.0
        if: inputs.java-version
        with:
          java-version: ${{ inputs.java-version }}
          distribution: temurin
      # Cached results. GitHub isolates a pull request's cache entries from other branches.
      - uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
        id: cache
        with:
          path: ~/.cache/scoregate
          key: scoregate-${{ github.sha }}
          restore-keys: scoregate-
      - uses: $/runner
        with:
          mode: check
          policy-token: ${{ secrets.policy-token }}
      # `actions/cache` itself would not save after a failing verdict.
      - uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
        if: ${{ !cancelled() && steps.cache.outputs.cache-hit != 'true' }}
        with:
          path: ~/.cache/scoregate
          key: scoregate-${{ github.sha }}
      - uses: actions/upload-artifact@cf430e030ddbb5b0abf93d22962f4752f3646cd9 # v7.0.2
        if: ${{ !cancelled() }}
        with:
          name: scoregate-result
          path: scoregate-result
          overwrite: true

  # This job can comment, so it runs nothing from the pull request. Forks: reusable-follow-up.yml.
  report:
    needs: gate
    if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
    runs-on: ${{ inputs.runs-on }}
    timeout-minutes: 10
    permissions:
      pull-requests: write # the comment
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        continue-on-error: true # the comment reports a missing result
        with:
          name: scoregate-result
          path: scoregate-result
      - uses: $/runner
        with:
          mode: publish
          enforce: false
