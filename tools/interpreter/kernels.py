"""One aten op, compiled for ONNX Runtime: its lowering, at the very shapes that it is about to get.

That is then legalized, since only so do we make up for the kernels that the runtime lacks or gets wrong.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias, cast

import numpy as np
from xdsl.context import Context
from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Attribute, Block, SSAValue

from ...dialects import onnx, prim
from ...dialects.onnx.builder import Complex, Value
from ...dialects.onnx.builder.facts import MOST_CONTENTS
from ...ir import program, types
from ...ir.rewriting import ops_below
from ...ir.tensors import Array
from ...support.diagnostics import CompileError
from ...support.dtypes import DType
from ...transforms.conversion.aten_to_onnx.aten_types import gives_list, lower
from ...transforms.conversion.aten_to_onnx.calling import OnnxBuilder
from ...transforms.conversion.prim_to_onnx import ConvertPrimToOnnx
from ...transforms.onnx.dce import remove_dead_code
from ...transforms.onnx.legalize import legalize
from .runtime import Session
from .values import Contents, Literal, Tensor, array_of


class Call(NamedTuple):
    """An aten or custom operator, and whether each result is wanted. `keywords` names its last operands."""

    name: str
    wanted: tuple[bool, ...] = (True,)
    keywords: tuple[str, ...] = ()
    marks: tuple[str, ...] = ()


Place: TypeAlias = Callable[[Sequence[Contents]], Contents]
"""Finds a value among the operands of an op, or among the outputs of its session."""


@dataclass(eq=False)
class Kernel:
    inputs: list[Place]
    session: Session | None
    results: list[Place]
    """Among the session's inputs, followed by its outputs."""


def is_inlined(tensor: Tensor, all_small: bool = False) -> bool:
    """Whether a kernel is compiled for its elements. Some need those of a list of axes, or of a number."""
    array = tensor.array
    if array.dtype == object or array.size > MOST_CONTENTS:
        return False
    return all_small or (tensor.is_constant and (array.size == 1 or array.dtype.kind in "iub"))


def signature(value: Contents, all_small: bool = False) -> Hashable:
    """All that a kernel knows of an operand."""
    if isinstance(value, list):
        return tuple(signature(item, all_small) for item in value)
    if not isinstance(value, Tensor):
        return repr(value)  # Tells 1 from 1.0 and True.
    return value.key if is_inlined(value, all_small) else (value.array.dtype, value.array.shape)


def aten_kernel(call: Call, operands: Sequence[Contents], all_small: bool) -> Kernel:
    lowering = _Lowering(all_small)
    arguments = [lowering.argument(each, at(i)) for i, each in enumerate(operands)]
    lowered = lower(
        lowering.b, call.name, arguments, len(call.wanted), call.keywords, call.marks, may_cast=True
    )
    results: list[Place] = []
    for i, (result, is_wanted) in enumerate(zip(lowered, call.wanted)):
        if result is None and is_wanted:
            raise CompileError(f"its result number {i + 1} is not supported")
        results.append(lowering.result(result if is_wanted else None, gives_list(call.name, i)))
    return Kernel(lowering.inputs, lowering.session(), results)


def at(index: int, outer: Place | None = None) -> Place:
    return lambda values: cast("list[Contents]", outer(values) if outer else values)[index]


class _Lowering:
    def __init__(self, all_small: bool) -> None:
        self.b, self.body, self.all_small = OnnxBuilder(), Block(), all_small
        self.inputs: list[Place] = []
        self.outputs: list[SSAValue] = []

    def argument(self, value: Contents, place: Place) -> object:
        if isinstance(value, list):
            return [self.argument(item, at(i, place)) for i, item in enumerate(value)]
        if not isinstance(value, Tensor):
            return value

        def part(take: Callable[[Array], Array]) -> Value:
            return self._tensor(Tensor(take(value.array)), lambda xs: Tensor(take(array_of(place(xs)))))

        is_complex = value.array.dtype.kind == "c"
        return Complex(part(np.real), part(np.imag)) if is_complex else self._tensor(value, place)

    def _tensor(self, tensor: Tensor, place: Place) -> Value:
        if is_inlined(tensor, self.all_small):
            return self.b.constant(tensor.array)
        self.inputs.append(place)
        return self.b.wrap(self.body.insert_arg(type_of(tensor), len(self.body.args)))

    def result(self, lowered: object, is_list: bool = False) -> Place:
        if isinstance(lowered, (list, tuple)):
            items = [self.result(item) for item in cast("Sequence[object]", lowered)]
            return lambda values: [item(values) for item in items]
        if isinstance(lowered, Complex):
            real, imag = self._output(lowered.real), self._output(lowered.imag)
            return lambda values: joined(array_of(real(values)), array_of(imag(values)))
        if not isinstance(lowered, Value):
            return lambda _: cast(Literal, lowered)
        place = self._output(lowered)
        if lowered.is_number or (is_list and not lowered.facts.sequence):
            return lambda values: array_of(place(values)).tolist()
        return place

    def _output(self, value: Value) -> Place:
        if (array := value.facts.array) is not None:
            known = Tensor(array, is_constant=True)
            return lambda _: known
        if value.ssa in self.body.args:
            return at(self.body.args.index(value.ssa))
        self.outputs.append(value.ssa)
        return at(len(self.inputs) + len(self.outputs) - 1)

    def session(self) -> Session | None:
        if not self.outputs:
            return None
        self.body.add_ops(self.b.take())
        module = program.new_module([program.new_function("main", self.body, self.outputs)])
        if any(isinstance(op, prim.CheckOp) for op in ops_below(module)):
            ConvertPrimToOnnx().apply(Context(), module)
        remove_dead_code(module)
        legalize(module)
        return Session(module, is_ours=True)


def joined(real: Array, imag: Array) -> Tensor:
    number = np.empty(real.shape, np.result_type(real.dtype, np.complex64))
    number.real, number.imag = real, imag
    return Tensor(number)


def type_of(value: Contents) -> Attribute:
    if isinstance(value, list) and value and isinstance(first := value[0], Tensor):
        return onnx.SequenceType(types.tensor_type(DType.from_numpy(first.array.dtype), None))
    if not isinstance(value, Tensor):
        raise CompileError("has an operand whose type is not known")
    if value.array.dtype == object:
        return onnx.OpaqueType(StringAttr("tensor_type { elem_type: 8 }"))
    return types.tensor_type(DType.from_numpy(value.array.dtype), value.array.shape)
