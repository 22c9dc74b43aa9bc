"""The `leaklint` command."""

import os
import sys

INTERRUPTED = 130


def main() -> None:
    # A spawned worker must not import the user's `signal.py` from the working directory.
    os.environ["PYTHONSAFEPATH"] = "1"
    # The imports are inside, since Ctrl-C is as likely to come during them as after.
    try:
        from leaklint.runner.garbage import postpone_collection

        postpone_collection()
        from leaklint.cli.group import leaklint

        leaklint(prog_name="leaklint")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
