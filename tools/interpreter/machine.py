"""What runs share: kernels, weights, and the results of ops. So a run pays only for what has changed."""

from collections.abc import Callable, Hashable, Sequence
from typing import Generic, TypeVar

import numpy as np

from ...dialects import onnx
from ...ir.tensors import TensorData
from ...support.diagnostics import BlockerKind, CompileError
from .kernels import Call, Kernel, aten_kernel, signature
from .onnx_kernels import captured_by, onnx_kernel, onnx_signature
from .runtime import Draw
from .values import Contents, RunFailure, Tensor, leaves

_T = TypeVar("_T")
_MOST_KEPT_BYTES = 1 << 29


class _Recent(Generic[_T]):
    """Forgets what has not been asked for between two calls of `age`."""

    def __init__(self) -> None:
        self.new: dict[Hashable, _T] = {}
        self._old: dict[Hashable, _T] = {}

    def get(self, key: Hashable, make: Callable[[], _T]) -> _T:
        if key not in self.new:
            self.new[key] = self._old.pop(key) if key in self._old else make()
        return self.new[key]

    def age(self) -> None:
        self._old, self.new = self.new, {}


class Machine:
    def __init__(self, *, remembers: bool = True) -> None:
        self._kernels, self._weights = _Recent[Kernel](), _Recent[Tensor]()
        self._results = _Recent[list[Contents]]()
        self._capacity = self._room = _MOST_KEPT_BYTES if remembers else 0

    def age(self) -> None:
        """To be called between programs. What only earlier ones have needed then goes."""
        for cache in (self._kernels, self._weights, self._results):
            cache.age()
        self._room = self._capacity

    def constant(self, data: TensorData) -> Tensor:
        return self._weights.get(data, lambda: Tensor(np.asarray(data.read(), order="C"), is_constant=True))

    def run_aten(self, call: Call, operands: Sequence[Contents], draw: Draw) -> list[Contents]:
        def compiled(all_small: bool) -> Kernel:
            key = call, signature(list(operands), all_small)
            return self._kernels.get(key, lambda: aten_kernel(call, operands, all_small))

        try:
            kernel = compiled(all_small=False)
        except CompileError as error:
            if any(each.kind is BlockerKind.INVALID for each in error.blockers):
                raise RunFailure(*error.blockers) from None
            kernel = compiled(all_small=True)  # In a whole program, the lowering may know more elements.
        return self._run(kernel, operands, draw)

    def run_onnx(
        self, op: onnx.OnnxOp, operands: Sequence[Contents], draw: Draw, level: tuple[int, bool]
    ) -> list[Contents]:
        """`operands` go on with what the op captures. `level` is the opset, and whether ops are legal."""
        sources, is_legal = [*op.operands, *captured_by(op)], level[1]

        def compiled() -> Kernel:
            try:
                return onnx_kernel(op, sources, operands, is_legal)
            except CompileError:
                if not is_legal or isinstance(op, onnx.CustomOp):
                    raise
                return onnx_kernel(op, sources, operands, False)  # A pass has added it after legalizing.

        kernel = self._kernels.get((level, onnx_signature(op, sources, operands)), compiled)
        return self._run(kernel, operands, draw)

    def _run(self, kernel: Kernel, operands: Sequence[Contents], draw: Draw) -> list[Contents]:
        values, session = [place(operands) for place in kernel.inputs], kernel.session
        if session and session.is_random:
            values += session.run(values, draw)
        elif session:
            key = kernel, _key(values)
            is_kept = key in self._results.new
            outputs = self._results.get(key, lambda: session.run(values, draw))
            if not is_kept:
                self._room -= sum(each.read().array.nbytes for each in leaves(outputs))
                if self._room < 0:
                    del self._results.new[key]
            values += outputs
        return [place(values) for place in kernel.results]


def _key(value: Contents) -> Hashable:
    if isinstance(value, list):
        return tuple(map(_key, value))
    return value.key if isinstance(value, Tensor) else value
