"""The table of derivatives.

    @derivative("aten.atan2")
    def atan2(b: TorchBuilder, grad: AtenValue, y: AtenValue, other: AtenValue) -> Gradients:
        scaled = grad / (y * y + other * other)
        return scaled * other, lambda: -scaled * y

`grad` is the gradient of the op's result, with that result's type. For several results it is a tuple, and for
a list of tensors a list, with None where no gradient arrives. The op's arguments follow as for a
decomposition. Two keyword-only parameters are given if the rule has them:

    result      what the op gave, in the form of `grad`
    wanted      for each tensor argument, whether its gradient is needed

A rule returns a gradient for each argument that the schema declares as a tensor, an optional one or a list of
them, in a tuple if there are several. None says that no gradient flows there. A function without parameters
is called only if its gradient is wanted. What is computed in vain is dead code. A gradient may have another
dtype than its operand, and be broadcast from that operand's shape, or have a 1 for a size of it.

With `NotImplemented` a rule leaves the call to the op's decomposition. It refuses by raising CompileError.
"""

import importlib
import sys
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import NotImplementedType
from typing import Any, TypeAlias, TypeVar

from ...analysis.promotion import Promote
from ...dialects.aten.schema import spelled_out, table_keys
from ...support.tables import Table
from ..building.value import AtenValue

_F = TypeVar("_F", bound=Callable[..., Any])

Gradient: TypeAlias = "AtenValue | Sequence[Gradient] | Callable[[], Gradient] | None"
Gradients: TypeAlias = AtenValue | Sequence[Any] | Callable[[], Any] | NotImplementedType | None


@dataclass(frozen=True, eq=False)
class Derivative:
    function: Callable[..., Any] | None
    """None if no gradient flows through the op at all."""
    promote: Promote | None = None
    complex_too: bool = False
    generic: bool = False
    ignores: Sequence[str] = ()
    broadcasts: bool = True


_OURS: dict[str, Derivative] = {}
_THEIRS: Table[str, Derivative] = Table()
_LOADING = threading.RLock()
_FAMILIES = Path(__file__).with_name("families")


def derivative(
    *names: str,
    promote: Promote | None = None,
    complex_too: bool = False,
    generic: bool = False,
    ignores: Sequence[str] = (),
    broadcasts: bool = True,
) -> Callable[[_F], _F]:
    """Register the derivative of these ops. That of a plug-in replaces ours.

    The names, `promote`, `complex_too` and `generic` are as for `decomposes`; a generic rule gets `grad`, the
    schema and the dict. `ignores` names tensor arguments that give only a shape or a dtype, so that the
    result does not depend on them. `broadcasts=False` promises that no size of 1 is broadcast in a gradient,
    which saves asking at run time where sizes are symbolic.
    """
    table = _table_of_caller()

    def register(function: _F) -> _F:
        rule = Derivative(function, promote, complex_too, generic, ignores, broadcasts)
        table.update(dict.fromkeys(names, rule))
        return function

    return register


def no_gradient(*names: str) -> None:
    """Say that the results of these ops are constants to autograd, as those of `detach` and `ones_like`."""
    _table_of_caller().update(dict.fromkeys(names, Derivative(None)))


def _table_of_caller() -> dict[str, Derivative] | Table[str, Derivative]:
    caller = sys._getframe(2).f_globals.get("__name__", "")  # pyright: ignore[reportPrivateUsage]
    return _OURS if caller.startswith(f"{__package__}.") else _THEIRS


@cache
def _load_families() -> None:
    for path in sorted(_FAMILIES.glob("[!_]*.py")):
        importlib.import_module(f".{_FAMILIES.name}.{path.stem}", __package__)


def find_derivative(name: str) -> Derivative | None:
    with _LOADING:  # Another thread's family may be half imported.
        _load_families()
    keys = table_keys(name)
    return next(filter(None, (table.get(key) for table in (_THEIRS, _OURS) for key in keys)), None)


def derived_names() -> list[str]:
    """The name of every op that has a rule, with wildcards spelled out."""
    with _LOADING:
        _load_families()
    return sorted({name for key in (*_OURS, *_THEIRS) for name in spelled_out(key)})
