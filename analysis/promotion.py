"""PyTorch's type promotion: which dtype an op computes in, given its operands."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, lru_cache, reduce
from typing import NamedTuple

from ..dialects.aten.schema import Schema
from ..ir.sizes import Shape
from ..support.diagnostics import CompileError
from ..support.dtypes import DType, Kind


class Tier(IntEnum):
    """An operand of a lower tier counts only if it is of a higher kind."""

    NUMBER = 0
    ZERO_DIM = 1
    DIMENSIONED = 2


def tier_of(shape: Shape | None) -> Tier | None:
    return None if shape is None else Tier.DIMENSIONED if shape else Tier.ZERO_DIM


class Operand(NamedTuple):
    """`tier` is None for a tensor of unknown rank."""

    dtype: DType
    tier: Tier | None


_NUMBER_DEFAULTS = {
    Kind.BOOL: DType.BOOL,
    Kind.INTEGER: DType.I64,
    Kind.FLOAT: DType.F32,
    Kind.COMPLEX: DType.C64,
}
_WIDE_UNSIGNED = {DType.U16, DType.U32, DType.U64}


def _complex_of(dtype: DType) -> DType:
    return DType.C128 if dtype.real is DType.F64 else DType.C64


def promote_types(a: DType, b: DType) -> DType:
    """The common type of two operands of one tier."""
    low, high = sorted((a, b), key=lambda dtype: (dtype.kind, dtype.itemsize))
    if a is b:
        return a
    if high.is_complex:
        return _complex_of(promote_types(low.real, high.real))
    if {a, b} & _WIDE_UNSIGNED and not high.is_float:
        raise CompileError(f"PyTorch does not promote {a} with {b}")
    if low.kind == high.kind and low.itemsize == high.itemsize:  # u8 with i8, or f16 with bf16
        return DType.F32 if high.is_float else DType.I16
    return high


def _across_tiers(upper: DType, lower: DType) -> DType:
    if lower.kind <= upper.kind:
        return upper
    if lower.is_complex and upper is DType.F16:
        raise CompileError("gives complex numbers of f16, which ONNX lacks; convert to f32 first")
    return _complex_of(upper) if lower.is_complex and upper.is_float else lower


def result_type(operands: Iterable[Operand]) -> DType:
    """`torch.result_type`, for any number of operands."""
    operands = list(operands)
    for i, (dtype, tier) in enumerate(operands):
        if tier is None:
            either = (Operand(dtype, tier) for tier in (Tier.ZERO_DIM, Tier.DIMENSIONED))
            first, second = (result_type({*operands[:i], choice, *operands[i + 1 :]}) for choice in either)
            if first is not second:
                raise CompileError("the result's dtype depends on a rank that is known only at run time")
            return first
    by_tier: list[DType] = []
    for tier in Tier:
        dtypes = [x.dtype if tier else _NUMBER_DEFAULTS[x.dtype.kind] for x in operands if x.tier is tier]
        if dtypes:
            by_tier.append(reduce(promote_types, dtypes))
    return reduce(lambda lower, upper: _across_tiers(upper, lower), by_tier)


class Plan(NamedTuple):
    """Operands are converted to `compute`, and the result, if `result` is given, to that."""

    compute: DType
    result: DType | None

    def target(self, dtype: DType) -> DType:
        """A real operand of a complex op stays real."""
        return self.compute if dtype.is_complex else self.compute.real


@dataclass(frozen=True)
class Promote:
    """How an op promotes its tensor and Scalar arguments, but for keyword-only ones and those in `skip`."""

    floating: bool = False
    """Integers and bools become f32, as for `div` and `exp`."""

    exact_numbers: bool = False
    """A half-precision tensor meets a second operand that is a number or 0-d in f32, as for `mul`."""

    skip: tuple[str, ...] = ()

    def positions(self, schema: Schema) -> tuple[int, ...]:
        return _positions(schema, self.skip)

    def plan(self, operands: Sequence[Operand]) -> Plan:
        return _plan(tuple(operands), self.floating, self.exact_numbers)


@lru_cache(maxsize=1024)
def _plan(operands: tuple[Operand, ...], floating: bool, exact_numbers: bool) -> Plan:
    dtype, last = result_type(operands), operands[-1]
    if floating and dtype.kind < Kind.FLOAT:
        dtype = DType.F32
    is_single = last.tier in (Tier.NUMBER, Tier.ZERO_DIM) and last.dtype is not dtype
    if exact_numbers and is_single and dtype in (DType.F16, DType.BF16):
        return Plan(DType.F32, dtype)
    return Plan(dtype, None)


@cache
def _positions(schema: Schema, skip: tuple[str, ...]) -> tuple[int, ...]:
    return tuple(
        position
        for position, argument in enumerate(schema.arguments)
        if (argument.type.mentions("Tensor") or argument.type.mentions("Scalar"))
        and not (argument.keyword_only or argument.name in skip)
    )


COMMON = Promote()
FLOATING = Promote(floating=True)
