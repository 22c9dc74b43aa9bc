"""Show one rule: the change in the code, both scores, and the evidence."""

import difflib
import textwrap
from collections.abc import Callable

from leaklint.catalogue import entry
from leaklint.demo.evidence import measure
from leaklint.demo.recording import record
from leaklint.registry import RULES

# About one standard error of an accuracy that is measured on 500 rows.
_TINY = 0.02
_WIDTH = 88


def show_pair(code: str, echo: Callable[[str], None]) -> None:
    rule, programs = RULES[code], entry(code)
    echo(f"{code} {rule.name}: {rule.summary}\n")
    leaky, fixed = programs.leaky.splitlines(), programs.fixed.splitlines()
    echo("\n".join(difflib.unified_diff(leaky, fixed, "leaky.py", "fixed.py", n=5, lineterm="")))
    scores = []
    for name, program in (("leaky.py", programs.leaky), ("fixed.py", programs.fixed)):
        run = record(program)
        scores.append(run.names.get("score"))
        echo(f"\n{name}")
        for label, text in (("prints", run.output), ("evidence", measure(code, run).text)):
            first = f"  {label:<10}"
            echo(textwrap.fill(text, _WIDTH, initial_indent=first, subsequent_indent=" " * 12))
    echo("\n" + textwrap.fill(_verdict(*scores), _WIDTH))


def _verdict(leaky: float | None, fixed: float | None) -> str:
    if leaky is None or fixed is None:
        return "The fault stops the program before it has a score."
    gap = leaky - fixed
    if abs(gap) < _TINY:
        return (
            f"The effect on the score is tiny here ({gap:+.3f}): "
            "another split could move it as much, in either direction."
        )
    if gap > 0:
        return f"The fault overstates the score by {gap:.3f}, on this data and this split."
    return f"The fault costs {-gap:.3f} of the score, on this data and this split."
