"""Collecting garbage between files, not during them. Only for processes that are our own.

Syntax trees are many small containers, which the collector's default pace would scan again and
again while they are all still alive.
"""

import gc
import sys

# Reached only within a very large file, where it bounds the garbage in cycles.
_ALLOCATIONS_PER_COLLECTION = 800_000
# Little garbage outlives its file, and a full collection scans every tree that is kept.
_GROWTH_PER_FULL_COLLECTION = 2.0
_FEWEST_BLOCKS = 1_000_000
_blocks_after_full_collection = 0


def postpone_collection() -> None:
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)


def collect_between_files() -> None:
    """Most runs end before there is enough garbage to be worth the search for it."""
    if gc.get_count()[0] > _ALLOCATIONS_PER_COLLECTION // 2:
        collect(2 * _FEWEST_BLOCKS)


def collect(fewest_blocks: int = _FEWEST_BLOCKS) -> None:
    global _blocks_after_full_collection
    if gc.get_threshold()[0] != _ALLOCATIONS_PER_COLLECTION:
        return
    gc.collect(1)
    allowed = max(fewest_blocks, _GROWTH_PER_FULL_COLLECTION * _blocks_after_full_collection)
    if sys.getallocatedblocks() > allowed:
        gc.collect()
        _blocks_after_full_collection = sys.getallocatedblocks()
