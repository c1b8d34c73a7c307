"""Compares declared names with identifiers, independent of naming convention."""

import re
from collections.abc import Collection

_MODEL_NAME_FORMATS = ("{}", "i{}", "{}entity", "{}model", "{}schema")
"""The normalized identifiers that match a declared model name, in order of precedence."""


def normalize_name(name: str) -> str:
    """Remove case and separators: `createdAt` and `created_at` both give `createdat`."""
    return re.sub(r"[\W_]", "", name).lower()


def list_spellings(*names: str) -> list[str]:
    """List each of `names` as it is written, in PascalCase and in camelCase."""
    spellings = set(names)
    for name in names:
        pascal_case = "".join(word[:1].upper() + word[1:] for word in re.split(r"[\W_]+", name))
        spellings |= {pascal_case, pascal_case[:1].lower() + pascal_case[1:]}
    return sorted(spellings)


def index_model_names(names: Collection[str]) -> dict[str, str]:
    """Map the normalized forms of `Order`, `IOrder`, `OrderEntity` and so on to `Order`."""
    return {
        name_format.format(normalize_name(name)): name
        for name_format in reversed(_MODEL_NAME_FORMATS)
        for name in names
    }
