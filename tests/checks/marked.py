"""Linting text whose faulty lines end in `# expect: CODE`."""

import re

from leaklint.analysis import analyse
from leaklint.domain.extensions import Extensions
from leaklint.selection import DEFAULT_CODES
from leaklint.sources import parse_source

MARK = re.compile(r"\s*# expect: (.*)$", re.MULTILINE)


def expected(text):
    return {
        (number, code)
        for number, line in enumerate(text.split("\n"), 1)
        for marks in MARK.findall(line)
        for code in re.findall(r"LKL\d+", marks)
    }


def analysed(text, codes=DEFAULT_CODES, path="case.py", root=None, **extensions):
    """The linter sees neither the marks nor the case's name."""
    source = parse_source(MARK.sub("", text), str(path))
    return analyse(source, codes, Extensions(**extensions), root and str(root))


def reported(text, *args, **kwargs):
    analysis = analysed(text, *args, **kwargs)
    assert analysis.warnings == []
    return {(found.at.site.node.lineno, found.code) for found in analysis.detections}
