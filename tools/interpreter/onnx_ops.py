"""What onnx ops do. Branches, loops and calls are followed here, so that the values in them can be seen."""

import math
from itertools import count

import numpy as np
from onnx import TensorProto, TypeProto, numpy_helper
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.interpreter import (
    Interpreter,
    InterpreterFunctions,
    PythonValues,
    ReturnedValues,
    impl,
    impl_terminator,
    register_impls,
)
from xdsl.ir import SSAValue

from ...dialects import onnx
from ...ir import program, types
from ...ir.tensors import Array, tensor_data
from ...support.diagnostics import CompileError
from ...support.protobuf_text import merge_text
from ...transforms.conversion.prim_to_onnx.check_tokens import requirement_of
from .execution import Execution
from .onnx_kernels import captured_by
from .values import RunFailure, Tensor, array_of, contents

_Ending = tuple[ReturnedValues, PythonValues]


def _as_bytes(op: onnx.OpaqueConstantOp) -> Array | None:
    """Integers of four bits, if all that reads them does the same with wider ones."""
    data, type, declared = tensor_data(op.value), op.result.type, TypeProto()
    readers = {use.operation.name for use in op.result.uses}
    if not data or not isinstance(type, onnx.OpaqueType) or readers - {"onnx.Cast", "onnx.DequantizeLinear"}:
        return None
    merge_text(type.text.data, declared)
    element, dims = declared.tensor_type.elem_type, [x.dim_value for x in declared.tensor_type.shape.dim]
    if element not in (TensorProto.INT4, TensorProto.UINT4) or data.numel != (math.prod(dims) + 1) // 2:
        return None
    levels = numpy_helper.to_array(TensorProto(data_type=element, dims=dims, raw_data=data.read().tobytes()))
    return levels.astype(np.int8 if element == TensorProto.INT4 else np.uint8)


@register_impls
class OnnxOps(InterpreterFunctions):
    def __init__(self, run: Execution) -> None:
        self.run = run

    @impl(onnx.OnnxOp)
    def operator(self, interpreter: Interpreter, op: onnx.OnnxOp, args: PythonValues) -> PythonValues:
        if op.name == "onnx.Gather" and (requirement := requirement_of(op)) and array_of(args[1]).any():
            raise RunFailure(requirement, is_check=True)
        if isinstance(op, onnx.CustomOp) and (function := self._outlined(op)):
            return self.run.enter(function.body, *args)
        operands = [contents(each) for each in (*args, *interpreter.get_values(captured_by(op)))]
        return tuple(map(self.run.held, self.run.compute(op, operands)))

    def _outlined(self, call: onnx.CustomOp) -> FuncOp | None:
        """A stranger's functions may have attributes and opsets of their own, and are left to the runtime."""
        module, names = self.run.module, (onnx.DOMAIN, onnx.OP_TYPE, onnx.OVERLOAD)
        for function in () if onnx.IR_VERSION in module.attributes else program.functions(module):
            if all(program.get(function, name) == call.get(name) for name in names):
                return function
        return None

    @impl(onnx.ConstantOp)
    def constant(self, _: Interpreter, op: onnx.ConstantOp, args: PythonValues) -> PythonValues:
        data = tensor_data(op.value)
        assert data is not None
        return (self.run.held(self.run.constant(data)),)

    @impl(onnx.OpaqueConstantOp)
    def opaque(self, _: Interpreter, op: onnx.OpaqueConstantOp, args: PythonValues) -> PythonValues:
        if (levels := _as_bytes(op)) is None:
            raise CompileError("has an element type that NumPy cannot pass to ONNX Runtime")
        return (self.run.held(Tensor(levels, is_constant=True)),)

    @impl(onnx.NoValueOp)
    def no_value(self, _: Interpreter, op: onnx.NoValueOp, args: PythonValues) -> PythonValues:
        return (None,)

    @impl(onnx.IfOp)
    def branch(self, _: Interpreter, op: onnx.IfOp, args: PythonValues) -> PythonValues:
        return self.run.enter(op.regions[0 if _number(args[0]) else 1])

    @impl(onnx.LoopOp)
    def loop(self, _: Interpreter, op: onnx.LoopOp, args: PythonValues) -> PythonValues:
        most, going, *carried = args
        going = Tensor(np.array(True)) if going is None else going
        stacks = [list[Array]() for _ in op.results[len(carried) :]]
        for trip in count():
            if not _number(going) or (most is not None and trip >= _number(most)):
                break
            self.run.count_trip()
            going, *given = self.run.enter(op.regions[0], Tensor(np.array(trip, np.int64)), going, *carried)
            carried, scanned = given[: len(carried)], given[len(carried) :]
            for stack, value in zip(stacks, scanned):
                stack.append(array_of(value))
        stacked = map(_stacked, stacks, op.results[len(carried) :])
        return (*carried, *map(self.run.held, stacked))

    @impl_terminator(onnx.YieldOp)
    def end(self, _: Interpreter, op: onnx.YieldOp, args: PythonValues) -> _Ending:
        return ReturnedValues(args), ()

    @impl_terminator(ReturnOp)
    def give(self, _: Interpreter, op: ReturnOp, args: PythonValues) -> _Ending:
        return ReturnedValues(args), ()


def _number(tensor: Tensor) -> int:
    if (array := array_of(tensor)).size != 1:
        raise RunFailure(f"needs a single number, and has {array.size}")
    return array.item()


def _stacked(rows: list[Array], result: SSAValue) -> Tensor:
    if len({row.shape for row in rows}) > 1:
        raise RunFailure("its trips give tensors of different shapes")
    if rows:
        return Tensor(np.stack(rows))
    if (info := types.tensor_info(result.type)) is None:
        raise CompileError("makes no trips, and the type of its result is not known")
    shape = [size if isinstance(size, int) else 0 for size in (info.shape or ())[1:]]
    return Tensor(np.zeros([0, *shape], info.dtype.numpy))
