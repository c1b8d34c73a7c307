# Make the job `gate` a required check.
name: Gate

on:
  pull_request:
    types: [opened, synchronize, reopened, edited] # the description can contain the task
  merge_group:

permissions: {}

# Only a push cancels a run: a cancelled run of the same commit could stand as the required check.
concurrency:
  group: gate-${{ github.ref }}
  cancel-in-progress: ${{ github.event.action == 'synchronize' }}

jobs:
  # This job runs the pull request's code, so its token is read-only.
  gate:
    runs-on: ubuntu-latest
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
        with:
          # Some tests need an older Python. The last version is the default.
          python-version: |
            3.15
            3.14
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: "26"
          package-manager-cache: false
      # Cached results. GitHub isolates a pull request's cache entries from other branches.
      - uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
        id: cache
        with:
          path: ~/.cache/scoregate
          key: scoregate-${{ github.sha }}
          restore-keys: scoregate-
      - uses: ./runner
        with:
          mode: check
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

  # This job can comment, so it runs nothing from the pull request. Forks: gate-follow-up.yml.
  report:
    needs: gate
    if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
      pull-requests: write # the comment
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.repository.default_branch }} # for its copy of the gate
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        continue-on-error: true # the comment reports a missing result
        with:
          name: scoregate-result
          path: scoregate-result
      - uses: ./runner
        with:
          mode: publish
          enforce: false
