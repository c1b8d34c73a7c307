# The job of `gate init`'s gate-follow-up.yml, for other repositories to call.
name: Reusable follow-up

on:
  workflow_call:
    inputs:
      runs-on:
        description: The runner's label.
        type: string
        default: ubuntu-latest

permissions: {}

jobs:
  report:
    if: >-
      (github.event.workflow_run.event == 'pull_request'
        && github.event.workflow_run.name == 'Gate'
        && github.event.workflow_run.head_repository.full_name != github.repository)
      || (github.event.workflow_run.event == 'pull_request_review'
        && github.event.workflow_run.name == 'Gate review')
      || (github.event.issue.pull_request && github.event.sender.type != 'Bot'
        && (contains(github.event.comment.body, '/gate')
          || contains(github.event.changes.body.from, '/gate')))
    runs-on: ${{ inputs.runs-on }}
    timeout-minutes: 70
    permissions:
      actions: write # to re-run the gate's workflow, and to download its result
      pull-requests: write # the comment
    env:
      FORK_RUN: ${{ github.event.workflow_run.name == 'Gate' && github.event.workflow_run.id || '' }}
    steps:
      - uses: $/runner
        id: recheck
        if: ${{ !env.FORK_RUN }}
        with:
          mode: recheck
          workflow: gate.yml
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        if: env.FORK_RUN || steps.recheck.outputs.run-id
        continue-on-error: true # the comment reports a missing result
        with:
          name: scoregate-result
          path: scoregate-result
          run-id: ${{ env.FORK_RUN || steps.recheck.outputs.run-id }}
          github-token: ${{ github.token }}
      - uses: $/runner
        if: env.FORK_RUN || steps.recheck.outputs.run-id
        with:
          mode: publish
          enforce: false
