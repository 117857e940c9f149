"""What a program can ask about a quantized tensor, and the comparisons, which give plain results."""

from ......dialects.aten import AtenOp
from ...core.builder import Builder
from ...core.interpreter import Interpreter
from ...core.table import Several, on_quantized
from ...core.values import Value, is_quantized, tensor_facts
from .values import TORCH_NUMBERS, grid_of, integers_of, named, real

_PER_TENSOR_AFFINE, _PER_CHANNEL_AFFINE, _PER_CHANNEL_FLOAT_PARAMETERS = 0, 1, 4


@on_quantized(
    *named("aten", "size.* sym_size.* dim numel sym_numel len.Tensor get_device"),
    *named("aten", "is_floating_point is_complex element_size"),
    *named("prim", "device layout itemsize is_cpu is_cuda is_meta is_mkldnn is_nested is_sparse"),
)
def about_integers(interpreter: Interpreter, op: AtenOp, *operands: Value) -> Several:
    return Several(interpreter.apply(op, [integers_of(x) if is_quantized(x) else x for x in operands]))


@on_quantized("prim.is_quantized", "prim.requires_grad")
def fixed_answer(op: AtenOp, _: Value) -> bool:
    return op.name == "prim.is_quantized"


@on_quantized("prim.dtype")
def dtype(x: Value) -> int:
    return TORCH_NUMBERS[grid_of(x).dtype]


@on_quantized("aten.qscheme")
def scheme(x: Value) -> int:
    if (grid := grid_of(x)).axis is None:
        return _PER_TENSOR_AFFINE
    facts = tensor_facts(grid.zero_point)
    return _PER_CHANNEL_FLOAT_PARAMETERS if facts and facts.dtype.is_float else _PER_CHANNEL_AFFINE


@on_quantized(
    *(
        f"aten.{name}.{kind}"
        for name in ("eq", "ne", "lt", "le", "gt", "ge")
        for kind in ("Scalar", "Tensor")
    ),
    *named("aten", "item Float.Tensor"),
)
def about_real_values(b: Builder, op: AtenOp, *operands: Value) -> Value:
    return b.emit(op.name, *(real(b, each) for each in operands))


@on_quantized("aten.equal")
def equal(b: Builder, x: Value, y: Value) -> Value:
    """Equal values are not enough: the parameters must be equal too."""
    if not (is_quantized(x) and is_quantized(y)):
        return NotImplemented
    first, second = grid_of(x), grid_of(y)
    if first.axis is not None or second.axis is not None:
        return NotImplemented
    same_scale = b.emit("aten.eq.float", first.scale, second.scale)
    same = b.emit("aten.__and__.bool", same_scale, b.emit("aten.eq.int", first.zero_point, second.zero_point))
    return first.dtype is second.dtype and b.select(
        same, lambda: b.emit("aten.equal", integers_of(x), integers_of(y)), lambda: False
    )
