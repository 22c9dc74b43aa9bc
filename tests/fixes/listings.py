"""Many short programs in one text file, each below a line `## its name`."""

import re

from tests.fixes.fixing import IMPORTS
from tests.fixes.rewrites.test_rewrites import ONE_TABLE, SCORE, SPLIT


def programs_in(path):
    """Each goes on from `ONE_TABLE`, and may have the lines `SPLIT` and `SCORE`."""
    _, *pieces = re.split(r"(?m)^## (.*)\n", path.read_text())
    return {
        name: IMPORTS + ONE_TABLE + code.replace("SPLIT\n", SPLIT).replace("SCORE\n", SCORE)
        for name, code in zip(pieces[::2], pieces[1::2], strict=True)
    }
