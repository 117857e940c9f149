"""The ops that stand for a quantized weight, spelled so that ONNX Runtime runs each reader fast.

A product reads it through DequantizeLinear, and the two become one integer kernel. An embedding looks up the
integers. Anything else gets arithmetic, which is done once on loading: DequantizeLinear would run each time.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from onnx import TensorProto, helper
from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Operation, SSAValue

from ....dialects import onnx
from ....dialects.onnx.builder import GraphBuilder, Value
from ....dialects.onnx.matching import data_of, inherit_types, operand
from ....ir import program
from ....ir.quantized import QuantizedAttr, Rounding
from ....ir.rewriting import replace
from ....ir.types import shape_of, tensor_type
from ....support.dtypes import DType
from ....support.protobuf_text import message_text
from ....targets.onnxruntime import CPU
from ....targets.target import GUARDED
from .readers import LayerWeight


@dataclass
class StoredWeight:
    b: GraphBuilder
    weight: LayerWeight
    rounding: Rounding
    opset: int

    def __post_init__(self) -> None:
        self.has_four_bits = self.rounding.bits == 4
        self.dtype = DType.F16 if self.rounding.scale_type is DType.F16 else DType.F32
        self.part = cache(self._constant)

    def replace(self) -> None:
        weight = self.weight
        whole = self._whole()
        self._insert_before(weight.constant)
        if weight.product and self.opset >= 13 and not CPU.kernels.lacks("DequantizeLinear", self.opset):
            self._respell_clamps(weight.product.results[0])
            self._put(weight.product, self._product(weight.product))
        for lookup in weight.lookups:
            self._put(lookup, self._lookup(lookup))
        replace(weight.constant, [whole.ssa])

    def _put(self, op: Operation, value: Value) -> None:
        value = self.b.cast(value, self.b.wrap(op.results[0]).dtype)
        self._insert_before(op)
        replace(op, inherit_types([value], op))

    def _insert_before(self, op: Operation) -> None:
        for new in self.b.so_far():
            if new.operands and all(map(data_of, new.operands)):
                program.put(new, onnx.UNFOLDED, True)
        self.b.insert_before(op)

    def _constant(self, part: str) -> SSAValue:
        value, name = QuantizedAttr(self.rounding.part(part)), self.weight.constant.get("name")
        name = name and f"{name}.{part}"
        if value.data.dtype is not DType.U8:
            return self.b.add(onnx.ConstantOp.of(value, name)).result
        proto = helper.make_tensor_type_proto(TensorProto.UINT4, self.rounding.shape_of(part))
        type, named = onnx.OpaqueType(StringAttr(message_text(proto))), {"name": name} if name else {}
        return self.b.add(onnx.OpaqueConstantOp.make((), [type], value=value, **named)).result

    def _read(self, part: str, dtype: DType) -> Value:
        """The builder knows no integers of four bits."""
        stored = self.part(part)
        if stored.type != (type := tensor_type(dtype, shape_of(stored) or self.rounding.shape_of(part))):
            stored = self.b.add(onnx.op_class("Cast").make([stored], [type], to=dtype.onnx)).result
        return self.b.wrap(stored)

    def _restored(self, select: Callable[[Value], Value], axis: int) -> Value:
        """The weights of what `select` takes from each matrix. The blocks run along `axis`: -1 or -2."""
        b, length = self.b, self.rounding.shape[self.rounding.axis]

        def floats(part: str, held_in: DType) -> Value:
            matrix = b.reshape(self._read(part, held_in), self.rounding.shape_of(part))
            x = b.cast(select(matrix), self.dtype)
            if part == "levels" or self.rounding.block == length:
                return x
            return b.Gather(x, np.arange(length, dtype=np.int32) // self.rounding.block, axis=axis)

        levels = floats("levels", DType.U8 if self.has_four_bits else DType.I8)
        if self.has_four_bits:
            levels -= floats("zero_points", DType.U8)
        factors = b.reshape(self._read("factors", self.dtype), [length] if axis == -1 else [length, 1])
        return levels * floats("scales", self.dtype) * factors

    def _whole(self) -> Value:
        b, constant = self.b, self.b.wrap(self.weight.constant.result)
        matrix = self._restored(lambda x: x, self.rounding.axis - 2)
        matrix = b.Transpose(matrix, perm=[1, 0]) if self.weight.is_transposed else matrix
        return b.cast(b.reshape(matrix, b.sizes(constant)), constant.dtype)

    def _lookup(self, gather: Operation) -> Value:
        b, indices = self.b, self.b.wrap(gather.operands[1])
        # The transpose is made on loading, which leaves the product as the only reader of the weight.
        return self._restored(
            lambda x: b.Gather(x if self.rounding.axis else b.Transpose(x, perm=[1, 0]), indices), -1
        )

    def _product(self, op: Operation) -> Value:
        b, (length, width) = self.b, self.rounding.shape
        x = b.cast(b.wrap(op.operands[0]), self.dtype) * self._read("factors", self.dtype)
        matrix = self._dequantized(length, width)
        if x.rank != 2:
            return b.MatMul(x, matrix)
        # The integer kernel takes only a vector as its bias, and a Gemm without one may be given another.
        bias = operand(op, 2)
        if bias is not None and shape_of(bias) == (width,):
            return b.Gemm(x, matrix, b.cast(b.wrap(bias), self.dtype))
        if bias is None and not any(
            use.operation.name in ("onnx.Add", "onnx.Sum") for use in op.results[0].uses
        ):
            return b.MatMul(x, matrix)
        product = b.Gemm(x, matrix, np.zeros(width, self.dtype.numpy))
        return product if bias is None else product + b.cast(b.wrap(bias), self.dtype)

    def _respell_clamps(self, product: SSAValue) -> None:
        """ONNX Runtime has no integer kernel for a product that ends in a Relu or a Clip."""
        for op in [use.operation for use in product.uses if use.index == 0]:
            if op.name == "onnx.Relu":
                self._put(op, self.b.Max(self.b.wrap(product), 0))
            elif op.name == "onnx.Clip":
                x = self.b.wrap(product)
                for op_type, bound in (("Max", operand(op, 1)), ("Min", operand(op, 2))):
                    x = x if bound is None else self.b.one(op_type, x, self.b.wrap(bound))
                self._put(op, x)

    def _dequantized(self, length: int, width: int) -> Value:
        scales = self._read("scales", self.dtype)
        layout = (
            {"axis": 1} if self.rounding.is_per_channel else {"axis": 0, "block_size": self.rounding.block}
        )
        operands = [
            self.part("levels"),
            scales.ssa,
            *([self.part("zero_points")] if self.has_four_bits else []),
        ]
        op = onnx.op_class("DequantizeLinear").make(
            operands, [tensor_type(self.dtype, (length, width))], **layout
        )
        program.put(op, GUARDED, True)  # That kernel rounds the activations too, which is asked for here.
        return self.b.wrap(self.b.add(op).result)
