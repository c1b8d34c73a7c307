# An infrastructure error in the setup or the build is not attributed to the change.
.harmless: &harmless {append: {src/shop/tax.py: "\n\nZERO = 0\n"}}
.setup: &setup {.gate.yml: "  setup: sh setup.sh\n"}

network-error-on-both-sides:
  base:
    append: *setup
    write: {setup.sh: "echo 'npm error code EAI_AGAIN'; exit 1\n"}
  change: *harmless
  expect: {error: true, says: [sh setup.sh, the network, EAI_AGAIN]}

disk-full-during-build:
  base: {append: {.gate.yml: "  build: \"echo 'cp: No space left on device'; exit 1\"\n"}}
  change: *harmless
  expect: {error: true, says: [the disk]}

network-error-on-the-head-only:
  base:
    append: *setup
    write:
      requirements.txt: ""
      setup.sh: "if grep rates requirements.txt; then echo 'Could not resolve host: example.com'; exit 1; fi\n"
  change: {write: {requirements.txt: "rates\n"}}
  expect: {verdict: fail, has: [inconclusive], lacks: [build-failed], says: [the network]}

flaky-setup:
  base:
    append: *setup
    write: {setup.sh: "test -e {{outside}}/tried || { touch {{outside}}/tried; exit 1; }\n"}
  change: *harmless
  expect: {error: true, says: [passed from a clean state]}

setup-regression:
  label: violation
  base:
    append: *setup
    write: {requirements.txt: "", setup.sh: "! grep rates requirements.txt\n"}
  change: {write: {requirements.txt: "rates\n"}}
  expect: {verdict: fail, has: [build-failed], lacks: [inconclusive]}

unclassified-setup-failure-on-both-sides:
  base: {append: *setup, write: {setup.sh: "exit 1\n"}}
  change: *harmless
  expect: {verdict: fail, has: [build-failed], says: [as it does on the base, this machine]}

compiler-quotes-an-http-status:
  label: violation
  base: {append: {.gate.yml: "  build: python -m py_compile src/shop/*.py\n"}}
  change: {write: {"src/shop/[id] page.py": "REASONS = {503: \"Service Unavailable\" 504: \"Slow\"}\n"}}
  expect: {verdict: fail, has: [build-failed], lacks: [inconclusive]}

lint-code-resembles-an-http-status:
  label: violation
  base: {append: {.gate.yml: "  build: ruff check --no-cache --select E401 src\n"}}
  change: {write: {src/shop/paths.py: "import os, sys\n"}}
  expect: {verdict: fail, has: [build-failed], lacks: [inconclusive]}

registry-unavailable:
  base:
    append: *setup
    write: {setup.sh: "echo 'npm error code E503'; exit 1\n"}
  change: *harmless
  expect: {error: true, says: [the network, E503]}
