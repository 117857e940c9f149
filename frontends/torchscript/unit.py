"""What the functions of one archive share while they are read."""

from collections import deque
from functools import cached_property
from typing import cast

from ..archive import Archive
from ..pickles import load_pickle
from .library import Class, Function, Library
from .saved_tensors import Tensors, find_tensors, walk
from .upgrades import Upgrader


class Unit:
    def __init__(self, archive: Archive) -> None:
        self.archive = archive
        self.library = Library(archive)
        self.upgrader = Upgrader(self.library)
        self.used_attributes: set[str] = set()
        self.instantiated: dict[Class, None] = {}
        """The classes of the objects that are saved or that the code makes, in a fixed order."""
        self._interface_calls: dict[tuple[Class, str], None] = {}
        self._requested: set[str] = set()
        self._waiting: deque[Function] = deque()

    @cached_property
    def constants(self) -> tuple[object, ...]:
        found = load_pickle(self.archive, "constants.pkl", "constants")
        if not isinstance(found, tuple):
            raise self.archive.damaged("the record constants.pkl is not a tuple")
        return cast("tuple[object, ...]", found)

    @cached_property
    def constant_tensors(self) -> Tensors:
        return find_tensors(list(walk(self.constants)), named=False)

    def request(self, function: Function) -> None:
        """Note that a function is called, so that it will be read."""
        if function.name not in self._requested:
            self._requested.add(function.name)
            self._waiting.append(function)

    def request_method(self, owner: Class, method: str) -> None:
        if owner.is_interface:
            self._interface_calls[owner, method] = None
        else:
            self.request(owner.methods[method])

    def next_function(self) -> Function | None:
        """A function that is called and has not been handed out yet."""
        if not self._waiting:
            for interface, method in self._interface_calls:
                for candidate in self.instantiated:
                    if _implements(candidate, interface):
                        self.request(candidate.methods[method])
        return self._waiting.popleft() if self._waiting else None


def _implements(candidate: Class, interface: Class) -> bool:
    return all(
        name in candidate.methods and len(candidate.methods[name].parameters) == len(wanted.parameters)
        for name, wanted in interface.methods.items()
    )
