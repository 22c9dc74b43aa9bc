"""The linter agrees with the catalogue."""

import pytest

from leaklint.analysis import analyse
from leaklint.catalogue import entry
from leaklint.domain.extensions import Extensions
from leaklint.registry import RULES
from leaklint.selection import DEFAULT_CODES
from leaklint.sources import parse_source


def codes_found(program, code):
    source = parse_source(program, "example.py")
    analysis = analyse(source, DEFAULT_CODES | {code}, Extensions(), None)
    assert analysis.warnings == []
    return [detection.code for detection in analysis.detections]


@pytest.mark.parametrize("code", RULES)
def test_the_leaky_program_gets_that_one_finding(code):
    assert codes_found(entry(code).leaky, code) == [code]


@pytest.mark.parametrize("code", RULES)
def test_the_fixed_program_passes(code):
    assert codes_found(entry(code).fixed, code) == []
