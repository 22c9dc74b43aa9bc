"""Programs that were written to be broken by a fix. Each must run, whether it is fixed or not."""

from pathlib import Path

import pytest

from tests.fixes.fixing import fixed
from tests.fixes.later_uses import harm
from tests.fixes.listings import programs_in

# Row 18 is one that `SPLIT` holds out.
PROGRAMS = {
    name: program
    for listing in sorted(Path(__file__).parent.glob("*_set.txt"))
    for name, program in programs_in(listing).items()
}
# The data breaks these, and the code gives a hint of it. That is what --unsafe-fixes risks.
BY_THE_DATA = {
    "as many components as there are rows",
    "rows in the order of their class are no longer shuffled",
    "a target mean in a table of few rows",
    "an imputer drops a column that only held-out rows fill",
    "a rare class is oversampled",
    "a projection asks for every dummy",
    "a wide table of few rows is projected",
    "a wide table keeps all its components",
    "copies are balanced, and neighbours are counted",
    "copies are balanced, and a rare class stratifies the split",
    "the skipped rows have gaps that the model takes and the step refuses",
    "more folds than a class has real rows",
    "a sampler above a loop whose results are stacked in equal folds",
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_it_is_not_harmed(name):
    before = PROGRAMS[name]
    versions = before, fixed(before), fixed(before, unsafe=name not in BY_THE_DATA)
    for program in dict.fromkeys(versions):
        assert harm(program) == "", program
