"""Code that a step cannot simply be taken past. Each program must run, fixed or not."""

from pathlib import Path

import pytest

from tests.fixes.fixing import findings, fixed
from tests.fixes.later_uses import harm
from tests.fixes.listings import programs_in

PROGRAMS = programs_in(Path(__file__).with_name("in_the_way.txt"))


@pytest.mark.parametrize("name", PROGRAMS)
def test_it_is_not_harmed(name):
    before = PROGRAMS[name]
    assert findings(before)
    # The data breaks those that are so named, which is what --unsafe-fixes risks.
    versions = before, fixed(before), fixed(before, unsafe=not name.startswith("unless unsafe: "))
    for program in dict.fromkeys(versions):
        assert harm(program) == "", program
