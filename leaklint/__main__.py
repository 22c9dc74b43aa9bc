"""`python -m leaklint`."""

import os
import sys

from leaklint.cli import main

if __name__ == "__main__":
    # `-m` puts the working directory first, where a linted `click.py` would be imported and run.
    if not sys.flags.safe_path and sys.path[0] == os.getcwd():
        del sys.path[0]
    main()
