"""A quick slice of `python -m tests.benchmarks.fixed_workflows`."""

from tests.fixes.fixing import failures, fixed
from tests.oracle.generator import generate


def test_fixed_workflows_run_and_no_longer_leak():
    programs = (generate(seed).text for seed in range(200))
    changed = {before: after for before in programs if (after := fixed(before)) != before}
    assert len(changed) >= 10
    assert {
        after: wrong for before, after in changed.items() if (wrong := failures(before, after))
    } == {}
