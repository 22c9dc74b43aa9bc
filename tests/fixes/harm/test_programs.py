"""Programs that were written to be broken by a fix. Each must run, whether it is fixed or not."""

import re
from pathlib import Path

import pytest

from tests.fixes.fixing import IMPORTS, fixed
from tests.fixes.later_uses import harm
from tests.fixes.rewrites.test_rewrites import ONE_TABLE, SCORE, SPLIT

# Each goes on from `ONE_TABLE`. Row 18 is one that `SPLIT` holds out.
_, *_PIECES = re.split(r"(?m)^## (.*)\n", Path(__file__).with_name("programs.txt").read_text())
PROGRAMS = {
    name: IMPORTS + ONE_TABLE + code.replace("SPLIT\n", SPLIT).replace("SCORE\n", SCORE)
    for name, code in zip(_PIECES[::2], _PIECES[1::2], strict=True)
}
# The data breaks these, and the code gives a hint of it. That is what --unsafe-fixes risks.
BY_THE_DATA = {
    "as many components as there are rows",
    "numbers as text are scaled, and the rest made dummies",
}
# The data breaks these too, under any mend, and nothing in the code tells: see docs/fixes.md.
UNFORESEEN = {
    "an imputer drops a column that only held-out rows fill",
    "a rare class is oversampled",
    "more folds than a class has real rows",
}
_KNOWN = pytest.mark.xfail(reason="too few training rows have a value or a class", strict=True)


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[_KNOWN] * (name in UNFORESEEN)) for name in PROGRAMS]
)
def test_it_is_not_harmed(name):
    before = PROGRAMS[name]
    versions = before, fixed(before), fixed(before, unsafe=name not in BY_THE_DATA)
    for program in dict.fromkeys(versions):
        assert harm(program) == "", program
