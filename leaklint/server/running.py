"""The server's process, from start to end."""

import os
import sys
import threading
from typing import NoReturn

from leaklint.runner.garbage import postpone_collection
from leaklint.server.features import server

# Python's parser recurses in C, and a thread gets as little as half a megabyte on macOS.
_STACK_BYTES = 64 * 2**20


def serve() -> NoReturn:
    threading.stack_size(_STACK_BYTES)
    postpone_collection()
    server.start_io()
    sys.stderr.flush()
    # A usual exit would wait for a check that nobody wants any more.
    os._exit(0 if server.is_shut_down else 1)
