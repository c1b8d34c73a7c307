"""Regenerates the support table in `runners.md` from the registry. `make docs` runs it."""

import re
from pathlib import Path

from gate.pipeline import REGISTRY

PAGE = Path(__file__).with_name("runners.md")
_TABLE = r"(?m)^\| Runner \| Test id \|.*\n(?:\|.*\n)*"
_COLUMNS = (
    "Runner", "Test id", "Instrumentation", "Can select", "Coverage and mutation", "Tested with",
)  # fmt: skip


def format_table() -> str:
    rows: list[tuple[str, ...]] = [_COLUMNS, ("---",) * len(_COLUMNS)]
    for runner in REGISTRY.test_runners:
        rows += (
            (
                name,
                f"`{test_id}`",
                instrumentation,
                units,
                "yes" if has_evidence else "no",
                versions,
            )
            for name, test_id, instrumentation, versions, units, has_evidence in runner.support
        )
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


if __name__ == "__main__":
    PAGE.write_text(re.sub(_TABLE, lambda _match: format_table(), PAGE.read_text("utf-8")), "utf-8")
