"""More ways to write the faults that have a rewrite. Each is mended, by experiment."""

from pathlib import Path

import pytest

from tests.fixes.fixing import failures, findings, fixed
from tests.fixes.listings import programs_in

PROGRAMS = programs_in(Path(__file__).with_name("spellings.txt"))


@pytest.mark.parametrize("name", PROGRAMS)
def test_it_is_mended_at_its_level(name):
    before, unsafe = PROGRAMS[name], name.startswith("unsafe: ")
    assert findings(before)
    assert (fixed(before) == before) == unsafe
    after = fixed(before, unsafe=unsafe)
    assert findings(after) == []
    assert failures(before, after, unsafe) == []
