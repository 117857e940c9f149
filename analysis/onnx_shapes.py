"""The shapes in a model that was read from an ONNX file, derived from its inputs and from nothing else."""

from collections.abc import Sequence
from typing import TypeAlias

from onnx import TypeProto
from onnx.defs import OpSchema
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Block, Operation, SSAValue

from ..dialects import onnx
from ..dialects.onnx import CustomOp, OnnxOp
from ..dialects.onnx.builder import Facts
from ..dialects.onnx.builder.facts import MOST_CONTENTS
from ..dialects.onnx.builder.inference import infer
from ..dialects.onnx.builder.trusted import is_known
from ..dialects.onnx.matching import data_of, is_absent
from ..ir import program, sizes
from ..ir.op import yielded
from ..ir.rewriting import ops_below
from ..ir.sizes import Dim, Shape
from ..ir.tensors import TensorData
from ..support.diagnostics import CompileError
from ..support.dtypes import DType

_Known: TypeAlias = list[Facts | None]

_POOLS = ("MaxPool", "AveragePool", "LpPool")
_VISITS_PER_OP, _SPARE_VISITS = 20, 50_000  # Nested loops and calls could take exponential time.
_DEEPEST_CALL = 16


def derived_facts(module: ModuleOp) -> dict[SSAValue, Facts | None]:
    """What holds of each value in `main`, for every input."""
    body, derivation = program.main_function(module).body.block, _Derivation(module)
    derivation.through(body, [_stated(argument.type) for argument in body.args])
    return derivation.facts


def constant_facts(data: TensorData) -> Facts:
    """With the elements of small floats too, such as the scales of a Resize."""
    return Facts.of_array(data.read()) if data.numel <= MOST_CONTENTS else Facts.of_data(data)


def can_infer(op: OnnxOp, opset: int, inputs: Sequence[Facts | None]) -> bool:
    """Whether all operands are there and have types, and the op is one that we know the shapes of."""
    if lacks_operand(op, opset) or not all(facts or is_absent(x) for facts, x in zip(inputs, op.operands)):
        return False
    return is_known(op.op_type) and "broadcast" not in op.attributes  # That lined axes up before opset 7.


def lacks_operand(op: OnnxOp, opset: int) -> bool:
    """Whether an input is left out that the operator needs."""
    absent = (i for i, x in enumerate(op.operands) if is_absent(x))
    formal, optional = onnx.schema_at(op.op_type, opset).inputs, OpSchema.FormalParameterOption.Optional
    return any(formal[min(i, len(formal) - 1)].option != optional for i in absent)


def derived_results(op: OnnxOp, opset: int, inputs: Sequence[Facts | None]) -> Sequence[Facts]:
    """What holds of the results of a standard op without regions. Empty if nothing is known."""
    if not can_infer(op, opset, inputs):
        return ()
    try:
        found = infer(op.op_type, opset, tuple(inputs), tuple(op.onnx_attributes.items()), len(op.results))
    except CompileError:
        return ()  # The op fails when it runs, if it ever does.
    if op.op_type not in _POOLS or max(op.get("strides") or [1]) == 1 or not (shape := found[0].shape):
        return found
    # Where the formula gives no window, since the image is too small, ONNX Runtime may pool one all the same.
    counts = [n if sizes.at_most(1, n) else None for n in shape[2:]]
    return [x._replace(shape=(*shape[:2], *counts)) for x in found]


def _stated(type: Attribute) -> Facts | None:
    """What the type of an input or constant says. Bytes stand in for elements that the IR has no type for."""
    if not isinstance(type, onnx.OpaqueType):
        return Facts.of_type(type)
    from google.protobuf import text_format

    try:
        tensor = text_format.Parse(type.text.data, TypeProto()).tensor_type
    except text_format.ParseError:
        return None
    shape = tuple(dim.dim_value if dim.HasField("dim_value") else None for dim in tensor.shape.dim)
    return Facts(DType.U8, shape) if tensor.HasField("shape") else None


def settles(found: Facts | None, declared: Attribute) -> bool:
    """Whether a declaration tells a runtime nothing that is not either derived or disproved."""
    stated = _stated(declared)
    if found is None or found.shape is None or stated is None or stated.shape is None:
        return False
    pairs = zip(found.shape, stated.shape)
    return len(found.shape) != len(stated.shape) or all(b is None or isinstance(a, int) for a, b in pairs)


def _function_key(op: Operation) -> tuple[str, ...]:
    return tuple(program.get(op, name, "") for name in (onnx.DOMAIN, onnx.OP_TYPE, onnx.OVERLOAD))


class _Derivation:
    def __init__(self, module: ModuleOp) -> None:
        self.opset = onnx.opset_of(module)
        self.functions = {_function_key(each): each for each in program.functions(module)}
        self.calling: list[FuncOp] = []
        self.visits_left = _VISITS_PER_OP * len(ops_below(module)) + _SPARE_VISITS
        self.facts: dict[SSAValue, Facts | None] = {}

    def through(self, block: Block, arguments: Sequence[Facts | None]) -> _Known:
        self._note(block.args, arguments)
        for op in list(block.ops)[:-1]:
            self.visits_left -= 1
            self._note(op.results, self._results(op, [self.facts.get(x) for x in op.operands]))
        return [self.facts.get(value) for value in yielded(block)]

    def _note(self, values: Sequence[SSAValue], found: Sequence[Facts | None]) -> None:
        for value, facts in zip(values, [*found, *[None] * len(values)]):
            typed = Facts.of_type(value.type)
            if facts is None or (typed and typed.sequence != facts.sequence):
                facts = typed and typed._replace(shape=None)
            elif typed and typed.dtype is not facts.dtype:
                facts = typed._replace(shape=facts.shape)
            elif typed is None and value.type != onnx.UNKNOWN:
                facts = facts._replace(contents=None) if isinstance(value.type, onnx.OpaqueType) else None
            self.facts[value] = facts

    def _results(self, op: Operation, inputs: _Known) -> Sequence[Facts | None]:
        if isinstance(op, onnx.ConstantOp) and (data := data_of(op.result)):
            return [constant_facts(data)]
        if not isinstance(op, OnnxOp):
            return [_stated(result.type) for result in op.results]
        if op.regions:
            return self._control_flow(op, inputs)
        if onnx.is_declaration(op):
            if settles(inputs[0], op.results[0].type):
                return inputs
            return [x and x._replace(shape=x.shape and (None,) * len(x.shape)) for x in inputs]
        if isinstance(op, CustomOp):
            return self._call(op, inputs)
        return derived_results(op, self.opset, inputs)

    def _call(self, op: CustomOp, inputs: _Known) -> _Known:
        function = self.functions.get(_function_key(op))
        too_deep = function in self.calling or len(self.calling) >= _DEEPEST_CALL
        if function is None or too_deep or self.visits_left < 0:
            return []
        self.calling.append(function)
        results = self.through(function.body.block, inputs)
        self.calling.pop()
        return results

    def _control_flow(self, op: OnnxOp, inputs: _Known) -> _Known:
        if isinstance(op, onnx.IfOp):
            sides = [self.through(block, ()) for block in op.blocks]
            condition = inputs[0] and inputs[0].array
            if condition is not None and condition.size == 1:
                return sides[0 if condition else 1]
            return list(map(_joined, *sides))
        if isinstance(op, onnx.LoopOp):
            head = [Facts.of_type(argument.type) for argument in op.blocks[0].args[:2]]
            carried, scanned = self._repeat(op.blocks[0], head, inputs[2:], [], skipped=1)
            return [*carried, *(_stacked(x, 0, None) for x in scanned)]
        if op.name == "onnx.Scan" and self.opset > 8:
            return self._scan(op, inputs)
        if op.name == "onnx.SequenceMap":
            results = self.through(op.blocks[0], [x and x._replace(sequence=False) for x in inputs])
            return [x and Facts(x.dtype, x.shape, sequence=True) for x in results]
        for block in op.blocks:
            self.through(block, ())
        return []

    def _repeat(
        self, body: Block, head: _Known, first: _Known, tail: _Known, skipped: int = 0
    ) -> tuple[_Known, _Known]:
        """What holds on every trip: of the carried values, and of the body's further results."""
        carried: _Known = [x and x._replace(contents=None) for x in first]
        while True:
            if self.visits_left < 0:
                carried = [None for _ in carried]
            results = self.through(body, [*head, *carried, *tail])[skipped:]
            widened = list(map(_joined, carried, [*results, *[None] * len(carried)]))
            if widened == carried:
                return carried, results[len(carried) :]
            carried = widened

    def _scan(self, op: OnnxOp, inputs: _Known) -> _Known:
        states = max(len(inputs) - op.get("num_scan_inputs"), 0)
        input_axes, output_axes = (
            op.get(name, [0] * len(values))
            for name, values in (("scan_input_axes", inputs), ("scan_output_axes", op.results))
        )
        parts = [_unstacked(x, axis) for x, axis in zip(inputs[states:], input_axes)]
        carried, scanned = self._repeat(op.blocks[0], [], inputs[:states], [part for part, _ in parts])
        length = parts[0][1] if parts else None
        return [*carried, *(_stacked(x, axis, length) for x, axis in zip(scanned, output_axes))]


def _joined(a: Facts | None, b: Facts | None) -> Facts | None:
    return a.join(b) if a and b and a.sequence == b.sequence else None


def _unstacked(x: Facts | None, axis: int) -> tuple[Facts | None, Dim]:
    if x is None or not x.shape or not -len(x.shape) <= axis < len(x.shape):
        return None, None
    dims = list(x.shape)
    length = dims.pop(axis)
    return Facts(x.dtype, tuple(dims)), length


def _stacked(x: Facts | None, axis: int, trips: Dim) -> Facts | None:
    """After no trip, a runtime knows only those sizes of the parts that are numbers."""
    if x is None or x.shape is None or not -len(x.shape) - 1 <= axis <= len(x.shape):
        return None
    dims: Shape = tuple(dim if isinstance(dim, int) or sizes.at_most(1, trips) else None for dim in x.shape)
    axis %= len(dims) + 1
    return Facts(x.dtype, (*dims[:axis], trips, *dims[axis:]))
