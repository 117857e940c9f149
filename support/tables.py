"""Tables that users extend: for the whole process, or through a plug-in for one conversion."""

from collections.abc import Generator, Iterable, Iterator, MutableMapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

_K = TypeVar("_K")
_V = TypeVar("_V")


class Edit:
    """One change to a table. The value None deletes the key."""

    def __init__(self, table: object, key: object, value: object) -> None:
        self.slot, self.value = (id(table), key), value


class Overlay:
    """Edits that hide the tables' own entries, in one thread and while the overlay is applied."""

    takes_edits = False
    """Whether changes to the tables go to the overlay meanwhile, and leave the tables alone."""

    def __init__(self, edits: Iterable[Edit] = ()) -> None:
        self._edits = dict.fromkeys(edits)
        self.entries: dict[tuple[int, Any], Any] = {edit.slot: edit.value for edit in self._edits}

    def add(self, edit: Edit) -> None:
        """An edit counts once, so that adding it again does not undo a later one."""
        if edit not in self._edits:
            self._edits[edit] = None
            self.entries[edit.slot] = edit.value

    @contextmanager
    def applied(self) -> Generator[None]:
        token = _APPLIED.set(self)
        try:
            yield
        finally:
            _APPLIED.reset(token)


_APPLIED = ContextVar("overlay", default=Overlay())  # noqa: B039


class Table(MutableMapping[_K, _V]):
    """A dict, as seen through the overlay that is applied."""

    def __init__(self, items: Iterable[tuple[_K, _V]] = ()) -> None:
        self._own = dict(items)

    def get(self, key: _K, default: Any = None) -> Any:
        found = _APPLIED.get().entries.get((id(self), key), self._own.get(key))
        return default if found is None else found

    def copy(self) -> dict[_K, _V]:
        overlaid = [key for table, key in _APPLIED.get().entries if table == id(self)]
        return {key: value for key in (*self._own, *overlaid) if (value := self.get(key)) is not None}

    def __getitem__(self, key: _K) -> _V:
        if (found := self.get(key)) is None:
            raise KeyError(key)
        return found

    def __setitem__(self, key: _K, value: _V) -> None:
        if (overlay := _APPLIED.get()).takes_edits:
            overlay.add(Edit(self, key, value))
        else:
            self._own[key] = value

    def set_in_overlay(self, key: _K, value: _V) -> None:
        """An entry that lasts as long as the overlay that is applied."""
        _APPLIED.get().add(Edit(self, key, value))

    def __delitem__(self, key: _K) -> None:
        if (overlay := _APPLIED.get()).takes_edits and key in self:
            overlay.add(Edit(self, key, None))
        else:
            del self._own[key]

    def __iter__(self) -> Iterator[_K]:
        return iter(self.copy())

    def __len__(self) -> int:
        return len(self.copy())

    def __repr__(self) -> str:
        return repr(self.copy())
