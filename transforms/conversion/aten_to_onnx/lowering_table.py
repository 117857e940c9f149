"""The table of lowerings.

    @lowers("aten.softmax.int")
    def softmax(b: OnnxBuilder, x: Value, dim: int, dtype: DType | None = None) -> Value: ...

Arguments go to parameters by name or position, as `building/parameters.py` describes. The annotations:

    Value               a tensor; a number is made a 0-d tensor
    int, float, ...     known when converting
    Size, Scalar        a Python number if it is known, and otherwise a 0-d Value
    list[...]           a list of known length; `list[...] | Value` also takes a sequence or a 1-D tensor
    DType               a ScalarType

It returns one value per result of the schema, as a tuple if there are several: a Value, a Python
number, a list, or None for a result that it cannot give. It refuses by raising CompileError.
In-place and `out=` forms are derived by `functionalize`, and need no lowering.
Nor does an op with a decomposition, unless ONNX has a better way to compute it.
"""

import importlib
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, TypeVar

from ....analysis.promotion import Promote
from ....dialects.aten.schema import spelled_out, table_keys
from ....support.tables import Table
from ...decompositions import table as decompositions
from ...decompositions.table import Decomposition

_F = TypeVar("_F", bound=Callable[..., Any])


@dataclass(frozen=True, eq=False)
class Lowering:
    function: Callable[..., Any]
    promote: Promote | None
    generic: bool = False


_Key = tuple[str, bool]
"""A name, and whether the lowering is the one for complex operands."""

_OURS: dict[_Key, Lowering] = {}
_THEIRS: Table[_Key, Lowering] = Table()
_LOADING = threading.RLock()

# Importing every family takes 20 ms, so these are tried first. No op is in two, so no answer depends on it.
_COMMON = (
    *("elementwise.arithmetic", "elementwise.activations", "elementwise.elementary", "linalg.products"),
    *("nn.convolution", "nn.normalization", "nn.pooling", "shape.views", "shape.joining"),
    *("scalars.numbers", "nn.embedding", "indexing.slicing", "shape.splitting"),
    *("elementwise.casts", "shape.factories", "shape.ranges", "elementwise.comparison", "elementwise.logic"),
    *("indexing.advanced", "reductions.totals", "reductions.cumulative", "shape.padding"),
)


def lowers(
    *names: str, promote: Promote | None = None, complex: bool = False, generic: bool = False
) -> Callable[[_F], _F]:
    """Register a lowering. That of a plugin replaces ours.

    A name is `aten.add.Tensor`; `aten.add.*` for every overload that takes or gives tensors and writes to
    none; or `ns::op` for a custom operator, whose arguments come by position, or by name where a .pt2 has
    keywords. With `promote`, those operands arrive as Values of one dtype. With `complex`, the function
    serves the calls that have a complex operand or dtype, and gets each complex tensor as a `Complex`. A
    `generic` function serves ops of any signature: it is called with the schema, and a dict of all the
    arguments as they are.
    """
    caller = sys._getframe(1).f_globals.get("__name__", "")  # pyright: ignore[reportPrivateUsage]
    table = _OURS if caller.startswith(f"{__package__}.") else _THEIRS

    def register(function: _F) -> _F:
        table.update(dict.fromkeys([(name, complex) for name in names], Lowering(function, promote, generic)))
        return function

    return register


@cache
def _load(family: str) -> None:
    importlib.import_module(f".{family}", __package__)


@cache
def _load_all() -> None:
    for path in sorted(Path(__file__).parent.glob("*/[!_]*.py")):
        _load(f"{path.parent.name}.{path.stem}")


@lru_cache(maxsize=8192)
def _ours(name: str, complex: bool) -> list[tuple[_Key, Lowering | None]]:
    """Where the lowering of an op may stand, under its name or else a wildcard, and what we have there."""
    keys = [(each, complex) for each in table_keys(name)]
    with _LOADING:  # Another thread's family may be half imported.
        for family in _COMMON:
            if _OURS.keys().isdisjoint(keys):
                _load(family)
        if _OURS.keys().isdisjoint(keys) and (complex or not decompositions.is_common(name)):
            _load_all()
        return [(key, _OURS.get(key)) for key in keys]


def find_lowering(
    name: str, complex: bool = False, *, ours_only: bool = False
) -> Lowering | Decomposition | None:
    """How an op reaches ONNX: by a lowering or else a decomposition, with those of plug-ins first.

    `ours_only` passes over the lowerings of plug-ins.
    """

    def if_fit(decomposition: Decomposition | None) -> Decomposition | None:
        return decomposition if decomposition and (decomposition.complex_too or not complex) else None

    for key, ours in _ours(name, complex):
        if not ours_only and (theirs := _THEIRS.get(key)):
            return theirs
        if ours:
            return if_fit(decompositions.plugged_in(name)) or ours
    return if_fit(decompositions.find_decomposition(name))


def is_plugged_in(name: str) -> bool:
    """Whether a plug-in has its own lowering or decomposition of this op."""
    keys = ((key, for_complex) for key in table_keys(name) for for_complex in (False, True))
    return any(map(_THEIRS.get, keys)) or decompositions.plugged_in(name) is not None


def has_plugins() -> bool:
    """Whether a plug-in has a lowering or a decomposition of any op."""
    return bool(_THEIRS) or decompositions.has_plugins()


def lowered_names(complex: bool = False) -> list[str]:
    """The name of every op that reaches ONNX, by a lowering or a decomposition."""
    _load_all()
    keys = (key for key, for_complex in (*_OURS, *_THEIRS) if for_complex == complex)
    decomposed = (name for name in decompositions.decomposed_names() if find_lowering(name, complex))
    return sorted({*(name for key in keys for name in spelled_out(key)), *decomposed})
