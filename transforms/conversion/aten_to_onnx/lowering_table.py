"""The table of lowerings.

    @lowers("aten.softmax.int")
    def softmax(b: OnnxBuilder, x: Value, dim: int, dtype: DType | None = None) -> Value: ...

An argument of the schema goes to the parameter of its name, or else to the one at its position. If no
parameter takes it, it must have its default, or be one that means nothing in ONNX, such as `device`.
The annotation says what the function can handle, and anything else is refused before it is called:

    Value               a tensor; a number is made a 0-d tensor
    int, float, ...     known when converting
    Size, Scalar        a Python number if it is known, and otherwise a 0-d Value
    list[...]           a list of known length; `list[...] | Value` also takes a sequence or a 1-D tensor
    DType               a ScalarType

It returns one value per result of the schema, as a tuple if there are several: a Value, a Python
number, a list, or None for a result that it cannot give. It refuses by raising CompileError.
In-place and `out=` forms are derived by `functionalize`, and need no lowering.
"""

import importlib
import inspect
import re
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, TypeVar

from ....analysis.promotion import Promote
from ....dialects.aten.schema import Schema, find_schema, overloads

_F = TypeVar("_F", bound=Callable[..., Any])


@dataclass(frozen=True, eq=False)
class Lowering:
    function: Callable[..., Any]
    promote: Promote | None
    generic: bool = False

    @property
    def parameters(self) -> list[inspect.Parameter]:
        return list(inspect.signature(self.function, eval_str=True).parameters.values())[1:]


# Keyed by name, and by whether the lowering is the one for complex operands.
_TABLE: dict[tuple[str, bool], Lowering] = {}
_LOADING = threading.RLock()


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

    def register(function: _F) -> _F:
        if not function.__module__.startswith(f"{__package__}."):
            _load_families()  # So that a plugin replaces ours, and not the other way round.
        lowering = Lowering(function, promote, generic)
        _TABLE.update({(name, complex): lowering for name in names})
        find_lowering.cache_clear()
        return function

    return register


@cache
def _sources() -> dict[str, bytes]:
    paths = sorted(Path(__file__).parent.glob("*/*.py"))
    return {f"{path.parent.name}.{path.stem}": path.read_bytes() for path in paths if path.stem != "__init__"}


def _load(family: str) -> None:
    importlib.import_module(f"{__package__}.{family}")


@cache
def _load_families() -> None:
    for family in _sources():
        _load(family)


def _likeliest_first(name: str) -> Iterator[str]:
    """A model needs few of the families, so those whose text mentions its operator are loaded first."""
    base = ".".join(name.split(".")[:2])
    word = base.rpartition(".")[2]
    stem = re.sub(r"\dd.*", "", word)  # Tables spell max_pool2d as f"max_pool{n}d".
    hints = (f'@lowers("{name}"', f'"{base}.*"', f'"{name}"', f'"{word}"', f"aten.{stem}", stem)
    sources = _sources()
    for hint in (*hints, ""):
        yield from (family for family in sources if hint.encode() in sources[family])


def _matches_wildcard(schema: Schema) -> bool:
    on_tensors = any(each.type.mentions("Tensor") for each in (*schema.arguments, *schema.results))
    return on_tensors and not schema.written and not any(a.type.mentions("Dict") for a in schema.arguments)


@lru_cache(maxsize=8192)
def find_lowering(name: str, complex: bool = False) -> Lowering | None:
    with _LOADING:  # Another thread's family may be half imported.
        found = _registered(name, complex)
        for family in () if found else _likeliest_first(name):
            _load(family)
            if found := _registered(name, complex):
                break
    return found


def _registered(name: str, complex: bool) -> Lowering | None:
    if found := _TABLE.get((name, complex)):
        return found
    found = _TABLE.get((".".join([*name.split(".")[:2], "*"]), complex))
    return found if found and (schema := find_schema(name)) and _matches_wildcard(schema) else None


def lowered_names(complex: bool = False) -> list[str]:
    """The name of every op that has a lowering, with wildcards spelled out."""
    _load_families()
    names: set[str] = set()
    for name in (name for name, for_complex in _TABLE if for_complex == complex):
        schemas = overloads(name.removesuffix(".*").replace(".", "::")) if name.endswith(".*") else ()
        names.update([schema.op_name for schema in schemas if _matches_wildcard(schema)] or [name])
    return sorted(names)
