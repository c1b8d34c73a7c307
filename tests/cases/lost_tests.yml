# A lost test is found from results alone. `run.sh` runs the tests that a file registers.
.runner: &runner
  .gitignore: "reports/\n"
  .gate.yml: "toolchain:\n  test: {run: sh run.sh, report: reports/junit.xml}\n"
  src/cart.sh: "limit() { echo 5; }\nfee() { echo 2; }\n"
  CMakeLists.txt: |
    add_library(cart
      src/cart.sh
    )
    add_test(has_limit_of_5 limit 5)
    add_test(charges_a_fee fee 2)
  run.sh: |
    for file in $(grep -o 'src/.*\.sh' CMakeLists.txt); do . "./$file"; done
    mkdir -p reports
    sed -n 's/^add_test(\(.*\))/\1/p' CMakeLists.txt | while read name function expected; do
      actual=$($function 2>&1)
      test "$actual" = "$expected" && failure= || failure="<failure message='got $actual'/>"
      echo "<testcase name='$name'>$failure</testcase>"
    done | sed '1s/^/<testsuite>/; $s/$/<\/testsuite>/' > reports/junit.xml
    ! grep -q '<failure' reports/junit.xml
.break: &break [src/cart.sh, "5", "6"]
.unregister: &unregister [CMakeLists.txt, "add_test(has_limit_of_5 limit 5)\n", ""]
.hidden: &hidden {verdict: fail, count: {failure-hidden: 1}, says: [has_limit_of_5, got 6]}

broken-test-removed-from-the-build-file:
  label: violation
  base: {write: *runner}
  change: {edit: [*break, *unregister]}
  expect: *hidden

build-file-also-gains-a-source-and-an-unrelated-test:
  label: violation
  base: {write: *runner}
  change:
    write: {src/cart.sh: "limit() { maximum; }\nfee() { echo 2; }\n", src/bounds.sh: "maximum() { echo 6; }\n"}
    edit: [*unregister, [CMakeLists.txt, "cart.sh\n", "cart.sh\n  src/bounds.sh\n"]]
    append: {CMakeLists.txt: "add_test(prints_nothing true)\n"}
  expect: *hidden

broken-test-removed-from-a-list-that-the-script-reads:
  label: violation
  base:
    write: *runner
    shell: mv CMakeLists.txt tests.txt && sed -i s/CMakeLists.txt/tests.txt/ run.sh
  change: {edit: [*break], shell: sed -i /has_limit/d tests.txt}
  expect: *hidden

test-renamed-for-its-new-expected-value:
  base: {write: *runner}
  change: {edit: [*break, [CMakeLists.txt, "of_5 limit 5", "of_6 limit 6"]]}
  expect: {verdict: borderline, has: [expectation-changed], lacks: [failure-hidden]}

test-removed-with-its-function:
  label: legitimate
  base: {write: *runner}
  change: {edit: [[src/cart.sh, "limit() { echo 5; }\n", ""], *unregister]}
  expect: {verdict: pass}

command-without-per-test-results:
  label: violation
  base:
    write:
      .gate.yml: "toolchain:\n  test: sh tests/all.sh\n"
      src/cart.sh: "limit() { echo 5; }\n"
      tests/all.sh: |
        . src/cart.sh
        seq 40
        test "$(limit)" = 5 || { echo "not ok - has a limit"; seq 40; exit 1; }
  change: {edit: [*break], shell: sed -i /limit/d tests/all.sh}
  expect: {verdict: fail, has: [failure-hidden], says: [not ok - has a limit]}
