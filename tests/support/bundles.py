"""Builds a small promotion bundle that passes, for tests to modify."""

import hashlib
import json
from functools import reduce
from operator import getitem

DELETE = object()
CASES = [f"case-{number}" for number in range(1, 9)]
ROUTES = [f"route-{number}" for number in range(1, 13)]


class BundleBuilder:
    """`cases` holds two repeats each of native, candidate-ablation and old-full on the first
    case (0 to 5), then of candidate-full on every case (6 to 21)."""

    def __init__(self, version=2):
        self.files = {}
        case_set = {
            "cases": [{"id": name} for name in CASES],
            "route_queries": [{"id": name} for name in ROUTES],
        }
        cases_and_arms = [(CASES[0], arm) for arm in ("native", "candidate-ablation", "old-full")]
        cases_and_arms += [(case, "candidate-full") for case in CASES]
        arms = {
            "native": {"common_guardrails": "guardrails.md", "native_creator": "native.md"},
            "candidate-ablation": {
                "common_guardrails": "guardrails.md",
                "portable_core": "core.md",
            },
            "candidate-full": {"candidate_full": "new.md"},
            "old-full": {"baseline_full": "old.md"},
        }
        inputs = {"baseline_source": "old.md", "candidate_source": "new.md", "case_set": "set.json"}
        self.manifest = {
            "schema_version": f"spec-write-skill.promotion-evidence/v{version}",
            "bundle_id": "tidy-imports",
            "host": "host",
            "model": "model",
            "inputs": self._add_role_files({**inputs, "gate0": "gate0.md", "rubric": "rubric.md"}),
            "arms": [
                {"id": arm, "assembly": self._add_role_files(roles)} for arm, roles in arms.items()
            ],
            "coverage": {
                "behavior_case_ids": [*CASES],
                "route_query_ids": [*ROUTES],
                "comparison_case_ids": CASES[:1],
                "regression_case_ids": CASES[:1],
            },
            "cases": [
                self.create_behavior_run(*run, repeat)
                for run in cases_and_arms
                for repeat in (1, 2)
            ],
            "route_runs": [self.create_run(name, name) for name in ROUTES],
            "countermetrics": {
                "default_context": self.add_file("context.md", "Café\n"),
                "default_markdown_bytes": 6,
                "candidate_vs_native_input_delta_percent": 0,
            },
            "gate0_resolution": {
                "evidence": self.add_file("gate0.md"),
                "baseline_decision": "retain",
                "candidate_benefit_verdict": "pass",
                "candidate_benefit_rationale": "It keeps comments with their imports.",
            },
            "comparative_verdicts": {
                "matched_ablation": self.add_file("ablation.json", {"result": "pass"}),
                "old_regression": self.add_file("regression.json", {"result": "pass"}),
            },
            "gate_calculation": {
                "hard_failures": 0,
                "not_run": 0,
                "route_high_risk_misroutes": 0,
                "result": "pass",
            },
        }
        self.files |= {"set.json": case_set, "manifest.json": self.manifest}

    def add_file(self, path, content=None):
        """Return a reference to the file. `render` fills in its digest."""
        self.files[path] = f"{path}\n" if content is None else content
        return {"path": path, "sha256": ...}

    def create_run(self, name, file_stem):
        check = {"result": "pass", "route_high_risk_misroute": False}
        return {
            "id": name,
            "host": "host",
            "model": "model",
            "prompt": self.add_file("prompt.txt"),
            "output": self.add_file(f"runs/{file_stem}.txt"),
            "machine_check": self.add_file(f"checks/{file_stem}.json", check),
            "machine_verdict": "pass",
            "route_high_risk_misroute": False,
            "redaction_status": "passed",
            "tokens": {"input": 800, "output": 0, "total": 800},
            "duration_ms": 900,
        }

    def create_behavior_run(self, case, arm, repeat):
        name = f"{case}-{arm}-{repeat}"
        review = {"verdict": "pass", "blind": True, "independent": True}
        return self.create_run(case, name) | {
            "arm": arm,
            "repeat": repeat,
            "promotion_case": False,
            "reviewer": self.add_file(f"reviews/{name}.json", review),
            "reviewer_verdict": "pass",
        }

    def edit(self, changes):
        """Each key is `FILE`, `FILE:a.0.b`, or `a.0.b` in the manifest."""
        for location, value in changes.items():
            if location in self.files:
                self.files[location] = value
                continue
            file, _, field = location.rpartition(":")
            *parents, last = (int(key) if key.isdigit() else key for key in field.split("."))
            parent = reduce(getitem, parents, self.files[file or "manifest.json"])
            if value is DELETE:
                del parent[last]
            elif last == len(parent):
                parent.append(value)
            else:
                parent[last] = value
        return self

    def set_verdict(self, run, verdict, artifact="reviewer"):
        """Record `verdict` in `run` and in its `reviewer` or `machine_check` file."""
        prefix, key = ("reviewer", "verdict") if artifact == "reviewer" else ("machine", "result")
        run[f"{prefix}_verdict"] = self.files[run[artifact]["path"]][key] = verdict
        return self

    def set_input_tokens(self, run, tokens):
        run["tokens"] = {"input": tokens, "output": 0, "total": tokens}
        return self

    def render(self, directory="."):
        """Return the bytes of each file by path."""
        return {
            f"{directory}/{path}": self._serialize(content) for path, content in self.files.items()
        }

    def write(self, directory):
        for path, data in self.render().items():
            (directory / path).parent.mkdir(parents=True, exist_ok=True)
            (directory / path).write_bytes(data)
        return directory

    def _add_role_files(self, paths):
        return [{"role": role, **self.add_file(path)} for role, path in paths.items()]

    def _serialize(self, content):
        if isinstance(content, bytes):
            return content
        return (
            content if isinstance(content, str) else json.dumps(self._fill_digests(content))
        ).encode()

    def _fill_digests(self, value):
        if isinstance(value, list):
            return [self._fill_digests(item) for item in value]
        if not isinstance(value, dict):
            return value
        if value.get("sha256") is ...:
            content = self.files.get(str(value.get("path")).removeprefix("./"), "")
            value = value | {"sha256": hashlib.sha256(self._serialize(content)).hexdigest()}
        return {key: self._fill_digests(item) for key, item in value.items()}
