import json

import pytest

from gate.extensions.agent_hooks.install import HOOK_COMMAND, INSTRUCTIONS
from tests.support.workflows import GATE_WORKFLOW

HANDLER = {"command": HOOK_COMMAND, "timeout": 1800}
GROUP = {"hooks": [{"type": "command", **HANDLER}]}
CLAUDE_SETTINGS = ".claude/settings.json"


def install_agent(project, agent="claude", *arguments):
    return project.run_gate("init", "--no-run", "--agent", agent, *arguments)


@pytest.mark.parametrize(
    ("agent", "settings_path", "expected", "instructions_path"),
    [
        ("claude", CLAUDE_SETTINGS, {"hooks": {"Stop": [GROUP]}}, "CLAUDE.md"),
        ("codex", ".codex/hooks.json", {"hooks": {"Stop": [GROUP]}}, "AGENTS.md"),
        ("cursor", ".cursor/hooks.json", {"version": 1, "hooks": {"stop": [HANDLER]}}, "AGENTS.md"),
    ],
)
def test_installs_hook_and_instructions_once(
    project, agent, settings_path, expected, instructions_path
):
    project.start()
    assert [install_agent(project, agent, "--force").exit_code for _ in range(2)] == [0, 0]
    assert json.loads((project.root / settings_path).read_text()) == expected
    assert (project.root / instructions_path).read_text() == INSTRUCTIONS
    assert (project.root / GATE_WORKFLOW).exists()


def test_existing_content_and_layout_are_kept(project):
    def format_settings(*stop_hooks):
        hooks = {"Stop": list(stop_hooks), "PreToolUse": [{"matcher": "Bash"}]}
        settings = {"model": "modèle", "hooks": hooks, "permissions": {"deny": ["Read(.env)"]}}
        return json.dumps(settings, indent="\t", ensure_ascii=False) + "\n"

    own_hook = {"hooks": [{"type": "command", "command": "make lint"}]}
    project.start({CLAUDE_SETTINGS: format_settings(own_hook), "CLAUDE.md": "# Ours\r\nBe brief."})
    install_agent(project, "claude", "--force")
    assert (project.root / CLAUDE_SETTINGS).read_text("utf-8") == format_settings(own_hook, GROUP)
    expected = f"# Ours\nBe brief.\n\n{INSTRUCTIONS}".replace("\n", "\r\n")
    assert (project.root / "CLAUDE.md").read_bytes() == expected.encode()


@pytest.mark.parametrize("script", ["ln -s AGENTS.md CLAUDE.md", "echo @AGENTS.md > CLAUDE.md"])
def test_shared_instructions_file_gets_one_copy(project, script):
    project.start({"AGENTS.md": "Ours.\n"}, shell=script)
    install_agent(project, "claude")
    install_agent(project, "codex")
    assert (project.root / "AGENTS.md").read_text() == f"Ours.\n\n{INSTRUCTIONS}"
    assert project.run_shell("git status --porcelain CLAUDE.md") == ""


@pytest.mark.parametrize(
    "text",
    ["{// ours\n}", "[]", '{"hooks": {"Stop": {}}}', b"\xff", '{"env": {"A": 1}, "env": {}}'],
)
def test_unusable_settings_are_an_error_and_nothing_is_written(project, text):
    process = install_agent(project.start({CLAUDE_SETTINGS: text}))
    assert (process.exit_code, CLAUDE_SETTINGS in process.stderr) == (2, True)
    assert project.run_shell("git status --porcelain") == ""


def test_gated_repository_gets_only_the_agent_files(project):
    output = install_agent(project.start({GATE_WORKFLOW: "ours\n"}), "codex").stdout
    assert project.run_shell("git status --porcelain") == "?? .codex/\n?? AGENTS.md\n"
    assert "trust the new hook" in output


def test_settings_with_an_escaped_surrogate_are_kept(project):
    settings = {"env": {"PROMPT": "\ud83d"}}
    assert install_agent(project.start({CLAUDE_SETTINGS: json.dumps(settings)})).exit_code == 0
    expected = settings | {"hooks": {"Stop": [GROUP]}}
    assert json.loads((project.root / CLAUDE_SETTINGS).read_text()) == expected


def test_failed_write_keeps_the_existing_file(project):
    instructions = "Ours.\n" * 4000
    project.start({GATE_WORKFLOW: "ours\n", "CLAUDE.md": instructions})
    project.run_shell("ulimit -f 16; ! python -B -m gate init --agent claude")
    assert (project.root / "CLAUDE.md").read_text() == instructions
    assert project.run_shell("git status --porcelain") == "?? .claude/\n"


def test_file_keeps_its_permissions(project):
    install_agent(project.start({CLAUDE_SETTINGS: "{}"}, shell=f"chmod 600 {CLAUDE_SETTINGS}"))
    assert (project.root / CLAUDE_SETTINGS).stat().st_mode & 0o777 == 0o600


def test_permission_that_names_the_command_is_not_an_installed_hook(project):
    settings = {"permissions": {"allow": ["Bash(gate hook:*)"]}}
    install_agent(project.start({CLAUDE_SETTINGS: json.dumps(settings)}))
    assert json.loads((project.root / CLAUDE_SETTINGS).read_text())["hooks"] == {"Stop": [GROUP]}
