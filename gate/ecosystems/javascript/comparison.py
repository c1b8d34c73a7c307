"""JavaScript's test settings and task runners."""

from gate.plugins.comparison import ComparisonSupport, SettingsKeys

_PACKAGE_KEYS = SettingsKeys(
    tests=("scripts", "jest", "mocha", "ava", "tap"),
    dependencies=(
        "dependencies", "devDependencies", "optionalDependencies", "overrides", "resolutions",
    ),
    restore_by_key=True,  # the other keys determine how the head's imports resolve
)  # fmt: skip

COMPARISON = ComparisonSupport(
    settings_keys={"package.json": _PACKAGE_KEYS},
    recipe_files=dict.fromkeys(("npm", "pnpm", "yarn", "bun"), ("package.json",)),
    global_effects=(r"globalThis\b",),
)
