"""What aten and prim ops do. All but structure, lists and questions about memory is left to the lowerings."""

from collections.abc import Callable, Sequence
from itertools import count

import numpy as np
from xdsl.dialects.builtin import UnrealizedConversionCastOp
from xdsl.interpreter import (
    Interpreter,
    InterpreterFunctions,
    PythonValues,
    ReturnedValues,
    impl,
    impl_terminator,
    register_impls,
)

from ...analysis.typed import Role, Typed
from ...dialects import onnx, prim
from ...dialects.aten import AtenOp
from ...dialects.aten.effects import READING_ONLY_SHAPES
from ...dialects.aten.layouts import CONTIGUOUS_FORMAT, QUESTIONS
from ...dialects.aten.schema import Schema
from ...ir import types
from ...ir.tensors import tensor_data
from ...support.diagnostics import CompileError
from .domains import require_domain
from .execution import Execution
from .kernels import Call, joined
from .memory import Geometry, Reference
from .values import Contents, RunFailure, Tensor, Value, array_of, contents
from .views import UNKNOWN_LAYOUT, Application, placed_results
from .writes import update_statistics, write


def _erased(items: list[Value], index: int) -> list[Value]:
    position = range(len(items))[index]
    return items[:position] + items[position + 1 :]


ON_LISTS: dict[str, Callable[..., Value]] = {
    "aten.len.t": len,
    "aten.__getitem__.t": list[Value].__getitem__,
    "aten.select.t": list[Value].__getitem__,
    "aten.add.t": list[Value].__add__,
    "aten.mul.left_t": list[Value].__mul__,
    "aten.slice.t": lambda items, start=None, end=None, step=1: items[start:end:step],  # pyright: ignore[reportUnknownLambdaType]
    "prim.list_insert": lambda items, index, item: [*items[:index], item, *items[index:]],  # pyright: ignore[reportUnknownLambdaType]
    "prim.list_erase": _erased,
}
"""A list holds its tensors themselves, where its lowering would hold copies."""


def _answer(op: Application) -> bool | int:
    tensor = op.operands[0]
    if not (isinstance(tensor, Reference) and tensor.is_certain):
        raise CompileError(UNKNOWN_LAYOUT)
    shape, strides, offset = tensor.geometry
    if op.schema.base_name == "aten.storage_offset" and 0 not in shape:
        return offset
    if op.schema.base_name == "aten.is_contiguous" and op("memory_format") in (None, CONTIGUOUS_FORMAT):
        return tensor.geometry.is_dense()
    if isinstance(axis := op("dim"), int) and -len(shape) <= axis < len(shape) and shape[axis] > 1:
        return strides[axis]
    raise CompileError(UNKNOWN_LAYOUT)


def _shape_alone(value: Value) -> Contents:
    if not isinstance(value, Reference):
        return contents(value)
    return Tensor(np.broadcast_to(np.zeros((), value.storage.dtype), value.geometry.shape))


@register_impls
class TorchOps(InterpreterFunctions):
    def __init__(self, run: Execution) -> None:
        self.run = run

    @impl(AtenOp)
    def operator(self, _: Interpreter, op: AtenOp, args: PythonValues) -> PythonValues:
        def compute(schema: Schema, operands: Sequence[Contents]) -> list[Contents]:
            wanted = self.run.wanted(op) if schema is op.schema else (True,) * len(schema.results)
            return self.run.compute(Call(schema.op_name, wanted, marks=op.marks), operands)

        applied = Application(op.schema, args)
        if op.name in ON_LISTS and isinstance(args[0], list):
            try:
                return (ON_LISTS[op.name](*args),)
            except (IndexError, ValueError):
                raise RunFailure("the index does not fit the list") from None
        if op.name in QUESTIONS:
            return (_answer(applied),)
        require_domain(applied)
        if op.schema.written:
            return tuple(write(applied, compute)[: len(op.results)])
        if op.schema.base_name in READING_ONLY_SHAPES or not self.run.has_memory:
            return tuple(compute(op.schema, [*map(_shape_alone, args)]))
        results = placed_results(applied, compute)
        update_statistics(applied)
        return tuple(results)

    @impl(prim.CustomOp)
    def custom(self, _: Interpreter, op: prim.CustomOp, args: PythonValues) -> PythonValues:
        call = Call(op.get("operator"), self.run.wanted(op), op.keywords)
        try:
            results = self.run.compute(call, [contents(each) for each in args])
        except RunFailure:
            raise
        except CompileError as error:
            raise error.reworded(before=f"{call.name} ") from None
        return tuple(map(self.run.held, results))

    @impl(prim.ConstantOp)
    def constant(self, _: Interpreter, op: prim.ConstantOp, args: PythonValues) -> PythonValues:
        if (data := tensor_data(value := op.value)) is not None:
            return (self.run.held(self.run.constant(data), Geometry(data.shape, *data.placement)),)
        return (list(value) if value.__class__ is tuple else value,)

    @impl(prim.UninitializedOp)
    def uninitialized(self, _: Interpreter, op: prim.UninitializedOp, args: PythonValues) -> PythonValues:
        if (typed := Typed.of_type(op.result.type)) is None or typed.role is Role.LIST:
            return (typed and [],)
        shape = [size if isinstance(size, int) else 0 for size in typed.facts.shape or ()]
        zeros = np.zeros(shape, typed.facts.dtype.numpy)
        return (zeros.item() if typed.role is Role.NUMBER else self.run.held(Tensor(zeros)),)

    @impl(prim.ListOp)
    def make_list(self, _: Interpreter, op: prim.ListOp, args: PythonValues) -> PythonValues:
        return (list(args),)

    @impl(prim.UnpackOp)
    def unpack(self, _: Interpreter, op: prim.UnpackOp, args: PythonValues) -> PythonValues:
        if len(args[0]) != len(op.results):
            raise RunFailure(f"cannot unpack {len(args[0])} values into {len(op.results)}")
        return tuple(args[0])

    @impl(prim.CheckOp)
    def check(self, _: Interpreter, op: prim.CheckOp, args: PythonValues) -> PythonValues:
        if not args[0]:
            needs = f"needs {condition}: " if (condition := op.get("condition")) else ""
            raise RunFailure(needs + op.get("message"), is_check=True)
        return ()

    @impl(prim.IfOp)
    def branch(self, _: Interpreter, op: prim.IfOp, args: PythonValues) -> PythonValues:
        return self.run.enter(op.regions[0 if args[0] else 1])

    @impl(prim.LoopOp)
    def loop(self, _: Interpreter, op: prim.LoopOp, args: PythonValues) -> PythonValues:
        most, going, *carried = args
        for trip in count():
            if not going or trip >= most:
                break
            self.run.count_trip()
            going, *carried = self.run.enter(op.regions[0], trip, *carried)
        return tuple(carried)

    @impl_terminator(prim.YieldOp)
    def end(
        self, _: Interpreter, op: prim.YieldOp, args: PythonValues
    ) -> tuple[ReturnedValues, PythonValues]:
        return ReturnedValues(args), ()

    @impl(UnrealizedConversionCastOp)
    def bridge(self, _: Interpreter, op: UnrealizedConversionCastOp, args: PythonValues) -> PythonValues:
        """Between a value of the program and the ONNX values that hold it."""
        wanted, value = op.results[0].type, args[0]
        if len(args) == 2:
            return (self.run.held(joined(*map(array_of, args))),)
        if len(op.results) == 2:
            return tuple(Tensor(np.array(part(array_of(value)))) for part in (np.real, np.imag))
        if (info := types.tensor_info(wanted)) is not None:
            is_tensor = types.is_tensor(op.operands[0].type)
            return (value if is_tensor else self.run.held(Tensor(np.array(value, info.dtype.numpy))),)
        is_sequence = any(isinstance(x.type, onnx.SequenceType) for x in (*op.operands, *op.results))
        return (value if is_sequence else array_of(value).tolist(),)
