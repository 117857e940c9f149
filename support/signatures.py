"""Calling a function with arguments whose number comes from a model."""

import inspect
from collections.abc import Callable
from functools import lru_cache


@lru_cache(maxsize=1024)
def takes(function: Callable[..., object], count: int) -> bool:
    """Ask this first: a TypeError from the call itself could as well be a bug in `function`."""
    try:
        inspect.signature(function).bind(*range(count))
    except TypeError:
        return False
    return True
