"""Compare the linter with experiment on generated workflows: `python -m tests.oracle`."""

from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from threadpoolctl import threadpool_limits

from leaklint import audit_paths
from tests.oracle.cache import cached_experiment
from tests.oracle.experiment import run_experiment
from tests.oracle.generator import generate
from tests.oracle.rewrites import unstable_under
from tests.oracle.static import compare, findings

ALLOWED_MISSES = 0.02
_NEVER = ("false alarm", "unstable", "crash", "wrong clear")
_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.option("--count", default=200, type=click.IntRange(1), help="How many workflows.")
@click.option("--first-seed", default=0, help="The seed of the first workflow.")
@click.option("--cache", type=_FOLDER, help="Keep the results of the experiments here.")
@click.option("--out", type=_FOLDER, help="Write the programs that disagree here.")
@click.option("--truth-only", is_flag=True, help="Run the experiments, and not the linter.")
def main(count, first_seed, cache, out, truth_only):
    """Exit 1 on a false alarm, a crash, a wrong clear, an unstable finding, or over 2% misses."""
    tally = Counter()
    for seed in range(first_seed, first_seed + count):
        workflow = generate(seed)
        try:
            truth = (
                cached_experiment(workflow.text, cache) if cache else run_experiment(workflow.text)
            )
        except Exception as error:
            error.add_note(f"in the workflow of seed {seed}:\n{workflow.text}")
            raise
        tally.update(leak=truth.leak, mismatch=truth.mismatch, clean=not any(truth))
        if truth_only:
            continue
        for kind, subject, text in _disagreements(workflow.text, truth):
            tally[kind] += 1
            click.echo(f"{kind}: seed {seed}: {subject}: {'; '.join(workflow.traits)}")
            if out:
                out.mkdir(parents=True, exist_ok=True)
                name = f"{kind}-{seed}-{subject}.py".replace(" ", "_")
                (out / name).write_text(f"{text}# By experiment: {truth}\n")

    click.echo(
        f"{count} workflows: {tally['leak']} with a leak, {tally['mismatch']} with a mismatch, "
        f"{tally['clean']} with neither"
    )
    if not truth_only:
        faults = tally["leak"] + tally["mismatch"]
        missed = tally["miss"] / max(1, faults)
        click.echo(
            f"false alarms: {tally['false alarm']}; misses: {tally['miss']} of {faults} faults "
            f"({missed:.1%}); changed by a rewrite: {tally['unstable']}; crashes: {tally['crash']}"
        )
        click.echo(f"faulty workflows that the audit clears: {tally['wrong clear']}")
        if any(tally[kind] for kind in _NEVER) or missed > ALLOWED_MISSES:
            raise SystemExit(1)


def _disagreements(program, truth):
    try:
        found = findings(program)
        unstable = unstable_under(program, found)
        is_wrongly_clear = any(truth) and _is_cleared(program)
    except Exception as error:
        return [("crash", type(error).__name__, program)]
    false_alarms, misses = compare(found, truth)
    annotated = f"{program}\n# Reported: {found}\n"
    return [
        *(("false alarm", family, annotated) for family in false_alarms),
        *(("miss", family, annotated) for family in misses),
        *(("unstable", rewrite, text) for rewrite, text in unstable.items()),
        *([("wrong clear", "audit", program)] if is_wrongly_clear else []),
    ]


def _is_cleared(program):
    """Of a workflow's two scores, the folds may leak while the final test does not."""
    with TemporaryDirectory() as folder:
        Path(folder, "workflow.py").write_text(program)
        return audit_paths(folder).is_clear


if __name__ == "__main__":
    # Threads only slow down work on tables this small.
    with threadpool_limits(1):
        main()
