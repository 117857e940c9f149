"""Searching a graph without recursion."""

from collections.abc import Callable, Iterable
from typing import TypeVar

_T = TypeVar("_T")


def reachable(starts: Iterable[_T], neighbours: Callable[[_T], Iterable[_T]]) -> set[_T]:
    """`starts`, their neighbours, the neighbours of those, and so on."""
    found = set(starts)
    pending = list(found)
    while pending:
        for each in neighbours(pending.pop()):
            if each not in found:
                found.add(each)
                pending.append(each)
    return found
