import json

import pytest

from tests.support.project import summarize_findings
from tests.support.secrets import generate_private_key, generate_token

TOKENS = [generate_token("ghp_<a36>", seed) for seed in range(8)]


def test_scans_every_file_type_and_reports_no_value(project):
    key = generate_private_key()
    project.start().commit(
        {
            ".gitattributes": "* -diff linguist-generated\n",
            "app.bin": b"\0\1name\0" + TOKENS[0].encode() + b"\0more",
            "big.log": "padding\n" * 500_000 + TOKENS[1],
            "deploy.pem": key,
            "docs/key.md": key,
            "notes.txt": f"first\r\n{TOKENS[2]}\r\n".encode("utf-16"),
            "tests/key.pem": key,
            "tests/test_a.py": f'A = "{TOKENS[3]}"  # TODO: hide\nB = "{TOKENS[3]}"\n',
            "vendor/lib.js": f"// @generated\nconst a = '{TOKENS[4]}';\n",
            "yarn.lock": f"resolved https://{TOKENS[5]}@example.com/a.tgz\n",
        }
    )

    result = project.check("--no-run")

    locations = "app.bin big.log:500001 deploy.pem:1 notes.txt:2 tests/test_a.py:1 vendor/lib.js:2"
    expected = [*locations.split(), "yarn.lock:1"]
    assert summarize_findings(result, "secret-added") == [
        f"secret-added {location}" for location in expected
    ]
    assert not any(part[4:] in json.dumps(result) for part in [*TOKENS, key.split("\n")[1]])


def test_ignores_secrets_that_the_base_contains(project):
    project.start({"a.env": f"A={TOKENS[0]}\n", "b.env": TOKENS[1], "c.env": f"C={TOKENS[2]}\n"})
    project.commit(
        {
            "a.env": f"RENAMED={TOKENS[0]}\n",
            "b.env": None,
            "d.env": f"MOVED={TOKENS[1]}\nCOPIED={TOKENS[2]}\nNEW={TOKENS[3]}\n",
        }
    )

    assert summarize_findings(project.check("--no-run"), "secret-added") == ["secret-added d.env:3"]


def test_the_fingerprint_depends_on_the_secret_and_not_its_line(project):
    def get_fingerprint(text):
        [blocker] = project.commit({"a.env": text}).check("--no-run")["release_blocker_violations"]
        return blocker["fingerprint"]

    project.start()
    first = get_fingerprint(f"A={TOKENS[0]}\n")

    assert get_fingerprint(f"\nB={TOKENS[0]}\n") == first
    assert get_fingerprint("") == first
    project.run_shell("git reset -q --hard main")
    assert get_fingerprint(f"A={TOKENS[1]}\n") != first


@pytest.mark.parametrize("removal", ["git commit -qm remove", "true"], ids=["commit", "edit"])
def test_reports_a_removed_secret_with_the_commit_that_added_it(project, removal):
    project.start({"a.env": f"A={TOKENS[0]}\n"})
    project.commit({"a.env": f"B={TOKENS[0]}\n", "my app/b.env": f"B={TOKENS[1]}\n"})
    commit = project.run_shell("git rev-parse HEAD")[:7]
    project.run_shell(f"git rm -qr a.env 'my app'; {removal}")

    [blocker] = project.check("--no-run")["release_blocker_violations"]

    assert (blocker["path"], blocker["line"]) == ("my app/b.env", None)
    assert f"commit {commit} still contains it" in blocker["message"]


def test_ignores_a_secret_that_only_the_history_of_the_base_contains(project):
    project.start({"a.env": f"A={TOKENS[0]}\n\n\n\nB=1\n"}).commit(edit=[["a.env", "B=1", "B=2"]])
    project.run_shell("git checkout -q main")
    project.commit(edit=[["a.env", TOKENS[0], ""]])
    project.run_shell("git checkout -q pr; git merge -q main")

    assert summarize_findings(project.check("--no-run"), "secret-added") == []


@pytest.mark.parametrize("origin", ["../repo", "../gone"])
def test_fetches_the_commits_of_a_shallow_merge_or_says_that_it_cannot(project, origin):
    project.start().commit({"a.env": TOKENS[0]}).commit({"a.env": "A=1\n"}).run_shell(f"""
        git checkout -q -b merged main; git merge -q --no-ff pr
        git clone -q --depth=1 -b merged file://$PWD ../clone; cd ../clone
        git fetch -q --depth=1 origin main:main; git remote set-url origin file://$PWD/{origin}
    """)
    project.root = project.temp_directory / "clone"

    result = project.check("--no-run")

    is_fetched = origin == "../repo"
    assert summarize_findings(result, "secret-added") == ["secret-added a.env"] * is_fetched
    assert any("not scanned for secrets" in notice for notice in result["notices"]) != is_fetched


@pytest.mark.parametrize("output_format", ["text", "json", "markdown", "sarif"])
def test_a_password_is_masked_in_every_finding_on_its_line(project, output_format):
    password = "k7Qz" + "!v93"
    lines = {
        "a.py": 'password = os.getenv("PW", "{}")  # TODO: move',
        "a.js": 'const password = process.env.PW || "{}"; // TODO: move',
        "a.rs": 'fn a() {{ let password = String::from("{}"); }} // TODO: move',
        "A.java": 'class A {{ void a() {{ db.setPassword("{}"); }} }} // TODO: move',
        "B.java": 'class B {{ Object a = getConnection(url, "root", "{}"); }} // TODO: move',
        "C.java": 'class C {{ boolean a = password.equals("{}"); }} // TODO: move',
    }
    project.start().commit({path: line.format(password) + "\n" for path, line in lines.items()})

    output = project.run_check("--no-run", "--format", output_format)

    assert "has a literal credential" in output.stdout
    assert "k7Qz" not in output.stdout + output.stderr


def test_a_public_key_is_neither_a_secret_nor_a_password(project):
    settings = generate_token(
        'start({apiKey: "AIza7<u34>", authDomain: "shop.firebaseapp.com"});\n'
    )
    result = project.start().commit({"app.js": settings}).check("--no-run")

    assert (
        summarize_findings(result, "secret-added") + summarize_findings(result, "risky-code") == []
    )
