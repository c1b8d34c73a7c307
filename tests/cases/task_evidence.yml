# What counts as evidence for a criterion, and what refutes a claim. Runs are slow, so each case
# has several criteria.
.count: &count
  write:
    src/shop/count.py: |
      def count_items(prices: list[int]) -> int:
          return len(prices)
    tests/test_count.py: |
      import pytest


      def test_count():
          """AC-1"""
          from shop.count import count_items

          assert count_items([1, 2]) == 2


      def test_ac_2_total():
          from shop.cart import total

          assert total([1, 2]) == 3


      def test_ac_4():
          assert True


      @pytest.mark.skip(reason="later")
      def test_later():
          assert sum([1]) == 1

evidence-for-agreed-task:
  base: {append: {tests/test_tax.py: "\n\n# AC-3\ndef test_zero():\n    assert with_tax(0) == 0\n"}}
  task:
    task_goal: Count items
    acceptance_criteria:
      - "AC-1: A new test cites it, and fails on the base"
      - "AC-2: A new test cites it, and passes on the base"
      - "AC-3: A test on the base cites it"
      - "AC-10: Only `count_items` leads anywhere"
      - Named in prose, as test_ac_2_total
      - {description: By its class-free name, verify: {test: tests.test_count.test_count}}
      - {description: Absent, verify: {test: "tests/test_cart.py::test_count"}}
      - {description: Skipped, verify: {test: test_later}}
      - {name: bug_resolved, description: Proven}
      - {name: no_new_risk, description: Safe}
      - All existing tests pass.
      - Lint passes
      - {description: Its test cannot fail, verify: {test: test_ac_4}}
  change: *count
  expect:
    criteria: [met, unverified, met, unverified, met, met, unmet, unmet, met, met, met, unverified,
      unverified]
    says: ["`count_items` at src/shop/count.py:1", "passed, but cannot fail"]

self-declared-criterion-requires-new-evidence:
  description: |
    ```gate
    acceptance_criteria:
      - {description: An old test, verify: {test: tests/test_tax.py}}
      - {description: An old file, verify: {exists: README.md}}
      - {description: Old text, verify: {contains: RATE, in: src/}}
      - {description: New text, verify: {contains: def count_items, in: src/}}
      - "Proven by `tests/test_count.py::test_count`"
    ```
  change: *count
  expect: {criteria: [unverified, unverified, unverified, met, met]}

existing-test-may-cite-another-spec:
  base:
    append: {tests/test_tax.py: "\n\n# FR-001\ndef test_zero():\n    assert with_tax(0) == 0\n"}
    write:
      specs/001-tax/spec.md: "- **FR-001**: Nothing bears no tax\n"
      specs/002-count/spec.md: "- **FR-001**: Items are counted\n"
  args: [--task, specs/002-count]
  change: {append: {src/shop/cart.py: "\n\nLIMIT = 9\n"}}
  expect: {criteria: [unverified]}

regression-refutes-criteria-and-claims:
  task:
    task_goal: Raise the rate
    acceptance_criteria: [{name: no_regression, description: Nothing breaks}]
    subtasks: [{id: a, status: completed, result: {feedback: {tests: {passed: true}, lint: null}}}]
  description: "- [x] All tests pass\n"
  change: {edit: [[src/shop/tax.py, "RATE = 20", "RATE = 21"]]}
  expect: {criteria: [unmet], count: {false-claim: 2}}

verify-without-runs-or-matching-files:
  base:
    write:
      .gate/tasks/zero.yml: |
        task_goal: A zero rate
        acceptance_criteria:
          - {description: Not run, verify: {test: test_zero}}
          - {description: Not run either, verify: {run: "true"}}
          - {description: A misspelled directory, verify: {lacks: print, in: scr/}}
          - {description: Only the task says so, verify: {contains: ZERO_RATE, in: "**"}}
          - {description: Only the task has it, verify: {lacks: FIXME, in: "**"}}
  args: [--no-run, --task, .gate/tasks/zero.yml]
  change: {append: {src/shop/tax.py: "\n\nZERO = 0\n"}}
  expect: {criteria: [unverified, unverified, unverified, unmet, met]}

tests-named-and-cited-in-javascript:
  project: slug
  task:
    task_goal: Drop dots
    acceptance_criteria:
      - "AC-1: Dots go"
      - {description: By file and titles, verify: {test: "test/slug.test.js > dots > are dropped (AC-1)"}}
      - {description: By title, verify: {test: joins words}}
      - {description: By half a title, verify: {test: joins}}
  change:
    edit:
      - [src/slug.js, "title.trim()", 'title.replaceAll(".", "").trim()']
      - [test/slug.test.js, "{ test }", "{ describe, test }"]
    append:
      test/slug.test.js: |

        describe("dots", () => {
          test("are dropped (AC-1)", () => {
            assert.equal(slug("a.b"), "ab");
          });
        });
  expect: {criteria: [met, met, met, unmet]}

tests-named-and-cited-in-rust:
  project: clamp
  task:
    task_goal: Allow overdraft
    acceptance_criteria:
      - "FR-001: Minus ten is kept"
      - {description: By module, verify: {test: "tests::cuts_the_top"}}
      - {description: By file, verify: {test: "src/lib.rs::keeps_the_middle"}}
      - {description: With the crate, verify: {test: "clamp::tests::keeps_the_middle"}}
  change:
    edit:
      - [src/lib.rs, "clamp(0,", "clamp(-10,"]
      - [src/lib.rs, "    #[test]", "    // FR-001\n    #[test]\n    fn overdraws() {\n        assert_eq!(percent(-10), -10);\n    }\n\n    #[test]"]
  expect: {criteria: [met, met, met, met]}
