"""Detects the commands of a Ruby project."""

import re
from collections.abc import Iterator

from gate.model.policy import Command
from gate.plugins.project import Project

_TEST_TASK = r"TestTask|task\W+test\b"
_RUBOCOP_GEM = r"(?m)^[ \t]*gem\W+rubocop\b"
_LOAD_TEST_FILES = 'Dir["./{test,spec}/**/{*_test,*_spec,test_*}.rb"].each { |file| require file }'


def detect_commands(project: Project) -> Iterator[Command]:
    has_gemfile = project.has_any("Gemfile")
    if not has_gemfile and not project.has_any("Rakefile", ".rspec"):
        return
    prefix = "bundle exec " if has_gemfile else ""
    files = (path for path in project.list_files() if path.endswith(".rb"))
    directories = {path.partition("/")[0] for path in files if project.roles.is_test_module(path)}
    scripts = []
    has_minitest_specs = "minitest/" in project.read_text("spec/spec_helper.rb")
    if "spec" in directories and not has_minitest_specs:
        scripts.append(f"{prefix}rspec")
    if "test" in directories or has_minitest_specs:
        scripts.append(_get_minitest_command(project, prefix))
    commands = [Command("test", script) for script in scripts]
    if project.has_any(".rubocop.yml") and re.search(_RUBOCOP_GEM, project.read_text("Gemfile")):
        commands.append(Command("lint", "bundle exec rubocop"))
    if commands and has_gemfile:
        yield Command("setup", "bundle install")
    yield from commands


def _get_minitest_command(project: Project, prefix: str) -> str:
    if project.has_any("bin/rails"):
        return "bin/rails test"
    if re.search(_TEST_TASK, project.read_text("Rakefile")):
        return f"{prefix}rake test"
    return f"{prefix}ruby -Ilib:test:spec -e '{_LOAD_TEST_FILES}'"
