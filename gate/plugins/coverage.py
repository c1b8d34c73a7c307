"""The description of coverage tools that report only the files that the tests import."""

from msgspec import Struct

from gate.plugins.language import NEVER, Regex


class ImportCoverage(Struct, frozen=True):
    """Patterns that distinguish files excluded from coverage from files that no test imported."""

    source_path: Regex = NEVER
    """The path of a file that the tools measure."""
    package_stem: str | None = None
    """The stem of the file that is imported by the name of its directory."""
    omit_setting: Regex = NEVER
    """A settings key whose values are path patterns that are not measured."""
    include_setting: Regex = NEVER
    """A settings key that selects the measured files, whether or not they are imported."""
    omit_option: Regex = NEVER
    """A command-line option, without `--`, whose value lists path patterns to omit."""
    settings_option: Regex = NEVER
    """A command-line option, without `--`, that replaces the file `settings_name`."""
    settings_name: str = ""
    script_names: tuple[str, ...] = ()
    """The names of the files that can contain `omit_option` and `settings_option`."""
    exclusion: Regex = NEVER
    """A comment that excludes a definition from measurement."""
    file_exclusion: Regex = NEVER
