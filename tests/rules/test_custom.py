import pytest

from gate.model.policy import CustomRule
from gate.pipeline import REGISTRY
from gate.support.errors import GateError
from gate.syntax.custom_patterns import validate_pattern
from tests.support.project import summarize_findings


def create_policy(**rule):
    return {"custom_rules": [{"id": "custom", "message": "Use the logger.", **rule}]}


PATTERNS = [
    ("python", "print($$$)", "a.py", "'print(a)'\nprint(a, b)\n"),
    ("javascript", "console.log($A)", "a.jsx", "// console.log(a)\nconsole.log(<p />);\n"),
    ("typescript", "$A as unknown", "a.tsx", "'a as unknown';\nf(a as unknown);\n"),
    ("typescript", "if ($A) { $$$ }", "b.ts", "a;\nif (a) { b; c; }\n"),
    ("go", "fmt.Println($A)", "a.go", "package a\nfunc a() { fmt.Println(b) }\n"),
    ("go", "func init() { $$$ }", "b.go", "package a\nfunc init() { b() }\n"),
    ("rust", "$A.unwrap()", "a.rs", "fn a() { b.unwrap_or(1);\nb.unwrap(); }\n"),
    (
        "java",
        "System.out.println($$$)",
        "A.java",
        "class A { void a() {\nSystem.out.println(1); } }",
    ),
    ("java", "new Date()", "B.java", "class B {\nObject a = new Date(); }"),
    ("ruby", "$A.update_column($$$)", "a.rb", "# a.update_column(:b, 1)\na.update_column(:b, 1)\n"),
    ("php", "var_dump($$$)", "a.php", "<p>var_dump(1)</p><?php\nvar_dump($a, 1);\n"),
    ("php", "$this->dump($A)", "b.php", "<?php $that->dump(1);\n$this->dump($a);\n"),
    ("csharp", "Console.WriteLine($$$)", "A.cs", "// Console.WriteLine(1)\nConsole.WriteLine(1);"),
    ("kotlin", "println($A)", "a.kt", "fun a() { print(1)\nprintln(1)\n}\n"),
    ("vue", "alert($A)", "a.vue", "<p>alert(1)</p><script>\nalert(1)</script>\n"),
    ("svelte", "alert($A)", "a.svelte", "<script>// alert(1)\nalert(1)</script>\n"),
]


def test_patterns_match_code_in_their_language(project):
    rules = [
        {"id": f"custom-{n}", "message": "No.", "language": language, "pattern": pattern}
        for n, (language, pattern, _, _) in enumerate(PATTERNS)
    ]
    project.start().commit({path: text for _, _, path, text in PATTERNS})

    findings = summarize_findings(project.check("--no-run", policy={"custom_rules": rules}))

    assert sorted(f for f in findings if f.startswith("custom")) == sorted(
        f"custom-{n} {path}:2" for n, (_, _, path, _) in enumerate(PATTERNS)
    )


def test_a_regex_matches_new_lines_in_its_paths(project):
    project.start({"src/a.sql": "drop a\n"})
    project.commit({"src/a.sql": "drop a\ndrop b\n", "other.sql": "drop c\n"})
    policy = create_policy(
        regex="^drop", paths=["src/"], level="block", dimension="scope", remedy="Ask."
    )

    result = project.check("--no-run", policy=policy)

    [finding] = result["release_blocker_violations"]
    assert summarize_findings(result, "custom") == ["custom src/a.sql:2"]
    assert (finding["dimension"], finding["remedy"]) == ("scope", "Ask.")


@pytest.mark.parametrize(
    ("language", "pattern"),
    [
        ("python", "print($A"),
        ("python", "a\nb"),
        ("go", "if {{"),
        ("rust", "fn ("),
        ("java", "f(a"),
    ],
)
def test_rejects_an_invalid_pattern(language, pattern):
    with pytest.raises(
        GateError, match=f"the pattern of `custom` is not one piece of valid {language}"
    ):
        validate_pattern(
            CustomRule("custom", "No.", pattern, language), REGISTRY.languages[language]
        )


def test_an_invalid_pattern_aborts_the_check(shop):
    output = shop.run_check("--no-run", policy=create_policy(pattern="print($A", language="python"))

    assert output.exit_code == 2
    assert "the pattern of `custom`" in output.stderr
