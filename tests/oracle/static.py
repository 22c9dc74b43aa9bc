"""What the linter says of a program, in the terms of the experiment."""

from leaklint.analysis import analyse
from leaklint.checks.evidence import Exposure
from leaklint.domain.extensions import Extensions
from leaklint.selection import DEFAULT_CODES
from leaklint.sources import parse_source

FAMILIES = {
    "leak": {"LKL101", "LKL102", "LKL103", "LKL104", "LKL105"},
    "mismatch": {"LKL201", "LKL202", "LKL203"},
}


def findings(program):
    """Sorted (line, code) pairs."""
    analysis = analyse(parse_source(program, "w.py"), DEFAULT_CODES, Extensions(), None)
    return sorted({pair for found in analysis.detections for pair in _pairs(found)})


def _pairs(found):
    """One finding stands for a line that leaks on one table and refits on another."""
    line = found.at.site.node.lineno
    yield line, _code(found)
    if len({fault.exposure for fault in found.faults}) > 1:
        yield from ((line, code) for code, site in found.formerly if site == found.at.site)


def _code(found):
    """Held-out rows that encode themselves, though by their labels, change no training row."""
    is_refitted = found.code == "LKL104" and found.faults[0].exposure is Exposure.REFITTED
    return "LKL201" if is_refitted else found.code


def compare(found, truth):
    """The false alarms and the misses, by family.

    No workflow holds a fault of any other rule, so such a finding is a false alarm by its code.
    """
    codes = {code for _, code in found}
    said = {family for family, members in FAMILIES.items() if codes & members}
    real = {family for family in FAMILIES if getattr(truth, family)}
    return sorted(said - real) + sorted(codes.difference(*FAMILIES.values())), sorted(real - said)
