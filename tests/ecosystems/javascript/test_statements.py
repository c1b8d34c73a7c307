"""Probes and mutants as text. Node.js checks that they keep a program valid."""

import subprocess

import pytest

from gate.ecosystems.javascript.assertion_failures import is_assertion_failure
from gate.ecosystems.javascript.statements import JAVASCRIPT_STATEMENTS
from gate.model import runs
from gate.pipeline import REGISTRY
from gate.plugins.path_resolver import PathResolver
from gate.plugins.statements import apply_edits
from gate.support.code_text import matches_pattern
from gate.syntax.mutants import create_mutants
from tests.support.memory import MemoryTree
from tests.support.running import needs
from tests.support.tracing import plan_new_files

PROGRAM = """\
"use strict"
const add = (a) => (b) => a + b, é = "é😀"
let double, log = []
if (log) double = (x) => x ? (y) => 2 * y : () => 0
else if (é) throw new Error(é); else log.push(0)
outer: for (const row of [[1, 2], [3]]) for (let i = 0; ; i++) {
  if (i) continue outer;log.push(row[i])
}
do log.push(add(1)(2)); while (!log)
switch (log.length) { case 3: log.push("three"); break; default: log.pop() }
class Base { size = () => ({ n: 1 }) }
class Child extends Base { constructor() { super(); this.n = this.size().n } }
function* count() { yield(1); return(2) }
;[...count()].forEach(async (n) => log.push(n,
  double(1)(n)))
console.log(JSON.stringify([log, new Child().n, add.name, (function () { return this })()]))
"""


def list_lines(text, path="src/a.ts"):
    return [s.lines[0] for s in plan_new_files({path: text}).statements if not s.is_declaration]


def list_mutants(text, path="src/a.js"):
    statements = dict(enumerate(plan_new_files({path: text}).statements))
    source = REGISTRY.parse_file(path, text)
    lines = range(1, text.count("\n") + 2)
    return create_mutants(source, source.language.statement_syntax, statements, lines)


def run_node(script, stdin=""):
    command = ["node", "-e", script]
    return subprocess.run(command, input=stdin, capture_output=True, text=True, check=True).stdout


@needs("node")
def test_probes_keep_lines_and_behaviour_without_the_tracer():
    probed = plan_new_files({"src/a.js": PROGRAM}).probed_sources["src/a.js"]
    assert probed.count("\n") == PROGRAM.count("\n")
    assert run_node(probed) == run_node(PROGRAM) == '[[1,3,3,"three",1,2],1,"add",null]\n'


@needs("node")
def test_every_mutant_is_valid_and_keeps_lines():
    mutants = [mutant for group in list_mutants(PROGRAM).values() for mutant in group]
    variants = (None, *JAVASCRIPT_STATEMENTS.variants)
    texts = {apply_edits(PROGRAM, m.create_edits(v)) for m in mutants for v in variants}
    assert {text.count("\n") for text in texts} == {PROGRAM.count("\n")}
    compile_all = (
        'console.log(fs.readFileSync(0, "utf8").split("\\0").map((t) => Function(t)).length)'
    )
    assert int(run_node(compile_all, "\0".join(texts))) == len(texts) > 100


@pytest.mark.parametrize(
    ("text", "expected_lines"),
    [
        ("export const f = (x) =>\n  x + 1;\n", [2]),
        ("export function f() {\n  let x;\n  const y = 1;\n  return y;\n}\n", [3, 4]),
        ("import a from 'a';\ntype T = 1;\ndeclare const x = 1;\nnamespace N {}\n", []),
        ("module.exports = 1;\nregister();\n", [2]),
        ("if (require.main === module) {\n  main();\n}\n", []),
        ("page.evaluate(() => {\n  scroll();\n});\n", [1]),
        ("/* istanbul ignore next */\na();\nb();\n", [3]),
        ("a();\n/* v8 ignore start */\nb();\nc();\n/* v8 ignore stop */\nd();\n", [1, 6]),
        ("/* istanbul ignore file */\na();\nb();\n", []),
    ],
)
def test_finds_executable_statements(text, expected_lines):
    assert list_lines(text) == expected_lines


@pytest.mark.parametrize(
    ("statement", "expected_mutant"),
    [
        ("if (a && b) {}", "if (!(a && b)) {}"),
        ("return a * b;", "return (a * b) + 1;"),
        ("save(a);", "/* removed */;"),
        ("for (const a of b) {}", "for (const a of []) {}"),
        ("const a = b.c;", "const a = b.c + 1;"),
        ("return new Set(a);", "return (new Set(a)) + 1;"),
    ],
)
def test_shows_the_preferred_mutant(statement, expected_mutant):
    mutant = list_mutants(f"function f() {{\n  {statement}\n}}\n")[0][0]
    assert mutant.describe("number") == (2, statement, expected_mutant)


@pytest.mark.parametrize("value", ["[]", "{ }", "new Map()", "new Date()"])
def test_a_value_that_cannot_be_altered_has_no_mutant(value):
    assert list_mutants(f"function f() {{\n  const a = {value};\n}}\n") == {}


@pytest.mark.parametrize(
    ("assertion", "checks_only_type"),
    [
        ("expect(f()).toBeDefined()", True),
        ('expect(typeof f()).toBe("string")', True),
        ("expect(f()).toEqual(expect.any(String))", True),
        ("assert.ok(f() instanceof Map)", True),
        ("assert.notStrictEqual(f(),undefined)", True),
        ('expect(f()).to.be.a("string")', True),
        ("expect(f()).toBeUndefined()", False),
        ("expect(f()).rejects.toBeInstanceOf(RangeError)", False),
        ("expect(f()).toEqual({id:expect.any(String),n:1})", False),
        ("assert.strictEqual(f(),null)", False),
    ],
)
def test_recognizes_type_assertions(assertion, checks_only_type):
    assert matches_pattern(JAVASCRIPT_STATEMENTS.type_assertion, assertion) == checks_only_type


@pytest.mark.parametrize(
    ("message", "is_assertion"),
    [
        ("AssertionError: 1 == 2\n    at f (file://ROOT/test/a.js:1:2)", True),
        ('Error: expected 200 "OK", got 404 "Not Found"\n    at ROOT/test/a.js:1:2', True),
        ("Error: Snapshot `a 1` mismatched", True),
        ("AssertionError: x\n    at f (ROOT/src/a.js:1:2)\n    at ROOT/test/a.js:1:2", False),
        ("Error: expected a number\n    at f (ROOT/src/a.js:1:2)", False),
        ("AssertionError: ifError got unwanted exception: x", False),
        ("TypeError: f is not a function\n    at ROOT/test/a.js:1:2", False),
        ("Error: Timeout of 2000ms exceeded.", False),
    ],
)
def test_distinguishes_assertions_from_crashes(tmp_path, message, is_assertion):
    paths = PathResolver(
        runs.Workspace(tmp_path, {}), MemoryTree({"src/a.js": "", "test/a.js": ""})
    )
    result = runs.TestResult("test/a.js", "a", "failed", message.replace("ROOT", str(tmp_path)))
    assert is_assertion_failure(result, paths, REGISTRY.roles) == is_assertion
