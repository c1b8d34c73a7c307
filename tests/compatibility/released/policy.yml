# Every key that the released gate documents. A test replaces REVIEW_URL with a loopback address.
toolchain:
  setup: "true"
  build: [{run: test -e marker, cwd: web}]
  typecheck: {run: "false", paths: [untouched/]}
  lint: {run: sleep 30, timeout: 0.05}
  test:
    run: sh report.sh
    report: out/junit.xml
    coverage: out/lcov.info
boundary:
  out_of_scope: [locked/]
rules:
  command-timeout: note
  out-of-scope: review
  error-swallowed: off
  todo-added: {level: review, ignore: [scripts/]}
custom_rules:
  - id: no-print
    message: Use the logger.
    remedy: Call `log.info`.
    pattern: print($A)
    language: python
    paths: [shop/]
    level: review
    dimension: style
    points: 2.5
  - {id: no-debugger, message: Remove the breakpoint., regex: 'breakpoint\('}
thresholds: {pass: 9.0, fail: 2.0}
weights: {project_fit: 0.1, style: 0.2, requirements: 0.3, completeness: 0.25, focus: 0.1, scope: 0.05}
borderline: approve
require_task: true
self_waive: true
review: {model: stand-in, api: anthropic, url: REVIEW_URL, max_tokens: 4000, timeout: 30}
