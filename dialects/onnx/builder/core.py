"""Emitting onnx ops: `b.Relu(x)` makes the op, infers its result, and folds it if that is a constant."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Protocol, TypeAlias, cast

import numpy as np
from xdsl.ir import Block, Operation, SSAValue

from ....ir.literals import to_attribute
from ....ir.op import ConstantBase
from ....ir.rewriting import Emitter
from ....ir.sizes import Shape
from ....ir.tensors import Array, DenseAttr, tensor_data
from ....support.diagnostics import CompileError
from ....support.dtypes import DType, Kind
from ....support.limits import MAX_CONSTANT_BYTES, MAX_LOWERED_OPS
from ... import onnx
from .contents import TRACKED, contents_of
from .facts import Facts
from .inference import infer, signature
from .value import Scalar, Size, Value

Input: TypeAlias = Scalar | Array | Sequence[Scalar] | None
"""Numbers take the dtype of the inputs that they must agree with. A list, which may hold sizes, is 1-D."""

_DEEPEST_PRODUCER = 64


class Emit(Protocol):
    def __call__(self, *inputs: Input, **attributes: Any) -> Value: ...


class CoreBuilder(Emitter):
    """Any operator is a method. Attributes that are None are left out, and a DType or an array is converted.

    An operator may get an element type that ONNX or the runtime lacks for it: `onnx-legalize` widens it.
    """

    def __init__(self, opset: int = onnx.BASE_OPSET) -> None:
        super().__init__()
        self.opset = opset
        self.facts: dict[SSAValue, Facts | None] = {}
        self.has_shown_ir = False
        """Whether a value has been asked for its `ssa`, from which more can be learnt than its facts."""

    def __getattr__(self, op_type: str) -> Emit:
        if not op_type[0].isupper():
            raise AttributeError(op_type)
        return partial(self.one, op_type)

    def one(self, op_type: str, *inputs: Input, **attributes: Any) -> Value:
        return self.several(op_type, 1, *inputs, **attributes)[0]

    def several(self, op_type: str, count: int, *inputs: Input, **attributes: Any) -> list[Value]:
        """Emit an op with `count` results."""
        self.require_room(count)
        self._spent += count
        operands = self._operands(op_type, inputs)
        kinds = signature(op_type, self.opset).attribute_kinds
        if op_type == "RoiAlign" and self.opset >= 16:  # Older opsets take its absence for the other mode.
            attributes.setdefault("coordinate_transformation_mode", "half_pixel")
        items = tuple(
            (key, _plain(value, kinds[key])) for key, value in attributes.items() if value is not None
        )
        results = infer(
            op_type, self.opset, tuple(None if x is None else x.facts for x in operands), items, count
        )
        if count == 1 and (array := results[0].array) is not None:
            return [Value(self, array, results[0])]
        op = onnx.op_class(op_type).create(
            operands=[self.no_value() if x is None else x.as_operand() for x in operands],
            result_types=[result.type for result in results],
            attributes={key: to_attribute(value) for key, value in items},
        )
        return self._results(op, results)

    def require_room(self, count: int) -> None:
        """To be asked before a list is made that has an item for each of `count` further results."""
        if self._spent + count > MAX_LOWERED_OPS:
            raise CompileError(f"would become more than {MAX_LOWERED_OPS:,} ONNX ops")

    def _results(self, op: Operation, facts: Sequence[Facts]) -> list[Value]:
        self.add(op)
        self.facts.update(zip(op.results, facts))
        return [Value(self, result, known) for result, known in zip(op.results, facts)]

    def _operands(self, op_type: str, inputs: Sequence[Input]) -> list[Value | None]:
        while inputs and inputs[-1] is None:
            inputs = inputs[:-1]
        formal = signature(op_type, self.opset)
        dtypes = {formal.input(i).variable: x.dtype for i, x in enumerate(inputs) if isinstance(x, Value)}

        def operand(position: int, x: Input) -> Value | None:
            if x is None or isinstance(x, Value):
                return x
            variable, allowed = formal.input(position)
            dtype = dtypes.get(variable) or (allowed[0] if len(allowed) == 1 else None)
            if op_type == "Pow" and dtype is None and isinstance(base := inputs[1 - position], Value):
                dtype = base.dtype
            if isinstance(x, (list, tuple)) and any(isinstance(item, Value) for item in x):
                return self.vector(cast("Sequence[Size]", x))
            return self.constant(x, dtype)

        return [operand(position, x) for position, x in enumerate(inputs)]

    def no_value(self) -> SSAValue:
        return self.add_outermost(onnx.NoValueOp.make((), [onnx.ABSENT])).result

    def constant(self, value: Any, dtype: DType | None = None) -> Value:
        """A number, nested list or array. Without a dtype, Python's ints are i64 and its floats f32."""
        array = np.asarray(value)
        if array.dtype == object or array.nbytes > MAX_CONSTANT_BYTES:
            raise CompileError("a constant is too large, or has a part that is known only at run time")
        if dtype is None:
            plain = not isinstance(value, (np.ndarray, np.generic)) and array.dtype.kind == "f"
            dtype = (DType.F32 if array.size else DType.I64) if plain else DType.from_numpy(array.dtype)
        with np.errstate(all="ignore"):
            converted = array.astype(dtype.numpy)
        if dtype.kind < Kind.FLOAT and array.dtype.kind == "f" and not np.array_equal(converted, array):
            raise CompileError(f"{value} is not a value of type {dtype}")
        return Value(self, converted, Facts.of_array(converted))

    def vector(self, sizes: Sequence[Size]) -> Value:
        """Sizes as one 1-D tensor."""
        if not any(isinstance(size, Value) for size in sizes):
            return self.constant(sizes, DType.I64)
        parts = [self.Unsqueeze(size, [0]) if isinstance(size, Value) else [size] for size in sizes]
        return parts[0] if len(parts) == 1 and isinstance(parts[0], Value) else self.Concat(*parts, axis=0)

    def wrap(self, ssa: SSAValue) -> Value:
        """An existing value of the IR."""
        if (facts := self.facts_of(ssa)) is None:
            raise CompileError(f"cannot compute with a value of type {ssa.type}")
        return Value(self, ssa, facts)

    def facts_of(self, ssa: SSAValue, depth: int = 0) -> Facts | None:
        """What the type of an existing value says, and the contents that follow from its producers."""
        if ssa in self.facts:
            return self.facts[ssa]
        facts, op = Facts.of_type(ssa.type), ssa.owner
        if facts is not None and isinstance(op, ConstantBase) and (data := tensor_data(op.value)):
            facts = Facts.of_data(data)
        elif facts is not None and isinstance(op, onnx.OnnxOp) and op.name[5:] in TRACKED and facts.is_small:
            if depth > _DEEPEST_PRODUCER:
                return facts
            inputs = [self.facts_of(operand, depth + 1) for operand in op.operands]
            facts = contents_of(op.op_type, op.onnx_attributes, inputs, facts)
        self.facts[ssa] = facts
        return facts

    def refine(self, x: Value, shape: Shape) -> Value:
        """State the shape of an op's result where inference cannot tell it. It must hold for all inputs."""
        facts = x.facts.refined(shape)
        if facts == x.facts:
            return x
        op = x.as_operand().owner
        if isinstance(op, Operation) and op.parent is None and not op.regions and len(op.results) == 1:
            return self._results(
                op.create(operands=op.operands, result_types=[facts.type], attributes=op.attributes), [facts]
            )[0]
        return self._results(onnx.op_class("Identity").make([x.as_operand()], [facts.type]), [facts])[0]

    def branch(
        self,
        condition: Value | bool,
        then: Callable[[], Sequence[Value]],
        otherwise: Callable[[], Sequence[Value]],
    ) -> list[Value]:
        """An If, or just the side that is taken if the condition is known."""
        known = condition.item if isinstance(condition, Value) else condition
        if known is not None or not isinstance(condition, Value):
            return list(then() if known else otherwise())
        blocks, sides = [Block(), Block()], list[Sequence[Value]]()
        for block, side in zip(blocks, (then, otherwise)):
            with self.inside(block):
                sides.append(side())
                self.add(onnx.YieldOp.make([x.ssa for x in sides[-1]]))
        facts = [a.facts.join(b.facts) for a, b in zip(*sides, strict=True)]
        return self._results(onnx.IfOp.make([condition.ssa], [x.type for x in facts], blocks), facts)

    def loop(
        self,
        trips: Size,
        initial: Sequence[Value],
        body: Callable[[Value, Value], Sequence[Value]] | Callable[..., Sequence[Value]],
        while_: Callable[..., Value] | None = None,
    ) -> list[Value]:
        """A Loop. `body(trip, *carried)` returns the next carried values, then any to be stacked over trips.

        It ends early once `while_(*carried)` is false. `body` may be called more than once, to settle shapes.
        """
        count = trips if isinstance(trips, Value) else self.constant(trips)
        start = self.constant(True) if while_ is None else while_(*initial)
        carried = [x.facts._replace(contents=None) for x in initial]
        while True:
            arguments = [Facts(DType.I64, ()), Facts(DType.BOOL, ()), *carried]
            block = Block(arg_types=[x.type for x in arguments])
            trip, going, *values = (Value(self, arg, facts) for arg, facts in zip(block.args, arguments))
            with self.inside(block):
                results = body(trip, *values)
                going = going if while_ is None else while_(*results[: len(initial)])
                self.add(onnx.YieldOp.make([x.ssa for x in (going, *results)]))
            widened = [old.join(new.facts) for old, new in zip(carried, results)]
            if widened == carried:
                break
            block.drop_all_references()
            carried = widened
        length = count.item if while_ is None else None
        facts = carried + [Facts(x.dtype, (length, *x.shape)) for x in results[len(initial) :]]
        op = onnx.LoopOp.make([x.ssa for x in (count, start, *initial)], [x.type for x in facts], [block])
        return self._results(op, facts)


def _plain(value: Any, kind: str) -> Any:
    """An attribute's value as a hashable Python value of the kind that the schema wants."""
    if kind in ("INTS", "FLOATS", "STRINGS"):
        return tuple(_plain(item, kind[:-1]) for item in value)
    if kind == "INT":
        return value.onnx if isinstance(value, DType) else int(value)
    if kind == "FLOAT":
        return float(value)
    return DenseAttr.of(cast(Array, value)) if isinstance(value, np.ndarray) else value
