"""The shapes of the entries in the library tables."""

from collections.abc import Callable
from typing import TypeAlias, TypeVar

from leaklint.domain.symbols import Value
from leaklint.domain.tables import Table
from leaklint.flow.arguments import Call

FunctionHandler: TypeAlias = Callable[[Call], Value]
MethodHandler: TypeAlias = Callable[[Call, Table], Value]
_Entry = TypeVar("_Entry")


def named(names: str, entry: _Entry, package: str = "") -> dict[str, _Entry]:
    """Table rows for several names. A function's package is `*` if its name alone is enough."""
    prefix = f"{package}." if package else ""
    return {prefix + name: entry for name in names.split()}
