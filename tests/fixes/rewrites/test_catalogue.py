"""The catalogue's leaky programs are fixed, for each rule that has a rewrite."""

from importlib.resources import files

import pytest

from leaklint.fixes.engine.planning import REWRITES
from tests.fixes.fixing import findings, fixed


@pytest.mark.parametrize("code", sorted({code for one in REWRITES for code in one.codes.split()}))
def test_the_leaky_program_is_fixed_and_runs(code):
    leaky = files("leaklint.catalogue").joinpath(code, "leaky.py").read_text(encoding="utf-8")
    assert [(finding.code, finding.fixable) for finding in findings(leaky)] == [(code, True)]
    mended = fixed(leaky)
    assert findings(mended) == []
    exec(mended, {"__name__": "__main__"})
