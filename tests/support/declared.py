"""Checks a project against a task that declares endpoints, models and components."""

import json
from textwrap import dedent


def check_declarations(project, files, endpoints=(), models=None, components=()):
    """`models` maps each model name to its space-separated field names."""
    project.start({path: dedent(text) for path, text in files.items()})
    dsl = {
        "endpoints": [dict(zip(("method", "path"), e.split(), strict=True)) for e in endpoints],
        "models": [
            {"name": name, "fields": [{"name": field} for field in fields.split()]}
            for name, fields in (models or {}).items()
        ],
        "components": [{"name": name} for name in components],
    }
    (project.temp_directory / "task.dsl.json").write_text(json.dumps(dsl))
    return project.check("--no-run", "--task", project.temp_directory / "task.dsl.json")


def get_gaps(result):
    """Return the end of each `spec-gap` message, by declaration name."""
    messages = (f["message"].split("`", 2) for f in result["findings"] if f["rule"] == "spec-gap")
    return {name: gap.strip(" .") for _, name, gap in messages}
