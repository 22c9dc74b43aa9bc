"""Fix generated workflows that go on to use their values, and run each one that changed.

python -m tests.benchmarks.fixed_workflows [COUNT] [--first-seed N] [--experiment]
"""

import argparse
import sys
from collections import Counter

from threadpoolctl import threadpool_limits

from tests.fixes.fixing import failures, findings, fixed
from tests.fixes.later_uses import harm, with_later_uses
from tests.oracle.generator import generate

_FLAGS = {False: "--fix", True: "--fix --unsafe-fixes"}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, nargs="?", default=2000)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument(
        "--experiment", action="store_true", help="also see whether held-out rows still matter"
    )
    arguments = parser.parse_args()
    tally = Counter()
    for seed in range(arguments.first_seed, arguments.first_seed + arguments.count):
        plain = generate(seed).text
        if findings(plain):
            tally["flagged"] += 1
            try_fixes(seed, plain, arguments.experiment, tally)
    print(f"{tally['flagged']} of {arguments.count} have findings.")
    for flags in _FLAGS.values():
        print(f"{flags}: {tally[flags, 'changed']} changed, {tally[flags, 'wrong']} wrongly.")
    return int(any(tally[flags, "wrong"] for flags in _FLAGS.values()))


def try_fixes(seed, plain, experiment, tally):
    before = with_later_uses(plain, seed)
    problems = {before: []}
    for unsafe, flags in _FLAGS.items():
        after = fixed(before, unsafe=unsafe)
        if after not in problems:
            problems[after] = list(filter(None, [harm(after)]))
            if experiment:
                problems[after] += failures(plain, fixed(plain, unsafe=unsafe), unsafe)
        tally[flags, "changed"] += after != before
        if problems[after]:
            tally[flags, "wrong"] += 1
            print(f"seed {seed}, {flags}: {'; '.join(problems[after])}", flush=True)


if __name__ == "__main__":
    # Threads only slow down work on tables this small.
    with threadpool_limits(1):
        sys.exit(main())
