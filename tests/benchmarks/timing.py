"""Wall time and peak memory of whole processes. For Linux and macOS."""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

# A child's peak memory starts at its parent's, so a small process does the launching.
LAUNCHER = """
import os, sys, time
quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
started = time.perf_counter()
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet)
_, status, usage = os.wait4(child, 0)
print(time.perf_counter() - started, usage.ru_maxrss, os.waitstatus_to_exitcode(status))
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self):
        time = f"{self.seconds:.2f} s" if self.seconds >= 1 else f"{self.seconds * 1000:.0f} ms"
        return f"{time}, {self.megabytes:.0f} MB"


class Command(NamedTuple):
    words: list
    folder: Path | None = None
    cache: Path | None = None
    """leaklint's. Without one, each run starts with an empty cache, and fills it."""
    statuses: tuple[int, ...] | None = None
    """Any other means that the work was not done."""

    def run(self):
        launch = [sys.executable, "-S", "-c", LAUNCHER, *map(str, self.words)]
        with tempfile.TemporaryDirectory() as empty:
            environment = {**os.environ, "LEAKLINT_CACHE_DIR": str(self.cache or empty)}
            output = subprocess.check_output(launch, text=True, cwd=self.folder, env=environment)
        seconds, peak, status = output.split()
        if self.statuses and int(status) not in self.statuses:
            sys.exit(f"exit status {status} from: {' '.join(map(str, self.words))}")
        return Cost(float(seconds), int(peak) * (1 if sys.platform == "darwin" else 1024) / 10**6)


def typical(costs):
    """The median time and the highest memory."""
    seconds, megabytes = zip(*costs, strict=True)
    return Cost(statistics.median(seconds), max(megabytes))


def total(costs):
    seconds, megabytes = zip(*costs, strict=True)
    return Cost(sum(seconds), max(megabytes))


def measure(rounds, *commands):
    """The commands take turns, so that they share any noise."""
    runs = [[command.run() for command in commands] for _ in range(rounds)]
    return [typical(own) for own in zip(*runs, strict=True)]
