"""Damaged scripts and notebooks are fixed or left alone, and never cause an internal error."""

from leaklint.sources import UnreadableFileError, parse_source
from tests.fixes.fixing import IMPORTS, fixed
from tests.fixes.rewrites.test_rewrites import CASES
from tests.sources.mutation import mutant


def test_a_mutant_is_fixed_in_one_run(seeds=range(200)):
    samples = [("w.py", IMPORTS + program) for _, program, _ in CASES.values()]
    changed = 0
    for seed in seeds:
        name, content = mutant(seed, samples)
        try:
            problems = parse_source(content, name).problems
        except UnreadableFileError:
            continue
        after = fixed(content, name)
        changed += after != content
        assert fixed(after, name) == after, seed
        assert len(parse_source(after, name).problems) <= len(problems), seed
    assert changed
