name: Scoregate
description: Did a pull request do what was asked, only that, and does it work?
branding:
  icon: check-square
  color: green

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
  score:
    description: The total from 0.0 to 10.0. Empty if there is none.
  result:
    description: The path of `result.json`. Empty if there is none.
  run-id:
    description: After `recheck` on a fork's pull request, the id of the re-run whose result to post.

runs:
  using: docker
  image: Dockerfile
