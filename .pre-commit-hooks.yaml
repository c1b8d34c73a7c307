- id: gate
  name: gate check --no-run
  description: Check the branch against its task and the rules, without running the project's commands.
  entry: gate check --no-run
  language: python
  language_version: python3.15
  pass_filenames: false
  always_run: true
  stages: [pre-commit]

# pre-commit puts a hook's own environment first on PATH, where the project's tests would not find
# their packages. So this one uses the `gate` that is installed.
- id: gate-full
  name: gate check
  description: The whole check, tests included. Needs `gate` on PATH.
  entry: gate check
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-push]
