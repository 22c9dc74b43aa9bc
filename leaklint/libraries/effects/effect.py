"""One row of the table of effects."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from leaklint.domain.steps import Kind

ABSENT, UNKNOWN = object(), object()
"""An argument that is not given, and one whose value cannot be told."""
Arguments = Callable[[int | None, str], object]
"""The value of an argument, by its position and its name."""


class Switch(NamedTuple):
    """An argument that gives a call another effect."""

    name: str
    position: int | None
    """None for a keyword-only argument. A method's own table is not counted."""
    changes: dict[str, bool]
    values: tuple[object, ...] = ()
    """The values that switch. With none, any value does but None and False."""


class Effect(NamedTuple):
    keeps_rows: bool = True
    """No row is dropped, repeated or merged."""
    keeps_order: bool = True
    keeps_index: bool = True
    is_row_wise: bool = True
    """Each row of the result owes nothing to the table's other rows."""
    mutates: bool = False
    returns: Literal["same", "frame", "series", "array", "list", "sparse", "other"] = "same"
    is_plain: bool = False
    """It learns nothing and takes in no other table, so the analysis needs no handler for it."""
    learns: Kind | None = None
    """What it learns and applies at once, where it is not row-wise. This too needs no handler."""
    switches: tuple[Switch, ...] = ()

    @property
    def keeps_positions(self) -> bool:
        return self.keeps_rows and self.keeps_order

    def given(self, arguments: Arguments) -> "Effect":
        """The effect of one call. An unknown argument counts only for the worse."""
        effect = self
        for switch in (*self.switches, _IN_PLACE):
            value = arguments(switch.position, switch.name)
            if value is UNKNOWN and switch.values:
                changes = {k: v for k, v in switch.changes.items() if v == (k == "mutates")}
            elif switch.values:
                changes = switch.changes if value in switch.values else {}
            else:
                changes = {} if value is ABSENT or value in (None, False) else switch.changes
            effect = effect._replace(**changes)  # type: ignore[arg-type]
        return effect


_IN_PLACE = Switch("inplace", None, {"mutates": True})
BY_COLUMN = (1, "columns")
MIXING = {"is_row_wise": False}
ROW_WISE = Effect()
COLUMN_WISE = Effect(is_row_wise=False)
