"""Tensors that are computed from weights, and only when they are written out."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from xdsl.ir import Attribute
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer

from ..support.diagnostics import CompileError
from ..support.dtypes import DType
from . import blocks
from .evaluation import ELEMENTWISE, OPERATORS, evaluate
from .literals import from_attribute, parse_literal, print_literal, to_attribute
from .sizes import shape_text
from .tensors import Array, Dense, DenseAttr, TensorAttr, TensorData, tensor_data
from .unpacked import Unpacked, UnpackedAttr
from .weights import Weight, WeightAttr

MOST_STEPS = 64
"""Of one computed tensor. Shared steps count each time, since they are printed and evaluated each time."""


@dataclass(frozen=True)
class Computed(TensorData):
    """The result of an ONNX operator. Unless it cuts them up, it has no more elements than its inputs."""

    op_type: str
    inputs: tuple[TensorData, ...]
    attributes: tuple[tuple[str, Any], ...] = ()

    @cached_property
    def steps(self) -> int:
        return 1 + sum(each.steps for each in self.inputs if isinstance(each, Computed))

    @property
    def is_within_limits(self) -> bool:
        most = sum(each.nbytes if self.op_type == "BitCast" else each.numel for each in self.inputs)
        return self.steps <= MOST_STEPS and self.numel <= most

    def read(self) -> Array:
        inputs = [each.read() for each in self.inputs]
        result = evaluate(self.op_type, dict(self.attributes), inputs, self.dtype, max(self.numel, 1))
        if result is None or result.shape != self.shape:
            raise CompileError(
                f"{self.op_type} of its weights does not give a {shape_text(self.shape)} tensor"
            )
        return result

    def chunks(self) -> Iterator[bytes | memoryview]:
        shapes, of_integers = [x.shape for x in self.inputs], all(x.dtype.is_integer for x in self.inputs)
        if self.op_type == "Cast" and (self.dtype.is_float or of_integers) and shapes == [self.shape]:
            return (_cast(part, self.dtype) for part in arrays_of(self.inputs[0]))
        if self.op_type == "Add" and of_integers and shapes == [self.shape, ()]:
            term = self.inputs[1].read()
            return (_cast(part + term, self.dtype) for part in arrays_of(self.inputs[0]))
        if self.op_type == "Clip" and shapes == [self.shape, (), ()]:
            low, high = (bound.read() for bound in self.inputs[1:])
            return (_cast(np.clip(part, low, high), self.dtype) for part in arrays_of(self.inputs[0]))
        is_large_reshape = self.op_type == "Reshape" and self.nbytes > blocks.BLOCK_BYTES
        if is_large_reshape and (self.inputs[0].dtype, self.inputs[0].numel) == (self.dtype, self.numel):
            return self.inputs[0].chunks()
        return blocks.in_blocks(self, blocks.BLOCK_BYTES // 2)  # Its operands take room as well.

    def sliced(self, axis: int, start: int, stop: int) -> TensorData | None:
        if _largest_step(self) <= blocks.CHUNK_BYTES:
            return DenseAttr.of(self.read()).data.sliced(axis, start, stop)
        parts = self._parts_of_inputs(axis, start, stop)
        inputs = tuple(filter(None, parts))
        if not inputs or len(inputs) < len(parts):
            return None
        return replace(self, shape=self.shape_of_part(axis, start, stop), inputs=inputs)

    def _parts_of_inputs(self, axis: int, start: int, stop: int) -> list[TensorData | None]:
        """Those that give this part. Text may state any shapes, and then there are none."""
        rank, size, attributes = len(self.shape), self.shape[axis], dict(self.attributes)

        def cut(x: TensorData, own_axis: int) -> TensorData | None:
            return x.sliced(own_axis, start, stop) if x.shape[own_axis] == size else None

        def is_broadcast(x: TensorData) -> bool:
            return len(x.shape) < rank - axis or x.shape[axis - rank] == 1

        if self.op_type in (*ELEMENTWISE, "Cast", "Clip") and not all(map(is_broadcast, self.inputs)):
            if any(is_broadcast(x) and _largest_step(x) > blocks.CHUNK_BYTES for x in self.inputs):
                return []  # It would be worked out again for each part.
            return [x if is_broadcast(x) else cut(x, len(x.shape) - rank + axis) for x in self.inputs]
        if any(len(x.shape) != rank for x in self.inputs):
            return []
        if self.op_type == "Transpose":
            order = attributes.get("perm", tuple(reversed(range(rank))))
            is_valid = order.__class__ is tuple and len(order) == rank and order[axis] in range(rank)
            return [cut(x, int(order[axis])) for x in self.inputs if is_valid]
        if self.op_type != "Concat":
            return []
        if attributes.get("axis", 1) not in (axis, axis - rank):
            return [cut(x, axis) for x in self.inputs]
        bounds = [0, *accumulate(x.shape[axis] for x in self.inputs)]
        return [
            x.sliced(axis, max(start, low) - low, min(stop, high) - low)
            for x, (low, high) in zip(self.inputs, pairwise(bounds))
            if max(start, low) < min(stop, high) and bounds[-1] == size
        ]


def _largest_step(data: TensorData) -> int:
    return max([data.nbytes, *map(_largest_step, data.inputs if isinstance(data, Computed) else ())])


def _cast(part: Array, dtype: DType) -> memoryview:
    with np.errstate(all="ignore"):
        return part.astype(dtype.numpy).view(np.uint8).data


def arrays_of(data: TensorData) -> Iterator[Array]:
    """The elements in row-major order, as flat arrays. A chunk may end in the middle of one."""
    rest = b""
    for chunk in data.chunks():
        chunk = rest + chunk if rest else chunk
        count = len(chunk) // data.dtype.itemsize
        rest = bytes(chunk[count * data.dtype.itemsize :])
        yield np.frombuffer(chunk, data.dtype.numpy, count)


@irdl_attr_definition
class ComputedAttr(TensorAttr[Computed]):
    """`#prim.computed<f32[8,3] Concat(#prim.weight<...>, #prim.weight<...>) {axis = 0}>`"""

    name = "prim.computed"

    @classmethod
    def parse_body(cls, parser: AttrParser, dtype: DType, shape: tuple[int, ...]) -> Computed:
        def tensor() -> TensorData:
            return tensor_data(parser.parse_attribute()) or parser.raise_error("expected a tensor")

        def attribute() -> tuple[str, Any]:
            name = parser.parse_identifier()
            parser.parse_punctuation("=")
            return name, from_attribute(parse_literal(parser))

        if (op_type := parser.parse_identifier()) not in (*OPERATORS, "BitCast"):
            parser.raise_error(f"a tensor cannot be computed with {op_type}")
        inputs = parser.parse_comma_separated_list(parser.Delimiter.PAREN, tensor)
        attributes = parser.parse_optional_comma_separated_list(parser.Delimiter.BRACES, attribute)
        computed = Computed(dtype, shape, op_type, tuple(inputs), tuple(attributes or ()))
        if not computed.is_within_limits:
            parser.raise_error(
                f"a computed tensor may not outgrow its inputs, or take over {MOST_STEPS} steps"
            )
        return computed

    def print_body(self, printer: Printer) -> None:
        def attribute(item: tuple[str, Any]) -> None:
            printer.print_string(f"{item[0]} = ")
            print_literal(printer, to_attribute(item[1]))

        printer.print_string(self.data.op_type)
        with printer.in_parens():
            printer.print_list(map(attribute_of, self.data.inputs), printer.print_attribute)
        if self.data.attributes:
            printer.print_string(" ")
            with printer.in_braces():
                printer.print_list(self.data.attributes, attribute)


def attribute_of(data: TensorData) -> Attribute:
    """The attribute that holds `data`."""
    holders: dict[type, Any] = {
        Dense: DenseAttr,
        Weight: WeightAttr,
        Computed: ComputedAttr,
        Unpacked: UnpackedAttr,
    }
    return holders[type(data)](data)
