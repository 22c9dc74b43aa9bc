"""Compare the label and time rules with experiment: `python -m tests.oracle.reach`."""

from collections import Counter

import click
from threadpoolctl import threadpool_limits

from tests.oracle.reach.agreement import FAMILIES, disagreements, faults_in
from tests.oracle.reach.experiment import run_experiment
from tests.oracle.reach.generator import generate

ALLOWED_MISSES = 0.05


@click.command()
@click.option("--count", default=200, type=click.IntRange(1), help="How many workflows.")
@click.option("--first-seed", default=0, help="The seed of the first workflow.")
@click.option("--show", is_flag=True, help="Print the programs that disagree.")
def main(count, first_seed, show):
    """Exit 1 on a false alarm, or over 5% misses."""
    faults, tally = Counter(), Counter()
    for seed in range(first_seed, first_seed + count):
        workflow = generate(seed)
        truth = run_experiment(workflow.text)
        faults.update(faults_in(truth))
        tally.update(clean=not any(truth))
        found = disagreements(workflow.text, truth)
        for kind, families in zip(("false alarm", "miss"), found, strict=True):
            for family in families:
                tally[kind] += 1
                click.echo(f"{kind}: seed {seed}: {family}: {'; '.join(workflow.traits)}")
        if show and any(found):
            click.echo(workflow.text)
    kinds = ", ".join(f"{faults[family]} {family}" for family in FAMILIES)
    missed = tally["miss"] / max(1, faults.total())
    click.echo(f"{count} workflows, {tally['clean']} of them correct. Faults: {kinds}")
    click.echo(
        f"false alarms: {tally['false alarm']}; "
        f"misses: {tally['miss']} of {faults.total()} faults ({missed:.1%})"
    )
    if tally["false alarm"] or missed > ALLOWED_MISSES:
        raise SystemExit(1)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
