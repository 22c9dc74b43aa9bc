"""Fix generated workflows, and run each one that changed, before and after.

python -m tests.benchmarks.fixed_workflows [COUNT]
"""

import sys

from tests.fixes.fixing import failures, findings, fixed
from tests.oracle.generator import generate


def main(count):
    flagged = changed = clean = overstated = wrong = 0
    for seed in range(count):
        before = generate(seed).text
        found = findings(before)
        after = fixed(before)
        left = findings(after)
        flagged += bool(found)
        overstated += sum(finding.fixable for finding in found) > len(found) - len(left)
        if after == before:
            continue
        changed += 1
        clean += not left
        try:
            problems = failures(before, after)
        except Exception as error:
            problems = [repr(error)]
        if problems:
            wrong += 1
            print(f"seed {seed}: {'; '.join(problems)}", flush=True)
    print(f"{flagged} of {count} have findings; {changed} were changed, {clean} of them to clean.")
    print(f"Wrong fixes: {wrong}. Marked fixable but not fixed: {overstated}.")
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 2000))
