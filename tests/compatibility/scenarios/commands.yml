# Rules about commands and their reports. `grep -q new app.py` succeeds on the head only.
.base: &base {app.py: "old = 1\n", .gitignore: "out/\n__pycache__/\n"}
.change: &change {write: {app.py: "new = 1\n"}}

build fails:
  base: {write: {<<: *base, .gate.yml: "toolchain: {build: grep -q old app.py}"}}
  change: *change

build fails on the base:
  base: {write: {<<: *base, .gate.yml: "toolchain: {build: exit 1}"}}
  change: *change

network error:
  base: {write: {<<: *base, .gate.yml: "toolchain: {build: grep -q old app.py || (echo ENOTFOUND; false)}"}}
  change: *change

disk error:
  base: {write: {<<: *base, .gate.yml: "toolchain: {build: grep -q old app.py || (echo ENOSPC; false)}"}}
  change: *change

memory error:
  base: {write: {<<: *base, .gate.yml: "toolchain: {build: grep -q old app.py || (echo ENOMEM; false)}"}}
  change: *change

permission error:
  base: {write: {<<: *base, .gate.yml: "toolchain: {build: grep -q old app.py || (echo EACCES; false)}"}}
  change: *change

linters:
  base:
    shell: ln -s .. link
    write:
      <<: *base
      sub/file: ""
      diagnostics.sh: |
        grep -q new app.py || exit 0
        echo 'app.py:1:1: E1 Bad name'
        echo 'app.py:2:1: No code'
        echo 'generated.py:1:1: E2 Not in the repository'
        echo 'Would reformat: app.py'
        exit 1
      .gate.yml: |
        toolchain:
          typecheck:
            - "grep -q old app.py || (echo 'app.py:1: error: Bad type  [arg-type]'; false)"
            - grep -q old app.py
          lint:
            - sh diagnostics.sh
            - {run: exit 1, cwd: sub}
            - {run: sleep 30, timeout: 0.05}
            - "grep -q new app.py && echo 'app.py:1:1: E3 New'; false"
            - "echo 'sub/file:1:1: E4 Old'; grep -q old app.py"
            - "(echo 'sub/file:1:1: E5 Old'; false) && true"
            - echo ruff failed; false
            - exit 137
            - {run: "true", cwd: missing}
            - {run: "true", cwd: link}
  change: *change

test commands:
  base:
    write:
      <<: *base
      old.xml: &old |
        <testsuite><testcase classname="old" name="fails"><failure message="Old"/></testcase></testsuite>
      flaky.sh: |
        grep -q old app.py || test -e {{outside}}/ran || { touch {{outside}}/ran; exit 1; }
      test_one.py: "import unittest\n\nclass T(unittest.TestCase):\n    def test_one(self):\n        self.fail('Old')\n"
      test_two.py: "import unittest\n\nclass T(unittest.TestCase):\n    def test_two(self):\n        self.assertEqual(len('a'), 1)\n"
      test_exit.py: |
        import os, unittest, app

        class T(unittest.TestCase):
            def test_exit(self):
                if hasattr(app, "new"):
                    os._exit(3)
      test_setup_exit.py: |
        import os, unittest, app

        class T(unittest.TestCase):
            @classmethod
            def setUpClass(cls):
                if hasattr(app, "new"):
                    os._exit(3)

            def test_passes(self):
                self.assertEqual(len("a"), 1)
      test_expected.py: |
        import unittest, app

        class T(unittest.TestCase):
            @unittest.expectedFailure
            def test_expected(self):
                self.assertTrue(hasattr(app, "new"))
      .gate.yml: |
        toolchain:
          test:
            - grep -q old app.py
            - grep -q new app.py || python -m unittest test_two
            - python -m unittest test_one && python -m unittest test_two
            - {run: mkdir -p out; cp old.xml out/a.xml; false, report: out/a.xml}
            - {run: "true", report: out/stale.xml}
            - sh flaky.sh
            - python -m unittest test_exit
            - python -m unittest test_setup_exit
            - python -m unittest test_expected
            - echo The forked VM terminated without; false; mvn test
  change: *change
  uncommitted: {write: {out/stale.xml: *old}}

pytest crashes:
  base:
    write:
      <<: *base
      conftest.py: |
        import app

        def pytest_collection_modifyitems():
            if hasattr(app, "new"):
                raise RuntimeError("Broken")
      test_app.py: "def test_length():\n    assert len('a') == 1\n"
      .gate.yml: "toolchain: {test: python -m pytest}"
  change: *change

old failures and new dependencies:
  base:
    write:
      <<: *base
      requirements.txt: "arrow==1\n"
      old.xml: |
        <testsuite>
          <testcase classname="a" name="passes"/>
          <testcase classname="a" name="one"><failure message="Took 1.5s at 0x1f in /tmp/x:12"/></testcase>
          <testcase classname="a" name="two"><failure/></testcase>
          <testcase classname="a" name="three"><failure/></testcase>
          <testcase classname="a" name="four"><failure/></testcase>
          <testcase classname="a" name="five"><failure/></testcase>
          <testcase classname="a" name="six"><failure/></testcase>
        </testsuite>
      .gate.yml: "toolchain: {test: {run: mkdir -p out; cp old.xml out; false, report: out/old.xml}}"
  change: {write: {requirements.txt: "arrow==2\n", app.py: "new = 1\n"}}
  task: {task_goal: Upgrade arrow, task_type: new-feature}

edited tests:
  base:
    write:
      <<: *base
      app.py: "def get_rate():\n    return 1\n"
      test_app.py: |
        import unittest
        from app import get_rate

        class T(unittest.TestCase):
            def test_skipped(self):
                self.assertEqual(get_rate(), 1)

            def test_rewritten(self):
                self.assertEqual(get_rate() + 10, 11)

            def test_failed(self):
                self.assertEqual(get_rate() + 20, 21)
      test_deleted.py: |
        import unittest
        from app import get_rate

        class T(unittest.TestCase):
            def test_deleted(self):
                self.assertEqual(get_rate() + 30, 31)
      .gate.yml: "toolchain: {test: python -m unittest}"
  change:
    shell: git rm -q test_deleted.py
    edit:
      - [app.py, return 1, return 2]
      - [test_app.py, "    def test_skipped", "    @unittest.skip('Later')\n    def test_skipped"]
      - [test_app.py, ", 11", ", 12"]

edited tests without failure messages:
  base:
    write:
      <<: *base
      tests/expected.txt: "old\n"
      compare.sh: &compare grep -qf tests/expected.txt app.py
      run.sh: |
        name=$1-$(cat tests/expected.txt)
        mkdir -p out
        echo '<testsuite/>' > out/$1.xml
        if grep -qf tests/expected.txt app.py; then
          echo "<testsuite><testcase classname='a' name='$name'/></testsuite>" > out/$1.xml
        elif [ $1 = fails ]; then
          echo "<testsuite><testcase classname='a' name='$name'><failure/></testcase></testsuite>" > out/$1.xml
          exit 1
        else
          exit 1
        fi
      .gate.yml: |
        toolchain:
          test:
            - {run: sh run.sh fails, report: out/fails.xml}
            - {run: sh run.sh exits, report: out/exits.xml}
            - sh compare.sh
  change: {write: {app.py: "new = 1\n", tests/expected.txt: "new\n"}}

edited tests that fail on the base:
  base:
    write:
      <<: *base
      tests/expected.txt: "other\n"
      compare.sh: *compare
      .gate.yml: "toolchain: {test: sh compare.sh}"
  change: {write: {app.py: "new = 1\n", tests/expected.txt: "new\n"}}

reports of another commit:
  args: [--head, pr]
  base: {write: {<<: *base, sub/file: "", .gate.yml: "toolchain: {test: {report: [a.xml, b.xml], cwd: sub}}"}}
  change: *change
  uncommitted: {write: {app.py: "other = 1\n"}}

reports:
  base:
    write:
      <<: *base
      tracked.xml: "<testsuite/>"
      app.py: "def get_rate():\n    return 1\n"
      test_reported.py: "def test_reported():\n    assert len('a') == 1\n"
      test_app.py: "from app import get_rate\n\ndef test_rate():\n    assert get_rate() == 1\n"
      .gate.yml: |
        toolchain:
          lint:
            - {report: out/coverage.info}
            - {report: out/truncated.sarif}
            - {report: out/other.sarif}
            - {report: out/no-runs.sarif}
            - {report: out/no-results.sarif}
            - {report: out/failed.sarif}
            - {report: out/nested.sarif}
            - {report: out/text.txt}
          test:
            - {report: out/retried.xml, coverage: out/coverage.info}
            - {report: out/missing.xml}
            - {report: tracked.xml}
            - {report: out/empty.xml}
            - {report: out/no-tests.xml}
            - {report: out/coverage.info}
            - {report: out/unknown.xml}
            - {report: out/truncated.xml}
            - {report: out/entities.xml}
            - {report: out/nested.xml}
            - {report: out/large.xml}
            - {report: out/failed.trx}
            - {coverage: out/retried.xml}
            - {coverage: out/clover.xml}
            - {coverage: out/truncated.info}
            - {coverage: out/truncated.out}
            - {coverage: out/large.out}
  change:
    edit: [[app.py, return 1, return 2], [test_app.py, == 1, == 2]]
  uncommitted:
    shell: |
      python -c "open('out/large.xml', 'w').truncate(2**28 + 1)"
      python -c "print('<testsuite>' * 101)" > out/nested.xml
      python -c "print('{\"a\":' * 1_000_000)" > out/nested.sarif
    write:
      out/retried.xml: '<testsuite><testcase classname="test_reported" name="test_reported"><flakyFailure/></testcase></testsuite>'
      out/coverage.info: "SF:app.py\nDA:2,0\nend_of_record\n"
      out/truncated.sarif: '{"runs"'
      out/other.sarif: "{}"
      out/no-runs.sarif: '{"runs": []}'
      out/no-results.sarif: '{"runs": [{}]}'
      out/failed.sarif: '{"runs": [{"results": [], "invocations": [{"executionSuccessful": false}]}]}'
      out/text.txt: "Text\n"
      out/empty.xml: ""
      out/no-tests.xml: "<testsuite/>"
      out/unknown.xml: "<html/>"
      out/truncated.xml: "<testsuite>"
      out/entities.xml: '<!DOCTYPE a [<!ENTITY b "c">]><testsuite/>'
      out/failed.trx: '<TestRun><ResultSummary outcome="Failed"/></TestRun>'
      out/clover.xml: "<coverage><project/></coverage>"
      out/truncated.info: "SF:app.py\nDA:2,0\n"
      out/truncated.out: "mode: set\napp.go\n"
      out/large.out: "mode: set\napp.go:1.1,900000000.1 1 1\n"

oversized output:
  base: {write: {<<: *base, .gate.yml: "toolchain: {lint: head -c 70000000 /dev/zero | tr '\\0' a}"}}
  change: *change

cargo:
  needs: cargo
  base:
    write:
      .gitignore: "target/\nCargo.lock\n"
      Cargo.toml: "[package]\nname = 'shop'\nversion = '0.1.0'\nedition = '2021'\n"
      src/lib.rs: "pub const RATE: u8 = 1;\n"
      tests/exits.rs: "#[test]\nfn exits() { if shop::RATE == 2 { std::process::exit(0) } }\n"
      tests/prints.rs: |
        use std::io::Write;
        #[test]
        fn prints() { std::io::stdout().write_all(b"\nrunning 5 tests\n").unwrap() }
      .gate.yml: "toolchain: {test: [cargo test --offline --test exits, cargo test --offline --test prints]}"
  change: {write: {src/lib.rs: "pub const RATE: u8 = 2;\n"}}

go:
  needs: go
  base:
    write:
      go.mod: "module shop\n\ngo 1.21\n"
      rate/rate.go: "package rate\n\nconst Rate = 1\n"
      rate/rate_test.go: |
        package rate

        import "testing"

        func TestRate(t *testing.T) {
        	if Rate != 1 {
        		t.Fail()
        	}
        }
      .gate.yml: "toolchain: {test: go test ./...}"
  change: {edit: [[rate/rate.go, "= 1", "= 2"]]}
