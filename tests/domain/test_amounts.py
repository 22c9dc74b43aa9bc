"""Symbolic sums, against the numbers that they stand for."""

from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leaklint.domain.amounts import MOST_TERMS, add, amount_of, at_most, loop_of, scale
from leaklint.domain.symbols import Loop, Thing

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100)

UNKNOWNS = [Thing() for _ in range(3)]
worlds = st.fixed_dictionaries({unknown: st.integers(0, 1000) for unknown in UNKNOWNS})
# Each is exact in binary, and stays within nine decimals when four are multiplied.
factors = st.sampled_from([-2, -1, -0.5, 0.25, 0.5, 0.75, 1, 3])
operations = st.one_of(
    st.tuples(st.sampled_from("+-"), st.sampled_from(UNKNOWNS) | st.integers(-5, 5)),
    st.tuples(st.just("*"), factors),
)
sums = st.lists(operations, max_size=5)


def symbolic(steps):
    total = amount_of(0)
    for sign, operand in steps:
        total = scale(total, operand) if sign == "*" else add(total, operand, int(f"{sign}1"))
    return total


def real(steps, world):
    total = Fraction(0)
    for sign, operand in steps:
        number = Fraction(world.get(operand, operand))
        total = {"+": total + number, "-": total - number, "*": total * number}[sign]
    return total


def value_of(amount, world):
    return amount.constant + sum(weight * world[term] for term, weight in amount.terms)


@seeded
@given(sums, sums, worlds)
def test_sums_and_differences_have_the_value_of_the_real_ones(one, other, world):
    for sign in (1, -1):
        total = add(symbolic(one), symbolic(other), sign)
        assert value_of(total, world) == real(one, world) + sign * real(other, world)


@seeded
@given(sums, sums)
def test_amounts_are_equal_exactly_when_their_values_always_are(one, other):
    # A linear function is fixed by its values at zero and at each unit vector.
    corners = [{it: int(it is unit) for it in UNKNOWNS} for unit in (None, *UNKNOWNS)]
    always = all(real(one, world) == real(other, world) for world in corners)
    assert len({symbolic(one), symbolic(other)}) == (1 if always else 2)


@seeded
@given(sums, sums)
def test_what_is_added_and_taken_away_leaves_no_trace(one, other):
    first, second = symbolic(one), symbolic(other)
    assert add(add(second, first), second, -1) == first


@seeded
@given(sums, sums)
def test_at_most_holds_exactly_when_no_lengths_contradict_it(low, high):
    extremes = [{it: 10**9 * (it is huge) for it in UNKNOWNS} for huge in (None, *UNKNOWNS)]
    always = all(real(low, world) <= real(high, world) for world in extremes)
    assert at_most(symbolic(low), symbolic(high)) == always


@seeded
@given(st.dates(), st.dates())
def test_dates_in_text_are_in_the_order_of_the_dates(one, other):
    assert at_most(one.isoformat(), other.isoformat()) == (one <= other)


@pytest.mark.parametrize("number", [0, 2020, UNKNOWNS[0]])
def test_text_and_numbers_are_in_no_order(number):
    assert not at_most("2020", number)
    assert not at_most(number, "2020")


def test_a_sum_too_long_to_keep_is_not_taken_to_be_small():
    lengths = amount_of(0)
    for _ in range(MOST_TERMS):
        lengths = add(lengths, Thing())
    assert not at_most(lengths, Thing())


@seeded
@given(sums, factors)
def test_a_sum_changes_with_a_counter_only_while_its_loop_runs(steps, factor):
    loop = Loop()
    bound = add(symbolic(steps), scale(loop, factor))
    assert loop_of(bound) is loop
    loop.active = False
    assert loop_of(bound) is None
