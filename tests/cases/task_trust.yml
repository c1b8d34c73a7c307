# A pull request cannot remove, widen or verify its own task.
.tax: &tax
  append: {src/shop/tax.py: "\n\nZERO = 0\n"}
.agreed: &agreed
  write:
    .gate/tasks/count.yml: |
      task_goal: Count the items in a cart
      boundary: {in_scope: [src/shop/cart.py], out_of_scope: [src/shop/tax.py]}
      subtasks: [{id: count, description: Count, status: pending}]
.blocked: &blocked
  verdict: fail
  has: [out-of-scope src/shop/tax.py, task-changed]
.no_run: &no_run [--no-run]

invalid-head-task-keeps-agreed-scope:
  base: *agreed
  args: *no_run
  change: {<<: *tax, write: {.gate/tasks/count.yml: "task_goal: [\n"}}
  expect: *blocked

deleted-task-keeps-agreed-scope:
  base: *agreed
  args: *no_run
  change: {<<: *tax, shell: git rm -q .gate/tasks/count.yml}
  expect: *blocked

moved-task-keeps-agreed-scope:
  base: *agreed
  args: *no_run
  change: {<<: *tax, shell: git mv .gate/tasks/count.yml count.yml}
  expect: *blocked

renamed-and-loosened-task-keeps-agreed-scope:
  base: *agreed
  args: *no_run
  change: {<<: *tax, shell: "cd .gate/tasks; sed 's/tax.py/tux.py/' count.yml > new.yml; rm count.yml"}
  expect: *blocked

added-task-cannot-widen-scope:
  base: *agreed
  args: *no_run
  description: "Task: count\n\n## Out of scope\n- `!src/shop/tax.py`\n"
  change: {<<: *tax, write: {.gate/tasks/all.yml: "task_goal: All\nboundary: {in_scope: ['**']}\n"}}
  expect: {has: [out-of-scope src/shop/tax.py, task-untouched], says: ['"trust": "agreed"']}

second-agreed-task-cannot-negate-exclusion:
  base: {<<: *agreed, append: {.gate/tasks/lax.yml: "task_goal: All\nboundary: {out_of_scope: ['!**']}\n"}}
  args: *no_run
  description: Does .gate/tasks/count.yml.
  change: {append: {src/shop/tax.py: "\n\nZERO = 0\n", .gate/tasks/lax.yml: "# touched\n"}}
  expect: {has: [out-of-scope src/shop/tax.py], says: [ambiguous]}

status-edit-is-not-a-wording-change:
  base: *agreed
  args: *no_run
  change:
    append: {src/shop/cart.py: "\n\nLIMIT = 9\n"}
    edit: [[.gate/tasks/count.yml, pending, completed]]
  expect: {lacks: [task-changed, subtask-open, outside-task], scores: {focus: 10}}

unreferenced-task-does-not-apply:
  base: *agreed
  args: *no_run
  description: We count on a zero rate.
  change: *tax
  expect: {lacks: [out-of-scope], scores: {focus: null}}

added-task-cannot-define-commands:
  base: {write: {.gate.yml: "toolchain: {}\n"}}
  change:
    <<: *tax
    write:
      .gate/tasks/zero.yml: |
        task_goal: A zero rate
        acceptance_criteria: [{description: Works, verify: {run: "touch {{outside}}/ran"}}]
  expect: {criteria: [unverified], no_file: [ran], says: [self-declared]}

adding-invalid-task-is-an-error:
  change: {write: {.gate/tasks/zero.yml: "task_goal: A zero rate\nboundry: {}\n"}}
  expect: {error: true, says: [.gate/tasks/zero.yml, "Did you mean `boundary`"]}

invalid-gate-block-is-unverified:
  args: *no_run
  description: "```gate\nacceptance_criterias: [Works]\n```\n"
  change: *tax
  expect: {has: [criterion-unverified], says: [acceptance_criteria]}

fixing-invalid-task-passes:
  base: {write: {.gate/tasks/zero.yml: "task_goal: [\n"}}
  args: *no_run
  change: {write: {.gate/tasks/zero.yml: "task_goal: A zero rate\n"}}
  expect: {verdict: pass, says: [only task files]}

source-in-spec-directory-is-not-a-task-file:
  args: *no_run
  change: {write: {specs/001-zero/spec.md: "- **FR-001**: It is zero\n", specs/001-zero/zero.py: "ZERO = 0\n"}}
  expect: {criteria: [unverified]}

.change: &change
  write:
    openspec/changes/zero/proposal.md: "## Why\nBooks bear no tax.\n"
    openspec/changes/zero/tasks.md: "- [ ] 1.1 Add the rate\n- [ ] 1.2 Use it\n"
    openspec/changes/zero/specs/tax/spec.md: |
      ## ADDED Requirements
      ### Requirement: Zero rate
      #### Scenario: A book is sold
      - **THEN** no tax is added

archiving-makes-all-items-due:
  base: *change
  args: *no_run
  change:
    <<: *tax
    edit: [[openspec/changes/zero/tasks.md, "[ ]", "[x]"]]
    shell: cd openspec/changes; mkdir archive; mv zero archive/2026-01-02-zero
  expect: {criteria: [unverified], count: {subtask-open: 1}, lacks: [task-changed]}

removing-open-items-does-not-finish-spec:
  base: *change
  args: *no_run
  change: {<<: *tax, write: {openspec/changes/zero/tasks.md: "- [x] 1.1 Add the rate\n"}}
  expect: {has: [task-changed], says: [1 open item]}

reopened-item-is-due:
  base: {<<: *change, edit: [[openspec/changes/zero/tasks.md, "[ ]", "[x]"]]}
  args: *no_run
  change: {<<: *tax, write: {openspec/changes/zero/tasks.md: "- [ ] 1.1 Add the rate\n- [x] 1.2 Use it\n"}}
  expect: {count: {subtask-open: 1}}

only-completed-requirements-are-due:
  base:
    write:
      .kiro/specs/zero/requirements.md: "### Requirement 1\n1. It SHALL be zero\n2. It SHALL show\n"
      .kiro/specs/zero/tasks.md: |
        - [ ] 1. Add the rate to src/shop/tax.py
          - _Requirements: 1.1_
        - [ ] 2. Show it in src/shop/cart.py
          - _Requirements: 1.2_
  args: *no_run
  change:
    append: {src/shop/tax.py: "\n\nZERO = 0\n", src/shop/cart.py: "\n\nLIMIT = 9\n"}
    edit: [[.kiro/specs/zero/tasks.md, "[ ]", "[x]"]]
  expect: {criteria: [unverified], has: [outside-task src/shop/cart.py], lacks: [subtask-open]}

backlog-task-selected-by-id:
  base:
    write:
      backlog/tasks/back-7 - Zero-rate.md: |
        ---
        id: BACK-7
        title: Zero rate
        ---
        ## Acceptance Criteria
        - [ ] #1 Books bear no tax
  args: *no_run
  description: "BACK-7: add the rate"
  change: *tax
  expect: {criteria: [unverified], says: ['"trust": "agreed"']}

unedited-template-is-not-a-task:
  base: {write: {.github/pull_request_template.md: &form "## Acceptance criteria\n- [ ] Say what must hold\n"}}
  args: *no_run
  description: *form
  change: *tax
  expect: {criteria: [], says: ['"task": null']}

idle-spec-does-not-satisfy-require-task:
  base:
    append: {.gate.yml: "require_task: true\n"}
    write: {specs/001-a/spec.md: "- **FR-001**: One\n", specs/001-a/tasks.md: "- [ ] T1 One\n"}
  args: [--no-run]
  change: {append: {specs/001-a/tasks.md: "\n", src/shop/tax.py: "ZERO = 0\n"}}
  expect: {verdict: fail, has: [task-missing], says: [completes no item of specs/001-a]}
