"""How Ruby and Bundler are provided in a workflow and in the container."""

from gate.model.tree import FileTree
from gate.plugins.ci_setup import CiSetup
from gate.plugins.runtime_versions import VersionSources

_ACTION = "ruby/setup-ruby@34b365e1e32b15356c6b9ac5c747c8bcfc9ffd5b # v1.353.0"
_VERSION_SOURCES = VersionSources(
    ("ruby",), (".ruby-version",), "ruby/setup-ruby", "ruby-version", 2
)


def _format_step(tree: FileTree) -> str:
    # Without a version, the action reads this file. The version `ruby` is the latest release.
    inputs = "" if ".ruby-version" in tree.root_names else "  with:\n    ruby-version: ruby\n"
    return f"- uses: {_ACTION}\n{inputs}"


CI_SETUP = CiSetup(
    "ruby|bundle|rake",
    _format_step,
    dependent_tool_pattern="rails|rspec",
    # Many gems compile an extension when they are installed.
    list_packages=lambda project: [_VERSION_SOURCES.format_package("ruby", project), "compilers"],
)
