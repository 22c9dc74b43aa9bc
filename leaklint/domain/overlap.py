"""Whether two sets of rows share any."""

from __future__ import annotations

import re
from enum import Enum, auto

from leaklint.domain.amounts import at_most
from leaklint.domain.rows import Between, Cut, CutKind, Equal, Path, Rows, Side
from leaklint.domain.symbols import Thing, Value


class Relation(Enum):
    DISJOINT = auto()
    OVERLAPPING = auto()
    UNKNOWN = auto()


def relate(first: Rows, second: Rows) -> Relation:
    if len(first) == len(second) == 1:
        return relate_paths(first[0], second[0])
    relations = {relate_paths(one, other) for one in first for other in second}
    if Relation.OVERLAPPING in relations:
        return Relation.OVERLAPPING
    return Relation.DISJOINT if relations == {Relation.DISJOINT} else Relation.UNKNOWN


def overlap(first: Rows, second: Rows) -> bool:
    return relate(first, second) is Relation.OVERLAPPING


def relate_paths(one: Path, other: Path) -> Relation:
    if one is other:
        return Relation.OVERLAPPING
    if one.origin is not other.origin:
        certain = not (one.origin.is_vague or other.origin.is_vague)
        opposed = {one.origin.role, other.origin.role} == {"train", "test"}
        return Relation.DISJOINT if certain or opposed else Relation.UNKNOWN
    for cut, side in one.sides:
        for its_cut, it in other.sides:
            if cut is its_cut and _apart(side, it):
                return Relation.DISJOINT
    if _excludes(one, other) or _excludes(other, one):
        return Relation.DISJOINT
    mine, theirs = narrowings(one, other), narrowings(other, one)
    if not mine or not theirs or _must_cross(mine, theirs):
        return Relation.OVERLAPPING
    roles = {_deepest_role(mine), _deepest_role(theirs)}
    by_chance = any(path.cut and path.cut.by_chance for path in mine) and any(
        path.cut and path.cut.by_chance for path in theirs
    )
    return Relation.DISJOINT if roles == {"train", "test"} and not by_chance else Relation.UNKNOWN


def _excludes(one: Path, other: Path) -> bool:
    for cut, side in one.sides:
        if cut.negates and side == 1 and all(pair in other.sides for pair in cut.negates):
            return True
    return False


def contains(whole: Path, part: Path) -> bool:
    return whole.origin is part.origin and not narrowings(whole, part)


def narrowings(path: Path, other: Path) -> list[Path]:
    """The cuts of `path` that `other` may lie outside of, the last first."""
    found = []
    while path.parent and path is not other:
        for cut, side in other.sides:
            if cut is path.cut and _within(side, path.side):
                break
        else:
            found.append(path)
        path = path.parent
    return found


def parting_cut(trained: Rows, used: Rows) -> Cut | None:
    """The first cut that takes the used rows away from the training rows."""
    for path in used:
        for other in trained:
            if path.origin is other.origin:
                for step in reversed(narrowings(path, other)):
                    if step.cut and step.cut.kind is not CutKind.OPAQUE:
                        return step.cut
    return None


def dividing_cut(trained: Rows, used: Rows) -> Cut | None:
    """The first cut that has the training rows on one side, and the used rows on another."""
    sides = [pair for path in trained for pair in path.sides]
    for path in used:
        for cut, side in path.sides:
            if any(cut is theirs and _apart(side, other) for theirs, other in sides):
                return cut
    return None


def _deepest_role(paths: list[Path]) -> str | None:
    return next((path.role for path in paths if path.role), None)


def _must_cross(mine: list[Path], theirs: list[Path]) -> bool:
    ours = [path.cut for path in mine if path.cut]
    others = [path.cut for path in theirs if path.cut]
    # Rows picked out of sight, or by a computed column, may be just those that a draw left.
    if any(cut.kind is CutKind.OPAQUE or _is_picked_unseen(cut) for cut in ours + others):
        return False
    if len(ours) == len(others) == 1 and ours == others:
        return _cross(mine[0].side, theirs[0].side)
    if len(ours) == len(others) == 1 and _count_in_unrelated_orders(ours[0], others[0]):
        return True
    our_draws = [cut for cut in ours if cut.by_chance]
    other_draws = [cut for cut in others if cut.by_chance]
    if our_draws and other_draws:
        return _independent(our_draws[-1], other_draws[-1]) and (
            len(our_draws) == len(ours) or len(other_draws) == len(others)
        )
    if our_draws or other_draws:
        return len(our_draws) == len(ours) or len(other_draws) == len(others)
    return False


def _count_in_unrelated_orders(one: Cut, other: Cut) -> bool:
    """`shuffle(X)[:800]`, against `X[800:]` or against another `shuffle(X)[800:]`."""
    if one.kind is not CutKind.RANGE or other.kind is not CutKind.RANGE:
        return False
    if one.stream is None or other.stream is None:
        return one.stream is not other.stream and not (one.is_folds or other.is_folds)
    return one.stream == other.stream


def _is_picked_unseen(cut: Cut) -> bool:
    # `table["side"] = np.where(table.index.isin(test.index), "test", "train")`
    is_by_mark = cut.kind is CutKind.VALUE and bool(cut.columns) and not cut.is_on_loaded
    return not cut.by_chance and (is_by_mark or not cut.is_seen)


def _independent(one: Cut, other: Cut) -> bool:
    """Equal seeds may draw the same rows, even where the other arguments differ."""
    if one.kind is not other.kind:
        return True
    if one.kind is CutKind.FOLD:
        return False
    if one.seed is None and other.seed is None:
        # Each may come at the same place after a seeding of its own.
        return one.seedings == other.seedings or 0 in (one.seedings, other.seedings)
    if one.seed is None or other.seed is None:
        return True
    return isinstance(one.seed, int) and isinstance(other.seed, int) and one.seed != other.seed


def _ends_before(one: Between, other: Between) -> bool:
    return one.stop is not None and other.start is not None and at_most(one.stop, other.start)


def _apart(one: Side, other: Side) -> bool:
    if isinstance(one, Between) and isinstance(other, Between):
        return one != other and (_ends_before(one, other) or _ends_before(other, one))
    if isinstance(one, Equal) and isinstance(other, Equal):
        if one.value == other.value:
            return one.holds != other.holds
        known = not isinstance(one.value, Thing) and not isinstance(other.value, Thing)
        return known and one.holds and other.holds
    return one != other


def _within(inner: Side, outer: Side) -> bool:
    if isinstance(inner, Between) and isinstance(outer, Between):
        starts = outer.start is None or (
            inner.start is not None and at_most(outer.start, inner.start)
        )
        stops = outer.stop is None or (inner.stop is not None and at_most(inner.stop, outer.stop))
        return starts and stops
    return inner == outer


def _cross(one: Side, other: Side) -> bool:
    """For ranges that are not apart: whether their bounds are plain enough to be sure."""
    if not (isinstance(one, Between) and isinstance(other, Between)):
        return False
    if one.start == other.start or one.stop == other.stop:
        return True
    bounds: list[Value] = [*one, *other]
    known = [bound for bound in bounds if bound is not None]
    return all(type(bound) is int for bound in known) or all(map(_is_iso_date, known))


def _is_iso_date(bound: Value) -> bool:
    """Other spellings, such as `"1/2/2020"`, do not sort as text."""
    return isinstance(bound, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", bound) is not None
