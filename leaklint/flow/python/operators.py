"""Arithmetic, comparison and negation, on any values."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any, NamedTuple

from leaklint.domain import amounts
from leaklint.domain.amounts import Amount, loop_of
from leaklint.domain.derivation import NOISE
from leaklint.domain.marks import MarkKind
from leaklint.domain.rows import CutKind, role_of_rows
from leaklint.domain.site import Site
from leaklint.domain.steps import Kind, Trait
from leaklint.domain.symbols import CONSTANT_TYPES, Count, Loop, Thing, Value
from leaklint.domain.tables import Column, Form, Table
from leaklint.flow.data import cutting
from leaklint.flow.data.coercion import peek
from leaklint.flow.data.combining import carrier_of, combine, note_trait, stack
from leaklint.flow.data.deriving import computed, looked_up, note_subtraction
from leaklint.flow.data.formulas import note_formula
from leaklint.flow.data.scoring import note_comparison, note_residual
from leaklint.flow.data.windows import note_product
from leaklint.flow.guesses.series import seems_a_time
from leaklint.flow.guesses.sides import (
    are_opposite_sides,
    data_side_named_by,
    is_side_key,
    side_of_file,
)
from leaklint.flow.limits import LONGEST_UNROLLED
from leaklint.flow.text import is_text, joined_text
from leaklint.flow.values import (
    Class,
    External,
    Function,
    Instance,
    LibraryObject,
    Mapping,
    Seq,
    Unknown,
    symbol_of,
)

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine

_FOLDED: dict[type[ast.AST], Callable[[Any, Any], Value]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Is: operator.eq,
    ast.IsNot: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_MIRRORED: dict[type[ast.AST], type[ast.AST]] = {
    ast.Lt: ast.Gt,
    ast.LtE: ast.GtE,
    ast.Gt: ast.Lt,
    ast.GtE: ast.LtE,
}
_NEGATIVE = (ast.NotEq, ast.IsNot, ast.NotIn)
_NUMBERS = frozenset({int, float, bool, Count})
_LONGEST_LAG = 400
_LARGEST_FOLDED = 1e15


class Membership(NamedTuple):
    """The subject of an `in` test."""

    item: Hashable
    holder: Hashable


def truth_of(value: Value) -> bool | None:
    if type(value) in CONSTANT_TYPES:
        return bool(value)
    if type(value) is Unknown or type(value) is Table:
        return None
    if type(value) is Seq:
        return bool(value.items) if value.exact else None
    if type(value) is Mapping:
        return bool(value.entries) if value.exact else None
    if isinstance(value, LibraryObject):
        return value.truth
    return True if isinstance(value, Function | Class | Instance) else None


def binary(m: Machine, op: ast.operator, left: Value, right: Value, site: Site) -> Value:
    kind = type(op)
    if type(left) in _NUMBERS and type(right) in _NUMBERS:
        return _fold(m, kind, left, right)
    if type(left) is Table or type(right) is Table:
        if not isinstance(left, LibraryObject) and not isinstance(right, LibraryObject):
            return _on_data(m, kind, left, right, site)
    for operand in (left, right):
        if isinstance(operand, LibraryObject):
            return operand.operate(m, op, [left, right], site)
    if type(left) is Seq or type(right) is Seq:
        return _on_lists(m, kind, left, right, site)
    if type(left) is Mapping and type(right) is Mapping:
        merged = Mapping(left.exact and right.exact)
        merged.entries = left.entries | right.entries
        return merged
    if (
        _is_data(m, left)
        or _is_data(m, right)
        or (kind is ast.Add and are_opposite_sides(left, right))
    ):
        return _on_data(m, kind, left, right, site)
    if is_text(left) or is_text(right):
        if kind is ast.Add or kind is ast.Div:
            return joined_text(m, [left, right] if kind is ast.Add else [left, "/", right])
        return joined_text(m, [left, "%", *(right.items if type(right) is Seq else [right])])
    result = _on_numbers(m, kind, left, right)
    note_formula(m, result, left, right, site)
    return result


def _fold(m: Machine, kind: type[ast.AST], left: Value, right: Value) -> Value:
    try:
        result = _FOLDED[kind](left, right)
    except (KeyError, ArithmeticError, TypeError):
        return m.derived(kind, left, right)
    is_huge = isinstance(result, int | float) and not abs(result) < _LARGEST_FOLDED
    return m.derived(kind, left, right) if is_huge else result


def _is_data(m: Machine, value: Value) -> bool:
    return type(value) is Unknown and peek(m, value) is not None


def _on_numbers(m: Machine, kind: type[ast.AST], left: Value, right: Value) -> Value:
    numeric = (Amount, Loop, Unknown, int, float)
    if not (isinstance(left, numeric) and isinstance(right, numeric)):
        return m.derived(kind, left, right)
    if isinstance(left, Unknown) and not isinstance(right, Thing):
        if data_side_named_by(left) and kind in (ast.Div, ast.Mult) and not 0 < right < 1:
            # As in `X_train / 255`: still the same rows, should it turn out to be a table.
            result = m.derived(kind, left, right)
            result.parent = left
            return result
    if kind is ast.Add or kind is ast.Sub:
        return amounts.add(left, right, 1 if kind is ast.Add else -1)
    if kind is ast.Mult and isinstance(left, int | float):
        return amounts.scale(right, left)
    if isinstance(right, int | float) and right and abs(right) < _LARGEST_FOLDED:
        if kind is ast.Mult:
            return amounts.scale(left, right)
        if kind is ast.Div or kind is ast.FloorDiv:
            return amounts.scale(left, 1 / right)
    result = m.derived(kind, left, right)
    if kind is ast.Mult:
        note_product(m, result, left, right)
    return result


def _on_lists(m: Machine, kind: type[ast.AST], left: Value, right: Value, site: Site) -> Value:
    items, other = (left, right) if isinstance(left, Seq) else (right, left)
    assert isinstance(items, Seq)
    if kind is ast.Mult:
        count = other if type(other) is int else LONGEST_UNROLLED + 1
        fits = items.exact and len(items.items) * count <= LONGEST_UNROLLED
        return Seq(items.items * count) if fits else Seq(list(items.items), exact=False)
    if isinstance(left, Seq) and isinstance(right, Seq):
        if kind is ast.Sub and right.exact:
            return Seq([item for item in left.items if item not in right.items], left.exact)
        joined = Seq(left.items + right.items if kind is not ast.Sub else list(left.items))
        joined.exact = left.exact and right.exact and kind is ast.Add
        joined.steps = left.steps | right.steps
        return joined.trimmed()
    if kind is ast.Add and not isinstance(other, str):
        more = Unknown(parent=other, loop=Loop()) if isinstance(other, Unknown) else other
        if isinstance(more, Unknown) and more.loop:
            more.loop.active = False
        joined = Seq([*items.items, more] if items is left else [more, *items.items], exact=False)
        joined.steps = items.steps
        return joined.trimmed()
    if peek(m, items) is not None:
        return _on_data(m, kind, left, right, site)
    return m.derived(kind, left, right)


def _operand_tables(m: Machine, left: Value, right: Value) -> list[Table]:
    tables = []
    for operand in (left, right):
        table = peek(m, operand)
        if table is None and data_side_named_by(operand):
            table = m.as_table(operand)
        if table is not None:
            tables.append(table)
    return tables


def _on_data(m: Machine, kind: type[ast.AST], left: Value, right: Value, site: Site) -> Value:
    tables = _operand_tables(m, left, right)
    if len(tables) == 2:
        first, second = tables
        if kind is ast.Add and _are_joined(first, second):
            return stack(tables)
        if kind in (ast.Sub, ast.BitXor) and first.form is second.form is Form.INDEX:
            if first.rows != second.rows and not (first.is_row or second.is_row):
                # `set(range(len(X))) - set(held_out)`
                return cutting.without(m, first, second.rows, site)
        if kind is ast.Sub and first.form is second.form is Form.INDEX and _is_part(second, first):
            # `set(df.index) - set(test.index)`
            return cutting.without(m, first, second.rows, site)
        if kind is ast.Sub:
            tables[0] = first.plus(mark) if (mark := note_residual(m, tables, site)) else first
        if kind is ast.Div:
            note_trait(m, second, Trait.DIVIDES)
    if kind is ast.Mult:
        is_noise = _is_noise(left) or _is_noise(right)
        for table in tables:
            note_trait(m, table, Trait.SIZES_NOISE if is_noise else Trait.MULTIPLIED)
    elif kind in (ast.Add, ast.Sub) and isinstance(right, int | float):
        note_trait(m, tables[0], Trait.OFFSET)
    elif kind is ast.Sub and tables and _lists_values(m, peek(m, left)):
        # `set(test.city) - set(known)` finds the new values, and numbers none afresh.
        tables[0] = tables[0].minus(m.ledger.mask_of(Kind.CODES))
    use = Kind.BOUNDS if kind in (ast.BitAnd, ast.BitOr) else Kind.SCALE
    result = combine(m, tables, use, site)
    if kind in (ast.Add, ast.Sub) and len(tables) == 1 and _moves_a_time(left, right):
        result = result.plus(m.mark(MarkKind.MOVED, site))
    if result.form is Form.INDEX:
        result.rest = result.rest or Column()
    elif len(tables) == 1 and isinstance(left, Thing) and isinstance(right, Thing):
        result = looked_up(result)
    elif kind is ast.Sub and len(tables) == 2 and all(table.holds_rows for table in tables):
        note_subtraction(result)
    if kind is ast.BitAnd and len(tables) == 2 and all(table.condition for table in tables):
        result.condition = tables[0].condition + tables[1].condition
    elif kind is ast.BitOr and len(tables) == 2 and all(table.condition for table in tables):
        sides = frozenset(table.condition for table in tables)
        result.condition = ((m.cut(CutKind.FLAG, sides, site), 0),)
    else:
        result.condition = ()
        if result.holds_rows and result.form is not Form.INDEX and kind is not ast.Add:
            result = result.plus(m.mark(MarkKind.RESCALED, site))
    return result


def _moves_a_time(left: Value, right: Value) -> bool:
    """`sales["month"] + 1`, where `year - 2000` only counts from elsewhere."""
    is_short = not isinstance(right, int | float) or abs(right) < _LONGEST_LAG
    is_column = isinstance(left, Table) and left.only_column is not None
    return is_short and is_column and any(map(seems_a_time, getattr(left, "columns", ())))


def _is_noise(value: Value) -> bool:
    if isinstance(value, Table):
        return value.rest is not None and value.rest.made is NOISE
    return isinstance(value, Unknown) and value.maker.startswith("numpy.random")


def _lists_values(m: Machine, table: Table | None) -> bool:
    return bool(table and not table.rows and table.steps & m.ledger.mask_of(Kind.CODES))


def _is_part(part: Table, whole: Table) -> bool:
    return part.rows != whole.rows and part.holds_rows and not (part.is_row or whole.is_row)


def _are_joined(first: Table, second: Table) -> bool:
    """Whether `+` joins two lists of rows, where it might add them element by element."""
    if not (first.holds_rows and second.holds_rows) or first.rows == second.rows:
        return False
    if Form.LIST in (first.form, second.form):
        return not (first.is_row and second.is_row)
    return {role_of_rows(first.rows), role_of_rows(second.rows)} == {"train", "test"}


def unary(m: Machine, op: ast.unaryop, operand: Value, site: Site) -> Value:
    if isinstance(op, ast.Not):
        truth = truth_of(operand)
        return negated(m, operand) if truth is None else not truth
    if isinstance(operand, LibraryObject):
        return operand.operate(m, op, [operand], site)
    if table := peek(m, operand):
        flipped = table.copy()
        if isinstance(op, ast.Invert) or table.condition:
            condition = table.condition or cutting.flag_of(m, table, site)
            flipped.condition = cutting.negate(m, condition, site)
        return flipped
    if isinstance(op, ast.USub):
        return -operand if isinstance(operand, int | float) else amounts.scale(operand, -1)
    return negated(m, operand) if isinstance(op, ast.Invert) else operand


def negated(m: Machine, value: Value) -> Value:
    if isinstance(value, Table):
        return value.copy()
    result = m.derived("not", value)
    subject, other, holds = (isinstance(value, Unknown) and value.fact) or (value, True, True)
    result.fact = (subject, other, not holds)
    if isinstance(value, Unknown):
        result.name = value.name
    return result


def compare(m: Machine, op: ast.cmpop, left: Value, right: Value, site: Site) -> Value:
    kind = type(op)
    if kind is ast.In or kind is ast.NotIn:
        return _membership(m, kind is ast.In, left, right)
    if not isinstance(left, Thing) and not isinstance(right, Thing):
        return _fold(m, kind, left, right)
    if left is None or right is None:
        other = right if left is None else left
        if not isinstance(other, Unknown) or other.table or other.stand_in:
            return kind in _NEGATIVE
        if other.is_made or other.is_result:
            return kind in _NEGATIVE
    elif kind is not ast.Is and kind is not ast.IsNot:
        for operand in (left, right):
            if isinstance(operand, LibraryObject):
                return operand.operate(m, op, [left, right], site)
        tables = [t for v in (left, right) if type(v) is not Seq and (t := peek(m, v))]
        if tables:
            return _mask(m, op, left, right, tables, site)
    if kind in _MIRRORED:
        result = m.derived(kind, left, right)
        note_formula(m, result, left, right, site)
        return result
    if (are_same := _are_the_same(left, right)) is not None:
        return are_same != (kind in _NEGATIVE)
    if type(left) is type(right) and (left is right or type(left) is not External):
        if isinstance(left, Function | Class | Instance | External | LibraryObject):
            return (left is right) != (kind in _NEGATIVE)
    subject, value = (left, right) if isinstance(left, Thing) else (right, left)
    result = m.derived(kind, subject, value)
    result.fact = (symbol_of(subject), symbol_of(value), kind not in _NEGATIVE)
    note_formula(m, result, left, right, site)
    return result


def _are_the_same(left: Value, right: Value) -> bool | None:
    """For `part is X_train`, and for `mode == Split.TRAIN`, whose class may be out of sight."""
    if type(left) is Table and type(right) is Table:
        return left is right or (None if left.rows == right.rows else False)
    if type(left) is External and type(right) is External:
        (ours, _, one), (theirs, _, other) = left.name.rpartition("."), right.name.rpartition(".")
        return one == other if ours == theirs and one.isupper() and other.isupper() else None
    if (
        type(left) is Unknown
        and type(right) is Unknown
        and left.maker == right.maker == "enum.auto"
    ):
        return left is right
    return None


def _mask(
    m: Machine, op: ast.cmpop, left: Value, right: Value, tables: list[Table], site: Site
) -> Table:
    kind: type[ast.AST] = type(op)
    if kind in _MIRRORED:
        note_comparison(m, tables, site)
    elif mark := note_residual(m, tables, site):
        tables[0] = tables[0].plus(mark)
    subject = carrier_of(tables)
    other = right
    if (len(tables) == 2 and subject is tables[1]) or (len(tables) == 1 and peek(m, left) is None):
        other, kind = left, _MIRRORED.get(kind, kind)
    result = combine(m, tables, Kind.BOUNDS, site).recomputed()
    if subject.holds_rows:
        is_data = isinstance(other, Unknown) and len(tables) == 1 and other.is_made
        result = computed(m, looked_up(result) if is_data else result, site)
    if not subject.holds_rows and kind not in _MIRRORED:
        # Finding a column constant tells nothing that a model could use.
        # `X.loc[:, X.std() != 0]`
        return result.minus(m.ledger.mask_of(Kind.STATISTIC))
    if subject.holds_rows:
        date = m.notes.get(("date", other)) if type(other) is Unknown else None
        bound = date if isinstance(date, str) else other
        result.condition = cutting.comparison(m, subject, kind, bound, site)
        # A column against one row's value is still a mask: `df.date < row.date`.
        result.loop = subject.loop
    return result


def _membership(m: Machine, wanted: bool, item: Value, holder: Value) -> Value:
    if not isinstance(item, Thing):
        if isinstance(holder, str) and isinstance(item, str):
            return (item in holder) == wanted
        if isinstance(holder, Seq | Mapping):
            keys = holder.items if isinstance(holder, Seq) else list(holder.entries)
            if item in keys:
                return wanted
            if holder.exact and not any(isinstance(key, Thing) for key in keys):
                return not wanted
    if (known := _hinted_membership(item, holder)) is not None:
        return known == wanted
    tables = [table for value in (item, holder) if (table := peek(m, value))]
    if tables and (tables[0].is_row or tables[0].is_summary):
        found = combine(m, tables)
        return found if isinstance(holder, Seq) and holder.exact else found.veiled()
    result = m.derived(("in", wanted), item, holder)
    result.fact = (Membership(symbol_of(item), symbol_of(holder)), True, wanted)
    result.from_data = result.from_data or bool(tables) or isinstance(holder, LibraryObject)
    return result


def _hinted_membership(item: Value, holder: Value) -> bool | None:
    if isinstance(item, str) and isinstance(holder, Unknown) and is_text(holder):
        if item in holder.name:
            return True
        return False if is_side_key(item) and side_of_file(holder) else None
    if isinstance(holder, Mapping) and isinstance(item, Unknown) and item.table is None:
        if not holder.entries:
            return False if holder.exact else None
        # A cache by column: an earlier loop over the same names has filled it.
        # `if name not in encoders: encoders[name] = LabelEncoder().fit(table[name])`
        keys = [key for key, _ in holder.entries.values()]
        if loop_of(item) and all(
            isinstance(k, Unknown) and k.loop and not loop_of(k) for k in keys
        ):
            return True
    return None
