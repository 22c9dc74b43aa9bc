"""Collecting garbage between files, not during them. Only for processes that are our own.

Syntax trees are many small containers, which the collector's default pace would scan again and
again while they are all still alive.
"""

import gc

# Reached only within a very large file, where it bounds the garbage in cycles.
_ALLOCATIONS_PER_COLLECTION = 500_000
_FILES_PER_FULL_COLLECTION = 256


def postpone_collection() -> None:
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)


def collect_between_files(files_done: int) -> None:
    if gc.get_threshold()[0] == _ALLOCATIONS_PER_COLLECTION:
        gc.collect(1 if files_done % _FILES_PER_FULL_COLLECTION else 2)
