"""What is said of two paths, against the real rows that they pick from a real table."""

from itertools import product
from typing import NamedTuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leaklint.domain.amounts import add
from leaklint.domain.basis import Ground, Guess
from leaklint.domain.overlap import Relation, contains, parting_cut, relate, relate_paths
from leaklint.domain.rows import Between, Cut, CutKind, Equal, Path
from leaklint.domain.symbols import Thing

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)

# The table is large: it has a row for every combination of these values.
COLUMNS = {
    "draw": range(2),
    "other_draw": range(3),
    "fold": range(2),
    "flag": range(2),
    "city": "abc",
    "day": range(8),
}
TABLE = [dict(zip(COLUMNS, row, strict=True)) for row in product(*COLUMNS.values())]
KINDS = {
    "draw": CutKind.RANDOM,
    "other_draw": CutKind.RANDOM,
    "fold": CutKind.FOLD,
    "flag": CutKind.FLAG,
    "city": CutKind.VALUE,
    "day": CutKind.RANGE,
    "unseen": CutKind.OPAQUE,
}
SOME_CITY, SOME_DAY = Thing(), Thing()
BOUNDS = [None, 2, 4, 6, add(SOME_DAY, 0), add(SOME_DAY, 2)]
SIDES = {
    **{name: list(COLUMNS[name]) for name in ("draw", "other_draw", "fold", "flag")},
    "city": [Equal(*pair) for pair in product([*"abc", SOME_CITY], [True, False])],
    "day": [Between(*pair) for pair in product(BOUNDS, BOUNDS)],
    "unseen": [0],
}


class World(NamedTuple):
    """The values that the analysis cannot know."""

    city: str
    day: int
    kept_by_unseen_code: tuple[str, int]

    def number(self, bound, default):
        if bound is None:
            return default
        return bound if isinstance(bound, int) else self.day + bound.constant

    def keeps(self, row, name, side):
        if name == "unseen":
            name, side = self.kept_by_unseen_code
        if isinstance(side, Between):
            return self.number(side.start, 0) <= row[name] < self.number(side.stop, 8)
        if isinstance(side, Equal):
            city = self.city if side.value is SOME_CITY else side.value
            return (row[name] == city) == side.holds
        return row[name] == side


worlds = st.builds(
    World,
    st.sampled_from("abc"),
    st.integers(0, 5),
    st.tuples(st.sampled_from(["draw", "fold", "flag"]), st.integers(0, 1)),
)
picks = st.one_of([st.tuples(st.just(name), st.sampled_from(SIDES[name])) for name in KINDS])
selections = st.lists(st.lists(picks, max_size=3), min_size=4, max_size=8)


def selected(world, chains):
    """Each selection that holds any row: its path, and the numbers of its rows."""
    origin, cuts = Path(), {name: Cut(kind, None) for name, kind in KINDS.items()}
    found = {}
    for chain in chains:
        path, rows = origin, set(range(len(TABLE)))
        for name, side in chain:
            path = path.child(cuts[name], side)
            rows = {number for number in rows if world.keeps(TABLE[number], name, side)}
            if rows:
                found[path] = rows
    return found


def assert_true_of(relation, rows, other_rows):
    assert relation is not (Relation.DISJOINT if rows & other_rows else Relation.OVERLAPPING)


@seeded
@given(worlds, selections)
def test_a_relation_is_true_of_the_rows_and_the_same_both_ways(world, chains):
    rows = selected(world, chains)
    for one, other in product(rows, rows):
        assert_true_of(relate_paths(one, other), rows[one], rows[other])
        assert relate_paths(one, other) is relate_paths(other, one)


@pytest.mark.parametrize("name", ["city", "day"])
def test_every_two_sides_of_a_cut_are_related_truly(name):
    for city, day in zip("abcabc", range(6), strict=True):
        rows = selected(World(city, day, ("flag", 0)), [[(name, side)] for side in SIDES[name]])
        for one, other in product(rows, rows):
            assert_true_of(relate_paths(one, other), rows[one], rows[other])
            assert not contains(one, other) or rows[one] >= rows[other]


def test_ranges_with_plain_bounds_are_always_decided():
    sides = [Between(*pair) for pair in product(BOUNDS[:4], BOUNDS[:4])]
    rows = selected(World("a", 0, ("flag", 0)), [[("day", side)] for side in sides])
    for one, other in product(rows, rows):
        assert relate_paths(one, other) is not Relation.UNKNOWN
        assert contains(one, other) == (rows[one] >= rows[other])


@seeded
@given(worlds, selections)
def test_a_path_contains_only_subsets_and_all_that_are_cut_from_it(world, chains):
    rows = selected(world, chains)
    for whole, part in product(rows, rows):
        assert not contains(whole, part) or rows[whole] >= rows[part]
        if whole in part.lineage():
            assert contains(whole, part)
            assert relate_paths(whole, part) is Relation.OVERLAPPING


@seeded
@given(worlds, selections, st.integers(1, 3))
def test_a_relation_of_stacks_is_true_of_their_rows(world, chains, height):
    rows = selected(world, chains)
    paths = tuple(rows)
    stacks = [paths[at : at + height] for at in range(len(paths))]
    for one, other in product(stacks, stacks):
        real = [set().union(*map(rows.get, stack)) for stack in (one, other)]
        assert_true_of(relate(one, other), *real)


@seeded
@given(worlds, selections)
def test_the_parting_cut_is_a_visible_cut_of_the_used_rows(world, chains):
    rows = selected(world, chains)
    for trained, used in product(rows, rows):
        cut = parting_cut((trained,), (used,))
        if relate_paths(trained, used) is Relation.DISJOINT:
            assert cut or parting_cut((used,), (trained,))
        if cut:
            assert cut.kind is not CutKind.OPAQUE
            assert cut in dict(used.sides)
            assert not contains(used, trained)


@pytest.mark.parametrize(
    ("seeds", "relation"),
    [
        ((1, 1), Relation.UNKNOWN),
        ((1, Thing()), Relation.UNKNOWN),
        ((Thing(), 1), Relation.UNKNOWN),
        ((1, 2), Relation.OVERLAPPING),
        ((1, None), Relation.OVERLAPPING),
        ((None, 1), Relation.OVERLAPPING),
    ],
)
def test_two_draws_cross_unless_their_seeds_may_be_equal(seeds, relation):
    origin, first, second = Path(), Cut(CutKind.RANDOM, None), Cut(CutKind.RANDOM, None)
    first.seed, second.seed = seeds
    assert relate_paths(origin.child(first, 0), origin.child(second, 1)) is relation


def test_rows_of_unknown_origin_may_be_any_others():
    file, other_file, unseen = Path(), Path(), Path(guess=Guess(Ground.UNSEEN, None))
    assert relate_paths(file, other_file) is Relation.DISJOINT
    assert relate_paths(file, unseen) is relate_paths(unseen, file) is Relation.UNKNOWN
    assert not contains(file, other_file)
