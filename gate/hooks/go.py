"""Wrap `go test`: request JSON events, log them, and print them in Go's text format."""

from __future__ import annotations

import json
import os
import re
import subprocess
from functools import lru_cache
from pathlib import Path
from zlib import crc32

from .channel import CONFIG_VARIABLE, Channel
from .go_binaries import record_output, report_unprobed_binary
from .go_tracing import (
    conflicts_with_probes,
    enable_tracing,
    remove_coverage_options,
    trace_separately,
)
from .process import exec_program, run_program, write_output
from .trace_log import DIRECTORY_VARIABLE
from .trial_client import wait_for_trials

_NO_RUN_OPTION = r"--?(?:c|n|h|help)(?:=true)?|--?(?:test\.)?list(?:=.+)?"
_PATH_VARIABLES = ("GOCACHE", "GOENV", "GOMODCACHE", "GOPATH", "GOTMPDIR")
_RANDOM_SHUFFLE = r"(?<![^\s\0])(--?(?:test\.)?shuffle[=\0])on(?![^\s\0])"


def main(argv: list[str], overlay: str | None, program_root: str | None) -> int:
    """`program_root` is the project's directory, if the run is traced and tests start programs."""
    runs_tests = argv[1:2] == ["test"] and not any(re.fullmatch(_NO_RUN_OPTION, a) for a in argv)
    trace_directory = os.environ.get(DIRECTORY_VARIABLE, "")
    if program_root and trace_directory and not runs_tests:
        record_output(argv, trace_directory)
    if CONFIG_VARIABLE not in os.environ or not runs_tests:
        exec_program(argv)
    channel = Channel()
    if channel.trial_socket:
        # The defaults of these are in the real `HOME`, which a trial may not have.
        paths = json.loads(subprocess.check_output([argv[0], "env", "-json", *_PATH_VARIABLES]))
        os.environ.update(paths)
        wait_for_trials(channel.trial_socket, "go", [paths["GOCACHE"], paths["GOTMPDIR"]])
        return 0
    channel.open_log("go")
    channel.remove_instrumentation()
    arguments, added_options = _set_shuffle_seed(argv[2:], channel.seed), ["-json"]
    # The result cache does not know that a test builds and runs a changed program.
    cache_options = ["-count=1"] if program_root else []
    added_options += cache_options
    if program_root:
        report_unprobed_binary(program_root, trace_directory)
    if channel.selection is not None:
        arguments = remove_coverage_options(arguments)
        added_options += _select_tests(arguments, channel.selection)
        selected = _select_packages(arguments, channel.selection)
        if selected is None:
            return 0
        if channel.runs_mutants:
            added_options += ["-count=1", "-vet=off", f"-failfast={channel.stops_at_failure}"]
            added_options += _keep_test_binary(arguments, selected, trace_directory)
        arguments = selected
    if overlay and not channel.runs_mutants and conflicts_with_probes(arguments):
        exit_code = _run_tests(channel, arguments, added_options)
        trace_separately(
            _add_options(arguments, cache_options), overlay, trace_directory, exit_code
        )
        return exit_code
    if overlay:
        os.environ.update(enable_tracing(overlay, trace_directory))
    return _run_tests(channel, arguments, added_options)


def _run_tests(channel: Channel, arguments: list[str], added_options: list[str]) -> int:
    prints_json, is_verbose = "-json" in arguments, "-v" in arguments
    buffered_output: dict[tuple[str, str], list[str]] = {}

    def handle_line(line: bytes) -> None:
        try:
            event = {**json.loads(line)}
        except (ValueError, TypeError):
            # Before Go 1.24, compiler errors are plain text.
            event = {"Output": line.decode(errors="replace")}
            channel.write_bytes(f"{json.dumps(event)}\n".encode())
            write_output(line, to_stderr=True)
            return
        channel.write_bytes(line)
        test, text = event.get("Test", ""), event.get("Output", "")
        key = (event.get("Package", ""), test)
        if prints_json or is_verbose or not test:
            write_output(line if prints_json else text.encode())
        elif event.get("Action") == "fail":
            write_output("".join(buffered_output.pop(key, ())).encode())
        elif not text.startswith("=== "):
            buffered_output.setdefault(key, []).append(text)

    return run_program(["go", "test", *_add_options(arguments, added_options)], handle_line)


def _add_options(arguments: list[str], options: list[str]) -> list[str]:
    index = 2 if arguments[:1] == ["-C"] else 0  # `-C DIRECTORY` must come first.
    return [*arguments[:index], *options, *arguments[index:]]


def _set_shuffle_seed(arguments: list[str], seed: int) -> list[str]:
    """Replace `-shuffle=on` with `-shuffle=SEED`, in `arguments` and in `GOFLAGS`."""
    if "GOFLAGS" in os.environ:
        os.environ["GOFLAGS"] = re.sub(_RANDOM_SHUFFLE, rf"\g<1>{seed}", os.environ["GOFLAGS"])
    text = re.sub(_RANDOM_SHUFFLE, rf"\g<1>{seed}", "".join(f"{word}\0" for word in arguments))
    return text.split("\0")[:-1]


def _select_tests(arguments: list[str], selection: dict[str, list[str]]) -> list[str]:
    """Return a `-run` option for the selected top-level tests. It applies to all packages."""
    options = [*arguments, *os.environ.get("GOFLAGS", "").split()]
    # A second `-run` would replace the command's filter, and so could add tests.
    has_filter = any(re.match(r"--?(?:test\.)?run(?:=|$)", option) for option in options)
    if has_filter or not selection or not all(selection.values()):
        return []
    tests = {name.partition("::")[0] for names in selection.values() for name in names}
    return [f"-run=^({'|'.join(map(re.escape, sorted(tests)))})$"]


def _keep_test_binary(arguments: list[str], selected: list[str], trace_directory: str) -> list[str]:
    """Return an `-o` option, with which Go does not link the same test binary again."""
    packages = [word for word in selected if word not in arguments]
    if len(packages) != 1 or any(re.match(r"--?o(?:=|$)", word) for word in arguments):
        return []
    import_path = _list_packages(*arguments)[packages[0]]
    # A test can see the binary's name in `os.Args[0]`, so this is the one that Go would choose.
    name = re.sub(r"/v(?:[2-9]|[1-9]\d+)$", "", import_path).rpartition("/")[2]
    # Each trial's directory is inside that of the whole run.
    directory = Path(trace_directory).parent / str(crc32(os.fsencode(packages[0])))
    return [f"-o={directory / name}.test"]


def _select_packages(arguments: list[str], selection: dict[str, list[str]]) -> list[str] | None:
    """Replace `./...` with the selected packages. Return None if it matches none of them."""
    if arguments.count("./...") != 1 or {"-C", "-args"} & set(arguments):
        return arguments
    index = arguments.index("./...")
    before, after = arguments[:index], arguments[index + 1 :]
    if before[-1:] == ["-coverpkg"] or any(word.startswith(".") for word in before + after):
        return arguments
    directories = _list_packages(*arguments)
    if not directories:
        return arguments
    selected = {str(Path(path).parent) if path.endswith(".go") else path for path in selection}
    packages = [path for path in directories if os.path.realpath(path) in selected]
    return [*before, *packages, *after] if packages else None


@lru_cache(maxsize=None)
def _list_packages(*arguments: str) -> dict[str, str]:
    """Map the directory of each package in `./...` to its import path. It is empty on an error."""
    tags = [f"-tags={tags}" for tags in re.findall(r"-tags[=\0]([^\0]+)", "\0".join(arguments))]
    listing = subprocess.run(
        ["go", "list", "-e", "-find", *tags, "-f", "{{.Dir}}\t{{.ImportPath}}", "./..."],
        capture_output=True,
        text=True,
    )
    return {} if listing.returncode else dict(re.findall(r"(.*)\t(.*)", listing.stdout))
