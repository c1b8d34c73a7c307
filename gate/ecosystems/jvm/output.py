"""JVM class names in JUnit reports."""

from gate.plugins.path_resolver import PathResolver
from gate.plugins.tools import JUnitClass, OutputDialect, TestContainer

_SOURCE_SUFFIXES = (".java", ".kt", ".groovy", ".scala")


def _resolve_junit_class(junit_class: JUnitClass, paths: PathResolver) -> TestContainer | None:
    """Split `package.Outer$Inner` into the file of the outer class and its nested classes."""
    name, file, report_path, _ = junit_class
    outer_class, *nested_classes = name.split("$")
    for suffix in _SOURCE_SUFFIXES:
        if path := paths.find_by_suffix(outer_class.replace(".", "/") + suffix, report_path):
            is_consistent = not file or paths.resolve(file) == path
            return TestContainer(path, path, tuple(nested_classes)) if is_consistent else None
    return None


OUTPUT_DIALECT = OutputDialect(resolve_junit_class=_resolve_junit_class)
