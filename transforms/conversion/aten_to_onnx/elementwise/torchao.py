"""torchao's affine operators. Each block of a tensor has its own scale and zero point."""

from typing import NamedTuple

from .....dialects.onnx.builder import Scalar, Size, Value, dim_of
from .....ir import sizes
from .....support.diagnostics import CompileError, invalid
from .....support.dtypes import DType, top_exponent
from ..calling import OnnxBuilder
from ..levels import dequantize, is_fixed, level_range, lies_within, quantize, stored_levels
from ..lowering_table import lowers


class _Blocks(NamedTuple):
    """A shape for the tensor in which a block fills the axes `inner`."""

    shape: list[Size]
    inner: list[int]

    @staticmethod
    def of(b: OnnxBuilder, x: Value, block_size: list[Size]) -> "_Blocks":
        if len(block_size) != x.rank:
            raise invalid(f"the blocks have {len(block_size)} axes, but the tensor is {x.facts.info}")
        shape, inner = list[Size](), list[int]()
        for size, block in zip(b.sizes(x), map(b.known, block_size)):
            if isinstance(block, int) and block == 1:
                shape.append(size)
                continue
            if sizes.same(dim_of(size), dim_of(block)) or sizes.at_most(dim_of(block), 0):
                shape.append(size)
            elif isinstance(size, int) and isinstance(block, int) and size % block:
                raise invalid(f"an axis of {size} elements does not make blocks of {block}")
            else:
                shape += [size // block, block]
            inner.append(len(shape) - 1)
        return _Blocks(shape, inner)

    @property
    def outer(self) -> list[int]:
        """The axes along which the parameters vary."""
        return [i for i, size in enumerate(self.shape) if i not in self.inner and dim_of(size) != 1]

    def spread(self, b: OnnxBuilder, parameter: Value) -> Value:
        return b.reshape(parameter, [1 if i in self.inner else size for i, size in enumerate(self.shape)])


def _bounds(dtype: DType, quant_min: Scalar | None, quant_max: Scalar | None) -> tuple[int, int]:
    least, most = level_range(dtype)
    low, high = least if quant_min is None else quant_min, most if quant_max is None else quant_max
    if isinstance(low, Value) or isinstance(high, Value) or low % 1 or high % 1:
        raise CompileError("the bounds of the levels must be whole numbers that are known when converting")
    if not least <= low < high <= most:
        raise invalid(f"{dtype} does not have the levels from {low} to {high}")
    return int(low), int(high)


@lowers("torchao.quantize_affine")
def quantize_affine(
    b: OnnxBuilder,
    x: Value,
    block_size: list[Size],
    scale: Value,
    zero_point: Value,
    output_dtype: DType,
    quant_min: Scalar | None,
    quant_max: Scalar | None,
) -> Value:
    blocks, (low, high) = _Blocks.of(b, x, block_size), _bounds(output_dtype, quant_min, quant_max)
    in_f32 = x.dtype is scale.dtype is DType.F32 and zero_point.dtype.is_integer
    if in_f32 and not blocks.outer and is_fixed(scale) and not is_fixed(x):
        return quantize(b, x, scale, zero_point, output_dtype, low=low, high=high)
    # A scale that is chosen from the tensor puts its largest element on a tie, so no rounding may differ.
    inverse = b.call("aten.reciprocal", blocks.spread(b, scale))
    whole = b.Round(b.call("aten.mul.Tensor", b.reshape(x, blocks.shape), inverse))
    whole = b.call("aten.add.Tensor", whole, blocks.spread(b, zero_point))
    if zero_point.dtype.is_float:  # The sum is cut to an integer, not rounded.
        whole = b.call("aten.trunc", whole)
    return b.reshape(stored_levels(b, whole, low, high, output_dtype), b.Shape(x))


@lowers("torchao.dequantize_affine")
def dequantize_affine(
    b: OnnxBuilder,
    levels: Value,
    block_size: list[Size],
    scale: Value,
    zero_point: Value | None,
    input_dtype: DType,
    quant_min: Scalar | None,
    quant_max: Scalar | None,
    output_dtype: DType,
) -> Value:
    if levels.dtype is not input_dtype:
        raise invalid(f"expected levels of type {input_dtype}, found {levels.facts.info}")
    blocks = _Blocks.of(b, levels, block_size)
    # Only a difference of bytes is exact in every float type.
    is_exact = input_dtype.itemsize == 1 and (
        zero_point is None or lies_within(zero_point, *level_range(input_dtype))
    )
    if is_exact and is_fixed(scale):
        count = b.product([blocks.shape[axis] for axis in blocks.outer])
        if len(blocks.outer) <= 1 and len(blocks.shape) == levels.rank:
            return dequantize(
                b, levels, scale, zero_point, output_dtype, axis=min(blocks.outer, default=None)
            )
        if max(blocks.outer, default=-1) < min(blocks.inner, default=-1):
            rows = b.reshape(levels, [count, b.product([blocks.shape[axis] for axis in blocks.inner])])
            real = b.reshape(dequantize(b, rows, scale, zero_point, axis=0), b.Shape(levels))
            return b.cast(real, output_dtype)
    real = b.cast(b.reshape(levels, blocks.shape), output_dtype)
    if zero_point is not None:
        real = real - b.cast(blocks.spread(b, zero_point), output_dtype)
    real = b.call("aten.mul.Tensor", real, blocks.spread(b, scale))
    return b.reshape(b.cast(real, output_dtype), b.Shape(levels))


@lowers("torchao.choose_qparams_affine")
def choose_qparams_affine(
    b: OnnxBuilder,
    x: Value,
    mapping_type: str,
    block_size: list[Size],
    target_dtype: DType,
    quant_min: Scalar | None,
    quant_max: Scalar | None,
    eps: float | None,
    scale_dtype: DType | None,
    zero_point_dtype: DType | None,
    keepdim: bool,
) -> tuple[Value, Value]:
    if not x.dtype.is_float:
        raise invalid(f"expected floats, found {x.facts.info}")
    blocks, (low, high) = _Blocks.of(b, x, block_size), _bounds(target_dtype, quant_min, quant_max)
    eps = 2.0 ** (2 - top_exponent(x.dtype)) if eps is None else eps
    least, most = (
        b.call(name, b.reshape(x, blocks.shape), blocks.inner) for name in ("aten.amin", "aten.amax")
    )
    least, most = b.Min(least, 0), b.Max(most, 0)

    def over(value: Value, count: float) -> Value:
        return b.call("aten.div.Scalar", value, count)

    if mapping_type == "ASYMMETRIC":
        scale = b.Max(over(most - least, high - low), eps)
        zero = b.Min(b.Max(low - b.Round(least / scale), low), high)
        zero = b.cast(zero, zero_point_dtype or DType.I32)
    else:
        if mapping_type == "SYMMETRIC":
            scale = over(b.Max(-least, most), (high - low) / 2)
        elif mapping_type == "SYMMETRIC_NO_CLIPPING_ERR":
            downward, upward = over(least, low), over(most, high)
            scale = b.Where(downward > upward, downward, upward)
        else:
            raise invalid(f"{mapping_type!r:.40} is no mapping type")
        scale = b.Max(scale, eps)
        zero = b.full_like(scale, int((low + high + 1) / 2), zero_point_dtype or x.dtype)
    if keepdim:
        shape = [b.known(size // block) for size, block in zip(b.sizes(x), block_size)]
        scale, zero = b.reshape(scale, shape), b.reshape(zero, shape)
    return b.cast(scale, scale_dtype or x.dtype), zero
