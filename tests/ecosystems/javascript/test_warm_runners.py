"""Jest and Vitest repeat their run for each mutant, with the results of a process per trial."""

import math

import pytest

from gate.execution.evidence import timed_runner
from tests.support.processes import is_alive
from tests.support.running import needs

pytestmark = needs("npm")

CONFIG_FILES = {"jest": "jest.config.cjs", "vitest": "vitest.config.mjs"}
IMPORTS = {
    "jest": 'const a = require("./src/a.js");',
    "vitest": 'import a from "./src/a.js";',
}
COMMANDS = {"jest": "node_modules/.bin/jest", "vitest": "node_modules/.bin/vitest --globals"}
SOURCE = """\
exports.getTotal = () => 5;
exports.getLabel = () => "total";
"""


def check_tests(project, runner, source, body):
    """Return the result, and the id of each process that has read the runner's configuration."""
    log = project.temp_directory / "starts"
    config = f'process.getBuiltinModule("fs").appendFileSync("{log}", process.pid + " ");'
    config += "export default {};" if runner == "vitest" else ""
    project.commit({CONFIG_FILES[runner]: config}).run_shell("git branch -f main")
    project.commit({"src/a.js": source, "a.test.js": f"{IMPORTS[runner]}\n{body}"})
    result = project.check(policy={"toolchain": {"test": COMMANDS[runner]}})
    assert result["test_evidence"]["mutation_not_measured"] is None
    return result, log.read_text().split()


def list_survivor_lines(result):
    return [f["line"] for f in result["findings"] if f["rule"] == "surviving-mutant"]


@pytest.mark.parametrize("runner", COMMANDS)
def test_restarts_only_after_an_endless_mutant(web, runner, monkeypatch):
    monkeypatch.setattr(timed_runner, "_TIMEOUT_MARGIN_SECONDS", math.inf)
    source = """\
let callCount = 0;
exports.countCalls = () => ++callCount;
exports.drain = (items) => {
  while (items.length) {
    items.pop();
  }
};
"""
    body = """it("counts", () => {
      expect(a.countCalls()).toBe(1);
      a.drain([1]);
      expect(a.getTotal()).toBe(5);
      a.getLabel();
    });"""
    result, process_ids = check_tests(web, runner, source + SOURCE, body)
    (file,) = result["test_evidence"]["files"]
    assert (file["mutants_tried"], file["mutants_detected"]) == (3, 2)
    assert list_survivor_lines(result) == [9]
    # The head, the first control, the restart and the survivor's confirmation.
    assert len(process_ids) == 4
    assert not any(map(is_alive, process_ids))


@pytest.mark.parametrize(
    ("runner", "acquire", "release"),
    [
        ("vitest", 'spawn("sleep", ["60"], { stdio: "ignore" })', "resource.kill(9)"),
        ("jest", "(fs.exists = null)", "fs.exists = exists"),
    ],
)
@pytest.mark.slow
def test_a_trial_does_not_see_what_a_failed_test_left(web, runner, acquire, release):
    file = web.temp_directory / "resource"
    body = f"""const fs = require("fs"), {{ exists }} = fs;
    const {{ spawn, spawnSync }} = require("child_process");
    it("adds", async () => {{
      const pid = fs.existsSync("{file}") ? fs.readFileSync("{file}", "utf8") : "1x";
      expect(spawnSync("ps", ["-o", "stat=", "-p", pid]).stdout.toString()).not.toMatch(/^[RS]/);
      expect(exists).not.toBe(null);
      const resource = {acquire};
      if (resource) fs.writeFileSync("{file}", String(resource.pid));
      expect(a.getTotal()).toBe(5);
      a.getLabel();
      {release};
      if (resource) await new Promise((resolve) => resource.on("exit", resolve));
    }});"""
    result, process_ids = check_tests(web, runner, SOURCE, body)
    assert list_survivor_lines(result) == [2]
    assert len(process_ids) == 4


@pytest.mark.slow
def test_starts_a_process_per_trial_if_a_repeated_control_fails(web):
    body = f"""it("adds", () => {{
      require("fs").mkdirSync("{web.temp_directory}/" + process.pid);
      expect(a.getTotal()).toBe(5);
      a.getLabel();
    }});"""
    assert list_survivor_lines(check_tests(web, "jest", SOURCE, body)[0]) == [2]
