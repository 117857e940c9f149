"""The collector is paused during a conversion, and dead IR is full of cycles that only it can free."""

import gc
import sys

_MANY_BLOCKS = 1_400_000
"""Of Python's allocator: about 130 MB. Most conversions stay below, and so never pay for a collection."""
_MANY_NEW_OBJECTS = 300_000


def collect_if_much() -> None:
    """For the moments between two steps, when what the last one has worked with is garbage."""
    if gc.get_count()[0] > _MANY_NEW_OBJECTS and sys.getallocatedblocks() > _MANY_BLOCKS:
        gc.collect()
