"""Which side of a split a value is on, going by a variable's, a key's or a file's name."""

from __future__ import annotations

import ast

from leaklint.domain.basis import Ground
from leaklint.domain.rows import Path, Role, Rows
from leaklint.domain.symbols import Value
from leaklint.flow.guesses.names import role_of, role_of_file, words_of
from leaklint.flow.machine import Machine
from leaklint.flow.text import hint_of, is_text
from leaklint.flow.values import Unknown

_SIZE_STEMS = ("size", "len", "num", "ratio", "frac", "pct", "count")


def side_named_by(value: Value) -> Role | None:
    """For a value that is out of sight, such as a parameter `X_test`."""
    return role_of(value.name) if type(value) is Unknown else None


def data_side_named_by(value: Value) -> Role | None:
    return None if is_text(value) else side_named_by(value)


def is_side_key(key: Value) -> bool:
    """`data["train"]` and `data.test_set` are tables of their own, not columns of one."""
    return isinstance(key, str) and role_of(key) is not None


def side_of_target(target: ast.expr) -> Role | None:
    """For each target of `(X_train, y_train), (X_test, y_test) = load()`."""
    if isinstance(target, ast.Tuple | ast.List) and target.elts:
        return side_of_target(target.elts[0])
    return role_of(getattr(target, "attr", None) or getattr(target, "id", ""))


def side_of_file(path: Value) -> str:
    return role_of_file(hint_of(path)) or ""


def are_opposite_sides(left: Value, right: Value) -> bool:
    """`train + test` joins two lists of rows, and `n_train + n_test` adds two numbers."""
    words = [w for value in (left, right) if type(value) is Unknown for w in words_of(value.name)]
    if any(word == "n" or word.startswith(_SIZE_STEMS) for word in words):
        return False
    return {data_side_named_by(left), data_side_named_by(right)} == {"train", "test"}


def name_side(m: Machine, path: Path, name: str) -> None:
    if not path.named_role and (role := role_of(name)):
        path.named_role = role
        path.guess_role(role, m.guess(Ground.NAME, name))


def guess_side_of_file(m: Machine, origin: Path, path: Value) -> None:
    name = hint_of(path)
    origin.guess_role(role_of_file(name), m.guess(Ground.NAME, name))


def guess_training_part(m: Machine, stack: Rows) -> None:
    """In `def encode(df, test): pd.concat([df, test])`, `df` holds the training rows."""
    if len(stack) == 2 and all(path.origin.is_given for path in stack):
        if stack[0].nearest_role is None and stack[1].nearest_role == "test":
            stack[0].origin.guess_role("train", m.guess(Ground.NAME, stack[1].origin.name))


def seam_between_sides(stack: Rows) -> int | None:
    """`both[:891]`, on a training table stacked on a test table, is taken to part the two."""
    return 1 if [path.nearest_role for path in stack] == ["train", "test"] else None


def inherit_side(result: Unknown, argument: Unknown) -> None:
    """`clean(train)` is still on the training side, and `merge(train, test)` on neither."""
    side = side_named_by(argument)
    if side and not result.name:
        result.name = argument.name
    elif side not in (None, side_named_by(result)):
        result.name = "several"
