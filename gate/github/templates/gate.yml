# Make the job `gate` a required check.
name: Gate

on:
  pull_request:
    types: [opened, synchronize, reopened, edited] # the description can contain the task
  merge_group:

permissions: {}

concurrency:
  group: gate-${{ github.ref }}
  cancel-in-progress: true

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
%{setup_steps}      # Cached results. GitHub isolates a pull request's cache entries from other branches.
      - uses: actions/cache@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: %cache_directory
          key: scoregate-${{ github.sha }}
          restore-keys: scoregate-
      - uses: %check_action
        with:
          mode: check
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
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
      pull-requests: write # the comment
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        continue-on-error: true # the comment reports a missing result
        with:
          name: scoregate-result
          path: scoregate-result
      - uses: %runner_action
        with:
          mode: publish
          enforce: false
