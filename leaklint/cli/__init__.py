"""The `leaklint` command."""

import os
import sys
from typing import Any

INTERRUPTED = 130


def main() -> None:
    # A spawned worker must not import the user's `signal.py` from the working directory.
    os.environ["PYTHONSAFEPATH"] = "1"
    # The imports are inside, since Ctrl-C is as likely to come during them as after.
    try:
        from leaklint.runner.garbage import postpone_collection

        postpone_collection()
        from leaklint.cli.shortcut import plain_flags

        if flags := plain_flags(sys.argv[1:]):
            # All is flushed by then. To free the modules and trees one by one only takes time.
            os._exit(_check(flags))
        from leaklint.cli.group import leaklint

        leaklint(prog_name="leaklint")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


def _check(flags: dict[str, Any]) -> int:
    from leaklint.cli import console
    from leaklint.cli.checking import Flags, run_check

    console.prepare_streams()
    try:
        return run_check(Flags(**flags))
    except Exception as error:
        console.complain_of(error)
        return 2
