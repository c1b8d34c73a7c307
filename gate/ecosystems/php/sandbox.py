"""Gives a sandbox the packages that Composer installed in the checkout."""

from gate.execution.sandbox.package_copy import copy_packages
from gate.plugins.sandbox import PackageDirectory, SandboxSupport

SANDBOX = SandboxSupport(
    runtimes=("php",),
    cache_directories=(r"\.phpunit(?:\.result)?\.cache",),
    # The autoloader resolves the project's classes relative to its own real path.
    package_directory=PackageDirectory(
        matches=lambda directory: (directory / "composer/autoload_real.php").is_file(),
        replicate=copy_packages,
        metadata_globs=("composer/installed.json",),
    ),
)
