"""The collector is paused during a conversion, and dead IR is full of cycles that only it can free."""

import gc

_MANY_OBJECTS = 350_000
"""About 50 MB. Most conversions end before they have made as many, and so never pay for a collection."""


def collect_if_much() -> None:
    """For the moments between two steps, when what the last one has worked with is garbage."""
    if gc.get_count()[0] > _MANY_OBJECTS:
        gc.collect()
