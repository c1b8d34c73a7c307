"""Yarn's Plug'n'Play map contains the checkout's paths, so a sandbox must regenerate it."""

import pytest

from tests.support.project import summarize_findings
from tests.support.running import needs

pytestmark = needs("npm")

FILES = {
    ".gitignore": ".pnp.*\n.yarn/\n",
    "package.json": '{"name": "slug", "type": "module", "scripts": {"test": "node --test"},'
    ' "dependencies": {"dash": "file:./dash"}}',
    "dash/package.json": '{"name": "dash", "version": "1.0.0"}',
    "dash/index.js": 'module.exports = "-";\n',
}


@pytest.mark.parametrize(
    "setup",
    [{}, pytest.param({"setup": "yarn install"}, marks=pytest.mark.slow)],
    ids=["prepared", "with-setup"],
)
def test_base_runs_under_plug_and_play(project, yarn, setup):
    import_dependency = {"src/slug.js": 'import "dash";\n'}
    project.start(
        FILES, starter="slug", append=import_dependency, shell="touch yarn.lock; yarn install"
    )
    project.commit(
        edit=[
            ["src/slug.js", ".trim()", ""],
            ["test/slug.test.js", 'test("trims', 'test.skip("trims'],
        ]
    )
    result = project.check(policy={"toolchain": {**setup, "test": "yarn test"}})
    assert [finding.split()[0] for finding in summarize_findings(result)] == ["failure-hidden"]
