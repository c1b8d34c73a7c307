name: Scoregate on the runner
description: The same gate as the container action, with the job's own toolchain.

inputs:
  github-token:
    description: Reads the pull request and posts the comment. The project's commands do not get it.
    default: ${{ github.token }}
  mode:
    description: >-
      `full` checks the change and posts the result. `check` only writes the result to `out`.
      `publish` posts the result in `out`. `recheck` re-runs the gate after a waiver or an approval.
    default: full
  enforce:
    description: With `false`, the step reports and does not fail.
    default: "true"
  path:
    description: >-
      The `path` that `actions/checkout` was given. `task`, `policy`, `prompt` and `session-log`
      are relative to it.
  task:
    description: A task file or directory. By default the gate detects the task.
  policy:
    description: The policy's path on the base branch, or a file outside the checkout.
  policy-token:
    description: Reads a policy that `extends` names in another private repository.
  name:
    description: Distinguishes several gates on one pull request. Each gets its own comment.
  out:
    description: The output directory, relative to the workspace.
    default: scoregate-result
  workflow:
    description: For `recheck`, the file name of the workflow that runs the gate.
    default: gate.yml
  prompt:
    description: A file with the agent's prompt, to group runs by its hash.
  profile:
    description: The model or agent that wrote the change.
  model-key:
    description: The API key of the model that the policy's `review` names.
  session-log:
    description: The agent's log, to record what the work cost.

outputs:
  verdict:
    description: "`pass`, `borderline`, `fail`, or `error` if the gate could not judge."
    value: ${{ steps.gate.outputs.verdict }}
  score:
    description: The total from 0.0 to 10.0. Empty if there is none.
    value: ${{ steps.gate.outputs.score }}
  result:
    description: The path of `result.json`. Empty if there is none.
    value: ${{ steps.gate.outputs.result }}
  run-id:
    description: After `recheck` on a fork's pull request, the id of the re-run whose result to post.
    value: ${{ steps.gate.outputs.run-id }}

runs:
  using: composite
  steps:
    - name: Install the gate
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/install.sh" "$RUNNER_TEMP/scoregate"
    - name: Run the gate
      id: gate
      shell: bash
      env:
        INPUT_GITHUB-TOKEN: ${{ inputs.github-token }}
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_ENFORCE: ${{ inputs.enforce }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_TASK: ${{ inputs.task }}
        INPUT_POLICY: ${{ inputs.policy }}
        INPUT_POLICY-TOKEN: ${{ inputs.policy-token }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_OUT: ${{ inputs.out }}
        INPUT_WORKFLOW: ${{ inputs.workflow }}
        INPUT_PROMPT: ${{ inputs.prompt }}
        INPUT_PROFILE: ${{ inputs.profile }}
        INPUT_MODEL-KEY: ${{ inputs.model-key }}
        INPUT_SESSION-LOG: ${{ inputs.session-log }}
      run: exec "$RUNNER_TEMP/scoregate/bin/python" -I -X utf8 -m gate action
