"""The aten ops that IREE is known to compile to PyTorch's values, and for which element types.

torch-mlir registers several hundred more. Many of those have no lowering, or one that is wrong for NaN, for
large integers or for some arguments, so an op is added here only together with a test that compiles it.
"""

from typing import NamedTuple

from ...support.dtypes import DType

_F32 = frozenset({DType.F32})
_FLOATS = _F32 | {DType.F64}  # IREE links no library, so f64 has no exp, floor and the like.
_INTEGERS = frozenset({DType.I32, DType.I64})
_NUMBERS = _FLOATS | _INTEGERS
DTYPES = _NUMBERS | {DType.BOOL, DType.U8, DType.I8, DType.I16, DType.F16, DType.BF16}


class Operator(NamedTuple):
    dtypes: frozenset[DType]
    """Of its tensors, apart from indices and conditions. They must all have the same."""
    at_run_time: tuple[str, ...]
    """The numbers, and lists of numbers, that need not be constants."""


def _group(dtypes: frozenset[DType], names: str, at_run_time: str = "") -> dict[str, Operator]:
    spelled = (name if name.startswith("prim.") else f"aten.{name}" for name in names.split())
    return dict.fromkeys(spelled, Operator(dtypes, tuple(at_run_time.split())))


_PAIRWISE = {
    **_group(_NUMBERS, "add.Tensor sub.Tensor mul.Tensor"),
    **_group(_F32 | _INTEGERS, "remainder.Tensor"),
    **_group(_NUMBERS, "eq.Tensor ne.Tensor lt.Tensor le.Tensor gt.Tensor ge.Tensor"),
    **_group(_FLOATS, "div.Tensor"),
    **_group(_INTEGERS, "div.Tensor_mode maximum minimum"),
    **_group(_INTEGERS | {DType.BOOL}, "bitwise_and.Tensor bitwise_or.Tensor bitwise_xor.Tensor"),
    **_group(DTYPES, "where.self"),
}
BROADCASTING = frozenset(_PAIRWISE)

OPERATORS = {
    **_PAIRWISE,
    **_group(_F32, "exp exp2 expm1 log log2 log1p erf floor ceil round trunc"),
    **_group(
        _F32, "sin cos asin acos atan sinh cosh tanh atanh sigmoid gelu silu hardswish hardsigmoid mish"
    ),
    **_group(_FLOATS, "neg sqrt rsqrt reciprocal"),
    **_group(_NUMBERS, "abs relu"),
    **_group(_INTEGERS | {DType.BOOL}, "bitwise_not"),
    **_group(_NUMBERS, "sum.dim_IntList prod.dim_int amax amin cumsum"),
    **_group(_F32, "softmax.int log_softmax.int layer_norm convolution"),
    **_group(_F32, "max_pool2d max_pool3d avg_pool2d avg_pool3d"),
    **_group(_FLOATS, "linear matmul"),
    **_group(DTYPES, "to.dtype permute transpose.int unsqueeze squeeze.dim cat flip"),
    **_group(DTYPES, "gather index_select embedding index.Tensor"),
    **_group(DTYPES, "view expand", "size"),
    **_group(DTYPES, "slice.Tensor slice_scatter", "start end"),
    **_group(_NUMBERS, "constant_pad_nd index_put"),
    **_group(frozenset({DType.I64}), "arange", "end"),
    **_group(DTYPES, "scalar_tensor", "s"),
    **_group(DTYPES, "size.int"),
    **_group(frozenset({DType.I64}), "Int.Tensor"),
    **_group(_FLOATS, "Float.Tensor"),
    **_group(DTYPES, "add.int sub.int mul.int floordiv.int prim.min.int prim.max.int", "a b"),
    **_group(DTYPES, "eq.int ne.int lt.int le.int gt.int ge.int __and__.bool __or__.bool", "a b"),
    **_group(DTYPES, "Int.bool __not__", "a self"),
}

NO_DATA = ("condition", "index", "indices")
"""The tensor arguments that have an element type of their own."""

CHANGING_TYPE = ("aten.to.dtype", "aten.arange", "aten.scalar_tensor")
