"""The table of decompositions.

    @decomposes("aten.silu")
    def silu(b: TorchBuilder, x: AtenValue) -> AtenValue:
        return x * b.aten.sigmoid(x)

Arguments go to parameters by name or position, as `building/parameters.py` describes. The annotations:

    AtenValue               a tensor; a constant number is made a 0-d tensor
    int, float, ...         known when converting
    int | AtenValue, ...    a Python number if it is known, and otherwise a run-time one
    list[...]               a list of known length; `list[...] | AtenValue` takes any list
    DType                   a ScalarType

It returns one value per result of the schema, as a tuple if there are several, with None for a result
that it cannot give. It refuses by raising CompileError. It sees tensors as values: nothing writes to
them, so a view and a copy are the same.
"""

import importlib
import sys
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, TypeVar

from ...analysis.promotion import Promote
from ...dialects.aten.schema import spelled_out, table_keys
from ...support.tables import Table

_F = TypeVar("_F", bound=Callable[..., Any])


@dataclass(frozen=True, eq=False)
class Decomposition:
    function: Callable[..., Any]
    promote: Promote | None
    complex_too: bool
    generic: bool


_OURS: dict[str, Decomposition] = {}
_THEIRS: Table[str, Decomposition] = Table()
_LOADING = threading.RLock()
_FAMILIES = Path(__file__).with_name("families")

# Most models need no others. What these decompose has its lowering, if any, in a common family too.
_COMMON = ("activations", "attention", "arithmetic", "views", "padding", "normalization", "indexing")


def decomposes(
    *names: str, promote: Promote | None = None, complex_too: bool = False, generic: bool = False
) -> Callable[[_F], _F]:
    """Register a decomposition. That of a plug-in replaces ours, and our lowering too.

    A name is `aten.add.Tensor`; `aten.add.*` for every overload that takes or gives tensors and writes to
    none; or `ns::op` for a custom operator, whose arguments come by position, or by name where a .pt2 has
    keywords. With `promote`, those operands arrive as tensors of one dtype. Complex operands are refused,
    unless the function holds for them too. A `generic` function serves ops of any signature: it is called
    with the schema, and a dict of all the arguments as they are.
    """
    caller = sys._getframe(1).f_globals.get("__name__", "")  # pyright: ignore[reportPrivateUsage]
    table = _OURS if caller.startswith(f"{__package__}.") else _THEIRS

    def register(function: _F) -> _F:
        table.update(dict.fromkeys(names, Decomposition(function, promote, complex_too, generic)))
        return function

    return register


@cache
def _load(family: str) -> None:
    importlib.import_module(f".{_FAMILIES.name}.{family}", __package__)


@cache
def _all_families() -> list[str]:
    return sorted(path.stem for path in _FAMILIES.glob("[!_]*.py"))


def _search(name: str, families: Iterable[str]) -> Decomposition | None:
    """Load families until one has the op. No op is in two."""
    keys = table_keys(name)
    with _LOADING:  # Another thread's family may be half imported.
        for family in families:
            if _OURS.keys().isdisjoint(keys):
                _load(family)
        return next(filter(None, map(_OURS.get, keys)), None)


@lru_cache(maxsize=8192)
def _ours(name: str) -> Decomposition | None:
    return _search(name, _COMMON) or _search(name, _all_families())


def is_common(name: str) -> bool:
    found = _search(name, _COMMON)
    return found is not None and found.function.__module__.rpartition(".")[2] in _COMMON


def has_plugins() -> bool:
    return bool(_THEIRS)


def plugged_in(name: str) -> Decomposition | None:
    for key in table_keys(name):
        if found := _THEIRS.get(key):
            return found
    return None


def find_decomposition(name: str) -> Decomposition | None:
    return plugged_in(name) or _ours(name)


def decomposed_names() -> list[str]:
    """The name of every op that has a decomposition, with wildcards spelled out."""
    with _LOADING:
        for family in _all_families():
            _load(family)
    return sorted({name for key in (*_OURS, *_THEIRS) for name in spelled_out(key)})
