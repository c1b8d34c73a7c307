# Make the job `gate` a required check. The pull request's code can read this job's token.
name: Gate

on:
  pull_request:
    types: [opened, synchronize, reopened, edited]
  merge_group:

permissions: {}

# Without this, an older run could finish last and replace the verdict.
concurrency:
  group: gate-${{ github.ref }}
  cancel-in-progress: ${{ github.event.action == 'synchronize' }}

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
      issues: read # the issues that the pull request closes
      pull-requests: write # the comment
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 2
          persist-credentials: false
%{setup_steps}      - uses: %check_action
