"""Choose the steps of one workflow, such that no step hides what another learned.

A second scaling undoes the first exactly, and a selection can drop the one column that leaked.
Such a program is harmless by luck, which no linter can know, so these pairs are never drawn.
"""

from typing import NamedTuple

from tests.oracle import steps
from tests.oracle.rows import MEASURES
from tests.oracle.steps import Step


class Recipe(NamedTuple):
    column_steps: list[Step]
    features: list[str] | str
    """A string is one text column."""
    matrix_steps: list[Step]


def choose_recipe(random, suits_column, suits_matrix):
    def pick(choices, suits):
        return random.choice([step for step in choices if suits(step)])

    def matrix(*groups):
        return [pick(group, suits_matrix) for group in groups]

    def columns(*slots):
        chosen = [slot for slot in slots if random.random() < 0.5] or [random.choice(slots)]
        return [pick(group, suits_column) for _, group in chosen], [name for name, _ in chosen]

    age, rooms = ("age", steps.AGE_FILLS), ("rooms", steps.ROOM_FILLS)
    height, weight = ("height", steps.HEIGHT_SCALINGS), ("weight", steps.WEIGHT_SHAPINGS)
    # Last, because other steps group by the raw column.
    city = ("city", steps.CITY_ENCODINGS)
    projection = [steps.PROJECTIONS] * (random.random() < 0.3)
    match random.choices(
        ["columns", "both", "matrix", "selection", "text", "mixed", "categories"],
        [30, 16, 22, 7, 13, 8, 4],
    )[0]:
        case "columns":
            chosen, names = columns(age, rooms, height, weight, city)
            return Recipe(chosen, [*names, "speed"], [])
        case "both":
            chosen, names = columns(age, rooms, weight, city)
            return Recipe(chosen, [*names, "speed"], matrix(steps.MATRIX_SCALINGS, *projection))
        case "matrix" if random.random() < 0.4:
            groups = [steps.MATRIX_FILLS, *[steps.MATRIX_SCALINGS] * random.randint(0, 1)]
            return Recipe([], ["age", "income", *MEASURES], matrix(*groups))
        case "matrix":
            return Recipe([], list(MEASURES), matrix(steps.MATRIX_SCALINGS, *projection))
        case "selection":
            return Recipe([], list(MEASURES), matrix(steps.SELECTIONS))
        case "text":
            return Recipe([], "review", matrix(steps.VECTORISERS))
        case "mixed":
            return Recipe([], list(steps.MIXED_FEATURES), matrix(steps.MIXED_ENCODINGS))
        case _:
            return Recipe([], ["city"], matrix(steps.ONE_HOTS))


def choose_decoy(random, suits):
    """A learning step that writes a column which never reaches the model."""
    candidates = [
        step
        for step in (*steps.AGE_FILLS, *steps.HEIGHT_SCALINGS, *steps.CITY_ENCODINGS)
        if step.learns and step.writes and not step.only_after_splits and suits(step)
    ]
    step = random.choice(candidates)
    writes = '["scratch"]' if step.estimator else '"scratch"'
    return step._replace(name=f"unused {step.name}", writes=writes)
