"""The catalogue's leaky programs are fixed, for each rule that has a rewrite."""

from importlib.resources import files

import pytest

from leaklint.fixes.engine.planning import REWRITES
from tests.fixes.fixing import findings, fixed

# The example of LKL307 is a ratio to the label, which only its author can replace.
CODES = sorted({code for one in REWRITES for code in one.codes.split()} - {"LKL307"})


@pytest.mark.parametrize("code", CODES)
def test_the_leaky_program_is_fixed_and_runs(code):
    leaky = files("leaklint.catalogue").joinpath(code, "leaky.py").read_text(encoding="utf-8")
    [finding] = findings(leaky)
    assert (finding.code, finding.fixable) == (code, code not in ("LKL105", "LKL306", "LKL502"))
    mended = fixed(leaky, unsafe=finding.unsafe_fixable)
    assert findings(mended) == []
    exec(mended, {"__name__": "__main__"})
