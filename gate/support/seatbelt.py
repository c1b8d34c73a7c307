"""macOS's Seatbelt, which limits a command and its descendants through `sandbox-exec`."""

from collections.abc import Sequence
from pathlib import Path


def create_launcher(writable_directories: Sequence[Path], denied_ports: Sequence[int]) -> list[str]:
    """Return the arguments to put before those of a command. Devices stay writable."""
    # As a parameter, a path needs no escaping. Seatbelt compares resolved paths.
    paths = {f"PATH_{index}": path.resolve() for index, path in enumerate(writable_directories)}
    rules = [
        '(version 1) (allow default) (deny file-write*) (allow file-write* (subpath "/dev"))',
        *(f'(allow file-write* (subpath (param "{name}")))' for name in paths),
        *(f'(deny network-outbound (remote tcp "*:{port}"))' for port in denied_ports),
    ]
    parameters = (word for name, path in paths.items() for word in ("-D", f"{name}={path}"))
    return ["sandbox-exec", *parameters, "-p", " ".join(rules)]
