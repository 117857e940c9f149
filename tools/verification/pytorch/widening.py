"""Running any model in f64 without changing it: each operator gets f64 where it would get f32."""

from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from typing import Any

from ...samples import Rejected
from .tensors import torch

_Mode: Any = import_module("torch.utils._python_dispatch").TorchDispatchMode
_tree_map: Any = import_module("torch.utils._pytree").tree_map

_WIDER = {torch.float32: torch.float64, torch.complex64: torch.complex128}
_NARROWER = {wide: narrow for narrow, wide in _WIDER.items()}
_CASTS = ("aten::to", "aten::type_as")
_DEFAULTS_BY_TYPE = ("aten::rms_norm", "aten::_fused_rms_norm", "aten::nan_to_num")
"""In f64 these have another epsilon or another largest number, and so compute something else."""


@contextmanager
def computing_in_f64(*, records: bool) -> Generator[None]:
    """Raises Rejected if the result would differ by more than rounding. With `records`, autograd works.

    In inference mode, composite operators arrive whole, before they can object to mixed types.
    """
    usual, generator, finfo = torch.get_default_dtype(), torch.get_rng_state(), torch.finfo
    torch.set_default_dtype(torch.float64)
    # A live module's `finfo(x.dtype).eps` must stay the number that it is.
    torch.finfo = lambda type=usual: finfo(_NARROWER.get(type, type))
    try:
        with torch.inference_mode(not records), _Widening():
            yield
    finally:
        torch.set_default_dtype(usual)
        torch.finfo = finfo
    if not torch.equal(generator, torch.get_rng_state()):
        raise Rejected("the model draws random numbers")


def _retyped(types: Mapping[Any, Any], value: Any) -> Any:
    if isinstance(value, torch.Tensor):
        return value.to(types[value.dtype]) if value.dtype in types else value
    return types.get(value, value) if isinstance(value, torch.dtype) else value


class _Widening(_Mode):
    """Weights are widened for one operator at a time, so the model is never in memory twice."""

    supports_higher_order_operators = True

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # Nothing is compiled, and importing the compiler takes seconds.

    def __torch_dispatch__(
        self, op: Any, _: object, args: Sequence[Any] = (), kwargs: Mapping[str, Any] | None = None
    ) -> Any:
        change: Callable[[Any], Any] = partial(_retyped, _WIDER)
        if isinstance(op, torch._ops.HigherOrderOperator):
            args = [partial(self._within, each) if callable(each) else each for each in args]
        elif op is torch.ops.aten.view.dtype:
            raise Rejected("the model reads the bits of a tensor")
        elif op.is_view and op._schema.name not in _CASTS:  # A write to it must reach its base.
            return op(*args, **(kwargs or {}))
        elif op._schema.name in _DEFAULTS_BY_TYPE:
            args, kwargs = _tree_map(partial(_retyped, _NARROWER), (args, kwargs or {}))
            return _tree_map(change, op(*args, **kwargs))  # pyright: ignore[reportCallIssue]
        elif op._schema.is_mutable and any(x in _NARROWER.values() for x in _written(op, args, kwargs or {})):
            change = partial(_retyped, _NARROWER)
        args, kwargs = _tree_map(change, (args, kwargs or {}))
        return op(*args, **kwargs)  # pyright: ignore[reportCallIssue]

    def _within(self, subgraph: Callable[..., Any], *args: Any) -> Any:
        with self:
            return subgraph(*args)


def _written(op: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> list[Any]:
    """The types of the tensors that the operator writes to."""
    given = dict(zip((each.name for each in op._schema.arguments), args)) | dict(kwargs)
    names = (each.name for each in op._schema.arguments if each.alias_info and each.alias_info.is_write)
    return [getattr(given.get(name), "dtype", None) for name in names]
