"""C and C++: CMake and CTest."""

from gate.ecosystems.cpp import commands, test_runners
from gate.model.roles import FilePatterns
from gate.plugins.ci_setup import CiSetup
from gate.plugins.ecosystem import Ecosystem
from gate.plugins.library_syntax import LibrarySyntax
from gate.plugins.sandbox import PackageDirectory, SandboxSupport

# A build tree has absolute paths, so a copy would build and run the checkout's code.
_BUILD_TREE = PackageDirectory(
    matches=lambda directory: (directory / "CMakeCache.txt").is_file(),
    replicate=lambda _source, _target, _sandbox, _worktrees: None,
    metadata_globs=(),
)

CPP = Ecosystem(
    name="cpp",
    detect_fallback_commands=commands.detect_commands,
    test_runners=(test_runners.CTestRunner(),),
    sandbox=SandboxSupport(package_directory=_BUILD_TREE, serial_tools=("cmake", "ctest")),
    ci_setups=(
        CiSetup("cmake|ctest", list_packages=lambda _project: ["cmake", "make", "compilers"]),
    ),
    library_syntax=LibrarySyntax(
        export=r"\)\s*(?:const\s*)?\{",
        test_code=(
            r"\bmain\s*\(|(?i:assert|mock|fixture|gtest|doctest|catch2|catch\.h|cppunit|cmocka)"
            r"|boost/test|(?:unity|criterion|check|QtTest)[.>/]|\b[A-Z_]*(?:TEST|EXPECT|CHECK|REQUIRE)"
        ),
    ),
    file_patterns=FilePatterns(
        source_extensions=("c", "h", "cc", "cpp", "cxx", "hpp"),
        test_modules=(r"(?:[^/]*_(?:tests?|spec|unittest)|test[-_][^/]*)\.(?:c|cc|cpp|cxx)",),
    ),
)
