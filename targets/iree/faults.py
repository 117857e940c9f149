"""The calls of trusted operators that IREE 3.14 rejects, or compiles to other values than PyTorch's."""

from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

from xdsl.ir import Operation, SSAValue

from ...dialects import prim
from ...dialects.aten import AtenOp
from ...dialects.prim.operands import UNKNOWN, constant_argument
from ...ir import sizes, types
from ...ir.op import yielded
from ...ir.sizes import Shape
from ...support.dtypes import DType
from .operators import BROADCASTING

GUARDED = "guarded"
LONGEST_SUM = 4096

_Test = Callable[[Any], object]


class Fault(NamedTuple):
    reason: str
    applies: _Test


class _Faults(dict[str, list[Fault]]):
    """`@FAULTS("aten.cumsum")` declares a test of an op. Its docstring ends the sentence of a refusal."""

    def __call__(self, *names: str) -> Callable[[_Test], _Test]:
        def declare(test: _Test) -> _Test:
            for name in names:
                self.setdefault(name, []).append(
                    Fault(" ".join((test.__doc__ or test.__name__).split()), test)
                )
            return test

        return declare


FAULTS = _Faults()
"""The op must be replaced."""

GUARDS = _Faults()
"""The op is right once its operands have been prepared."""

_ALONG_DIMS = ("sum.dim_IntList", "prod.dim_int", "amax", "amin", "cumsum", "softmax.int", "log_softmax.int")
_POOLS = ("aten.max_pool2d", "aten.max_pool3d", "aten.avg_pool2d", "aten.avg_pool3d")


def _shape(value: SSAValue) -> Shape:
    return types.shape_of(value) or ()


def _argument(op: AtenOp, name: str) -> Any:
    """A constant, also where a `prim.list` spells it, as it does an empty one."""
    given = op.operand(name) if name in op.schema.positions else None
    if given is not None and isinstance(given.owner, prim.ListOp):
        items = tuple(map(prim.constant_of, given.owner.operands))
        return UNKNOWN if None in items else items
    return constant_argument(op, name)


def _has_length(op: AtenOp, names: Iterable[str], length: int) -> bool:
    lists = (_argument(op, name) for name in names if name in op.schema.positions)
    return all(each.__class__ is tuple and len(each) == length for each in lists)


@FAULTS(*(f"aten.{name}" for name in (*_ALONG_DIMS, "flip", "transpose.int", "permute")))
def no_dimension(op: AtenOp) -> bool:
    """needs dimensions to be named, and a tensor that has some, in torch-mlir"""
    dims = [_argument(op, name) for name in ("dim", "dims") if name in op.schema.positions]
    return not _shape(op.operands[0]) or any(each in (None, ()) for each in dims)


@FAULTS("aten.sum.dim_IntList")
def long_sum(op: AtenOp) -> bool:
    """adds its terms one by one in IREE, so that the rounding errors of a long sum pile up"""
    shape, dims = _shape(op.operands[0]), _argument(op, "dim")
    if types.dtype_of(op.operands[0]) is not DType.F32 or not shape or dims.__class__ is not tuple:
        return False
    count = sizes.product(shape[int(dim)] for dim in dims)
    return count > LONGEST_SUM if isinstance(count, int) else len(dims) > 1


@FAULTS("aten.gather", "aten.index_select")
def odd_index(op: AtenOp) -> bool:
    """cannot take a 0-d tensor in torch-mlir"""
    return not (_shape(op.operands[0]) and _shape(op.operands[2]))


@FAULTS("aten.squeeze.dim")
def squeezes_nothing(op: AtenOp) -> bool:
    """must remove a dimension in torch-mlir"""
    return len(_shape(op.operands[0])) == len(_shape(op.result))


@FAULTS("aten.div.Tensor_mode")
def floored_division(op: AtenOp) -> bool:
    """divides integers in floating point in torch-mlir, unless it truncates"""
    return _argument(op, "rounding_mode") != "trunc"


@FAULTS("aten.eq.Tensor")
def equal_floats(op: AtenOp) -> bool:
    """takes a NaN for equal to itself in torch-mlir"""
    return types.dtype_of(op.operands[0]) in (DType.F32, DType.F64)


@FAULTS("aten.to.dtype")
def narrow_cast(op: AtenOp) -> bool:
    """converts a narrow type correctly in IREE only to and from the next wider one"""
    pair = {types.dtype_of(op.operands[0]), types.dtype_of(op.result)}
    if not pair.isdisjoint({DType.F16, DType.BF16}):
        return DType.F32 not in pair
    return not pair.isdisjoint({DType.U8, DType.I8, DType.I16}) and DType.I32 not in pair


@FAULTS("aten.scalar_tensor", "aten.arange")
def converted_number(op: AtenOp) -> bool:
    """cannot convert its number in torch-mlir"""
    given = op.operands[0].type, types.dtype_of(op.result)
    return given not in ((types.INT, DType.I64), (types.FLOAT, DType.F32), (types.FLOAT, DType.F64))


@FAULTS("aten.Int.Tensor", "aten.Float.Tensor")
def not_one_number(op: AtenOp) -> bool:
    """needs a 0-d tensor in torch-mlir"""
    return bool(_shape(op.operands[0]))


@FAULTS("aten.matmul")
def uneven_product(op: AtenOp) -> bool:
    """needs matrices of one rank in torch-mlir"""
    left, right = map(_shape, op.operands)
    return len(left) != len(right) or len(left) < 2


@FAULTS("aten.linear")
def odd_linear(op: AtenOp) -> bool:
    """needs a batch, a matrix and one bias for each output in torch-mlir"""
    x, weight, *bias = [_shape(each) for each in op.operands if each.type != types.NONE]
    return len(x) < 2 or len(weight) != 2 or weight[0] is None or any(each != weight[:1] for each in bias)


@FAULTS("aten.convolution")
def odd_convolution(op: AtenOp) -> bool:
    """needs a value for each axis in torch-mlir, and must not be transposed"""
    lists = "stride", "padding", "dilation", "output_padding"
    return _argument(op, "transposed") or not _has_length(op, lists, len(_shape(op.result)) - 2)


@FAULTS("aten.convolution")
def grouped_volume(op: AtenOp) -> bool:
    """cannot have groups in three dimensions in torch-mlir"""
    return len(_shape(op.result)) == 5 and _argument(op, "groups") != 1


def single_windows(op: AtenOp) -> list[int]:
    """The spatial axes along which a convolution takes one window, and has a stride."""
    if _argument(op, "transposed") or not _has_length(op, ["stride"], len(_shape(op.result)) - 2):
        return []
    axes = enumerate(zip(_shape(op.result)[2:], _argument(op, "stride")))
    return [axis for axis, (size, stride) in axes if size == 1 and stride != 1]


@FAULTS("aten.convolution")
def strided_single_window(op: AtenOp) -> bool:
    """may fail in IREE if it has a stride and only one window"""
    return bool(single_windows(op))


@FAULTS("func.return")
def unsigned_result(op: Operation) -> bool:
    """gives a tensor of u8, which IREE hands to the caller as i8; convert it to a wider type"""
    return any(types.dtype_of(each) is DType.U8 for each in op.operands)


@FAULTS(*_POOLS)
def partial_windows(op: AtenOp) -> bool:
    """is right in torch-mlir only for a batch of whole windows"""
    count = int(op.name[-2])
    if len(_shape(op.result)) != count + 2:
        return True
    if not _has_length(op, ("kernel_size", "stride", "padding", "dilation"), count):
        return True
    options = _argument(op, "ceil_mode"), _argument(op, "divisor_override")
    return any((*options, *_argument(op, "padding")))


@FAULTS("aten.constant_pad_nd")
def negative_padding(op: AtenOp) -> bool:
    """cannot crop in torch-mlir"""
    return min(_argument(op, "pad"), default=-1) < 0


@FAULTS("aten.index_put")
def general_put(op: AtenOp) -> bool:
    """is right in torch-mlir only for whole rows"""
    return GUARDED not in op.attributes


@FAULTS(prim.LoopOp.name)
def while_loop(op: prim.LoopOp) -> bool:
    """neither counts nor limits its trips in torch-mlir if it has a condition"""
    conditions = op.operands[1], yielded(op.blocks[0])[0]
    return GUARDED not in op.attributes and not all(prim.constant_of(each) is True for each in conditions)


def is_ambiguous(shapes: Sequence[Shape]) -> bool:
    """Whether a size that is not fixed may have to be broadcast."""
    for column in zip_longest(*map(reversed, shapes), fillvalue=1):
        first, *others = [size for size in column if size != 1] or [1]
        if not all(sizes.same(first, other) for other in others):
            return True
    return False


@GUARDS(*BROADCASTING, "aten.index.Tensor")
def hidden_broadcast(op: AtenOp) -> bool:
    """may broadcast a symbolic size of 1, which IREE takes for impossible"""
    tensors = prim.items_of(op.operands[1]) if op.name == "aten.index.Tensor" else op.operands
    return is_ambiguous([_shape(each) for each in dict.fromkeys(tensors)])


@GUARDS("aten.expand")
def hidden_expansion(op: AtenOp) -> bool:
    """may broadcast a symbolic size of 1, which IREE takes for impossible"""
    wanted = prim.constant_of(op.operands[1]) or [prim.constant_of(x) for x in prim.items_of(op.operands[1])]
    axes = zip(*map(reversed, (_shape(op.operands[0]), _shape(op.result), wanted)))
    return any(old != 1 and size != -1 and not sizes.same(old, new) for old, new, size in axes)


@GUARDS("aten.view")
def inferred_size(op: AtenOp) -> bool:
    """neither infers nor checks symbolic sizes in torch-mlir"""
    return None in map(types.static_shape_of, (op.operands[0], op.result))


@GUARDS("aten.matmul")
def broadcast_batch(op: AtenOp) -> bool:
    """needs equal batch sizes in torch-mlir"""
    left, right = map(_shape, op.operands)
    return not sizes.same_shape(left[:-2], right[:-2])


@GUARDS("aten.matmul")
def unchecked_terms(op: AtenOp) -> bool:
    """does not check in torch-mlir that its factors fit"""
    left, right = map(_shape, op.operands)
    return not sizes.same(left[-1], right[-2])


@GUARDS("aten.convolution")
def unchecked_channels(op: AtenOp) -> bool:
    """does not check its number of channels in torch-mlir"""
    return not all(isinstance(_shape(each)[1], int) for each in op.operands[:2])


@GUARDS("aten.convolution", *_POOLS)
def unchecked_window(op: AtenOp) -> bool:
    """does not check in torch-mlir that its window fits, and may get a negative size"""
    return not all(isinstance(size, int) for size in _shape(op.operands[0])[2:])


@GUARDS("aten.layer_norm")
def unchecked_features(op: AtenOp) -> bool:
    """does not check the sizes that it normalizes in torch-mlir"""
    wanted = _argument(op, "normalized_shape")
    return not sizes.same_shape(_shape(op.operands[0])[-len(wanted) :], wanted)


@GUARDS("aten.gather")
def unchecked_index(op: AtenOp) -> bool:
    """does not check in torch-mlir that its index is no larger than its operand"""
    source, index = _shape(op.operands[0]), _shape(op.operands[2])
    along = _argument(op, "dim") % len(source)
    return not all(sizes.at_most(*pair) for dim, pair in enumerate(zip(index, source)) if dim != along)


@GUARDS("aten.to.dtype")
def small_half(op: AtenOp) -> bool:
    """gives 0 in IREE for what is subnormal in f16, on a processor that cannot convert by itself"""
    return types.dtype_of(op.result) is DType.F16


@GUARDS("aten.sin", "aten.cos")
def large_angle(op: AtenOp) -> bool:
    """loses digits in IREE as the angle grows, and gives infinity in the end"""
    return True
