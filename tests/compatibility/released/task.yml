# Every key that the released gate documents, except the aliases, which task-aliases.yml has.
$schema: task.schema.json
task_id: rate
task_goal: Add a reduced rate
task_type: new-feature
boundary:
  in_scope: [shop/]
  out_of_scope: [billing/, Changing the public API]
behavior_spec:
  always_do: [Keep the tests green]
  ask_first: [Adding a dependency]
  never_do: [vendor/]
acceptance_criteria:
  - {description: The rate is tested, verify: {test: "tests/test_rate.py::test_rate"}}
  - {id: AC-2, description: The module compiles, verify: {run: test -s shop/rate.py}}
  - {name: exists, description: The module exists, verify: {exists: shop/rate.py}}
  - {description: The rate is 5, verify: {contains: RATE = 5, lacks: RATE = 20, in: shop/}}
  - description: Reads well on a phone
    verifiable: true
    measurable: true
    achievable: true
    relevant: true
    result_oriented: true
subtasks:
  - id: script
    description: Write the script
    status: completed
    files: [scripts/]
    acceptance_criteria: [The script is short]
    dependencies: []
    agent: worker
    estimated_complexity: low
    on_failure: retry
    feedback: {tests: {passed: true}}
    started_at: 1
    result: {}
  - {id: manual, goal: Write the manual}
models: [{name: Rate, fields: [percent]}]
endpoints: [GET /rates]
components: [RatePicker]
files: [shop/rate.py]
code_style_follow: {indentation: tabs}
user_confirmed: true
confirmed_at: 1
