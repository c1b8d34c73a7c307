"""Gives a sandbox the gems that Bundler installed in the checkout."""

from gate.execution.sandbox.package_copy import copy_packages
from gate.plugins.sandbox import PackageDirectory, SandboxSupport

SANDBOX = SandboxSupport(
    runtimes=("ruby",),
    package_directory=PackageDirectory(
        matches=lambda directory: (
            directory.parts[-2:] in (("vendor", "bundle"), (".bundle", "ruby"))
        ),
        replicate=copy_packages,
        metadata_globs=("*/specifications/*.gemspec", "*/*/specifications/*.gemspec"),
    ),
)
