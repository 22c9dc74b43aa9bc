"""Many short programs in one text file, each below a line `## its name`."""

import re

from tests.fixes.fixing import IMPORTS
from tests.fixes.rewrites.test_rewrites import ONE_TABLE, PICK, SCORE, SPLIT, TWO_TABLES

_SHORT = {"SPLIT": SPLIT, "SCORE": SCORE, "TWO": TWO_TABLES, "PICK": PICK}


def programs_in(path):
    """Each goes on from `ONE_TABLE`, and may have lines such as `SPLIT` and `SCORE`."""
    _, *pieces = re.split(r"(?m)^## (.*)\n", path.read_text())
    return {
        name: IMPORTS + ONE_TABLE + re.sub(rf"({'|'.join(_SHORT)})\n", lambda m: _SHORT[m[1]], code)
        for name, code in zip(pieces[::2], pieces[1::2], strict=True)
    }
