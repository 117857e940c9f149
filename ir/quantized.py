"""The parts of a quantized weight. They are worked out only when they are written."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer

from ..support.dtypes import DType
from .computed import attribute_of
from .rounding import Rounded, round_matrix
from .sizes import shape_text
from .tensors import Array, TensorAttr, TensorData, parse_sizes, tensor_data


@dataclass(frozen=True)
class Rounding:
    """How a weight, read as a matrix of `shape`, is quantized. Its sums and blocks run along `axis`."""

    weight: TensorData
    shape: tuple[int, ...]
    axis: int
    bits: int
    block: int
    scale_type: DType

    @property
    def is_valid(self) -> bool:
        is_matrix = len(self.shape) == 2 and math.prod(self.shape) == self.weight.numel > 0
        types_fit = self.weight.dtype.is_float and self.scale_type.is_float and self.bits in (4, 8)
        return is_matrix and types_fit and self.axis in (0, 1) and 0 < self.block <= self.shape[self.axis]

    @property
    def is_per_channel(self) -> bool:
        return self.bits == 8 and self.block == self.shape[self.axis]

    def shape_of(self, part: str) -> tuple[int, ...]:
        length = self.shape[self.axis]
        if part == "factors":
            return (length,)
        count = length if part == "levels" else -(-length // self.block)
        return (self.shape[0], count) if self.axis else (count, self.shape[1])

    def part(self, name: str) -> "Quantized":
        shape = self.shape_of(name)
        if name == "scales" and self.is_per_channel:
            return Quantized(self.scale_type, (math.prod(shape),), name, self)
        if name in ("scales", "factors"):
            return Quantized(self.scale_type, shape, name, self)
        if self.bits == 8:
            return Quantized(DType.I8, shape, name, self)
        return Quantized(DType.U8, (-(-math.prod(shape) // 2),), name, self)


@lru_cache(maxsize=4)  # The writer asks for the parts of one weight in a row, on a few threads.
def _rounded(rounding: Rounding) -> Rounded:
    matrix = rounding.weight.read().reshape(rounding.shape)
    return round_matrix(
        matrix.T if rounding.axis else matrix, rounding.bits, rounding.block, rounding.scale_type
    )


@dataclass(frozen=True)
class Quantized(TensorData):
    """One of the fields of `Rounded`. Integers of four bits come two to a byte, as ONNX stores them."""

    part: str
    rounding: Rounding

    def read(self) -> Array:
        array: Array = getattr(_rounded(self.rounding), self.part)
        array = array.T if self.rounding.axis else array
        if self.dtype is not DType.U8:
            return array.reshape(self.shape)
        flat = array.reshape(-1)
        packed = flat[::2].copy()
        packed[: flat.size // 2] |= np.left_shift(flat[1::2], 4)
        return packed


@irdl_attr_definition
class QuantizedAttr(TensorAttr[Quantized]):
    """`#onnx.quantized<bf16[2,8] scales of #prim.weight<...> as [64,8] axis 0 bits 4 block 32 bf16>`

    The parts are `levels`, `scales`, `zero_points` and `factors`. The last word is the type of the scales.
    """

    name = "onnx.quantized"

    @classmethod
    def parse_body(cls, parser: AttrParser, dtype: DType, shape: tuple[int, ...]) -> Quantized:
        def number(keyword: str) -> int:
            parser.parse_keyword(keyword)
            return parser.parse_integer(allow_boolean=False)

        part = parser.parse_identifier()
        parser.parse_keyword("of")
        weight = tensor_data(parser.parse_attribute()) or parser.raise_error("expected a tensor")
        parser.parse_keyword("as")
        numbers = parse_sizes(parser), number("axis"), number("bits"), number("block")
        rounding = Rounding(weight, *numbers, cls.parse_dtype(parser))
        given = Quantized(dtype, shape, part, rounding)
        if part not in Rounded._fields or not rounding.is_valid or rounding.part(part) != given:
            parser.raise_error(f"the {part} of this weight cannot be a {dtype}{shape_text(shape)}")
        return given

    def print_body(self, printer: Printer) -> None:
        how = self.data.rounding
        printer.print_string(f"{self.data.part} of ")
        printer.print_attribute(attribute_of(how.weight))
        printer.print_string(
            f" as {shape_text(how.shape)} axis {how.axis} bits {how.bits} block {how.block} {how.scale_type}"
        )
