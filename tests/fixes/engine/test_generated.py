"""A quick slice of `python -m tests.benchmarks.fixed_workflows`."""

from tests.fixes.fixing import failures, fixed
from tests.fixes.later_uses import harm, with_later_uses
from tests.oracle.generator import generate


def test_fixed_workflows_run_and_no_longer_leak():
    programs = (generate(seed).text for seed in range(200))
    changed = {before: after for before in programs if (after := fixed(before)) != before}
    assert len(changed) >= 10
    assert {
        after: wrong for before, after in changed.items() if (wrong := failures(before, after))
    } == {}


def test_no_later_use_is_harmed():
    plain = {seed: generate(seed).text for seed in range(200, 300)}
    programs = (with_later_uses(text, seed) for seed, text in plain.items() if fixed(text) != text)
    changed = [after for before in programs if (after := fixed(before, unsafe=True)) != before]
    assert len(changed) >= 5
    assert {after: error for after in changed if (error := harm(after))} == {}
