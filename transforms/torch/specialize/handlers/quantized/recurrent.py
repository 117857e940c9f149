"""Recurrent layers and cells with packed weights. With f16 ones they are the usual ops."""

from collections.abc import Sequence

from xdsl.ir import Operation

from ......analysis.typed import Role
from ......dialects.aten import AtenOp
from ......support.diagnostics import CompileError
from ......support.dtypes import DType
from ...core.builder import Builder
from ...core.table import Several, handles
from ...core.values import Runtime, Value, is_quantized
from .dynamic import integers, rounded_to_half
from .linear import linear_weights
from .packed import pack, parts, state_of, unknown_format

_CELLS = ("gru", "lstm", "rnn_relu", "rnn_tanh")
_Linear = tuple[Value, Value]
"""A weight and its bias."""


@handles("quantized.make_quantized_cell_params_dynamic")
def pack_cell(
    b: Builder, op: Operation, w_ih: Value, w_hh: Value, b_ih: Value, b_hh: Value, reduce_range: bool = False
) -> Value:
    return pack(b, op, ("quantized_dynamic", (b_ih, b_hh), (), (reduce_range,), (w_ih, w_hh)))


@handles("quantized.make_quantized_cell_params_fp16")
def pack_half_cell(b: Builder, op: Operation, w_ih: Value, w_hh: Value) -> Value:
    return pack(b, op, ("quantized_fp16", (), (), (), (w_ih, w_hh)))


def _unpack_cell(cell: Value) -> tuple[Sequence[Value], bool]:
    """Its two packed linear layers, and whether it reduces the range. PyTorch ignores its own biases."""
    kind, _, _, flags, packed = state_of(cell, 5)
    if kind == "quantized":
        raise CompileError("takes weights of torch.jit.quantized; quantize the model with quantize_dynamic")
    if kind not in ("quantized_dynamic", "quantized_fp16"):
        raise unknown_format()
    return parts(packed, 2), kind == "quantized_dynamic" and any(parts(flags, 0, 1))


def _linears(b: Builder, packed: Sequence[Value]) -> tuple[list[_Linear], bool]:
    """Each with a bias, and whether they are quantized."""
    found: list[_Linear] = []
    for weight, bias in map(linear_weights, packed):
        if bias is None:
            rows = b.emit("aten.size.int", integers(weight).levels if is_quantized(weight) else weight, 0)
            bias = b.emit("aten.zeros", [rows], DType.F32.torch)
        found.append((weight, bias))
    kinds = {is_quantized(weight) for weight, _ in found}
    if len(kinds) != 1:
        raise CompileError("needs weights that are all int8, or all f16")
    return found, kinds.pop()


def _integer_lists(b: Builder, linears: list[_Linear]) -> list[list[Value]]:
    """The weights, scales, zero points and biases."""

    def tensor(parameter: Value, dtype: DType) -> Value:
        is_tensor = isinstance(parameter, Runtime) and not parameter.has_role(Role.NUMBER)
        return parameter if is_tensor else b.emit("aten.scalar_tensor", parameter, dtype.torch)

    weights = [integers(weight) for weight, _ in linears]
    return [
        [each.levels for each in weights],
        [tensor(each.scale, DType.F32) for each in weights],
        [tensor(each.zero_point, DType.I64) for each in weights],
        [bias for _, bias in linears],
    ]


def _half_list(b: Builder, linears: list[_Linear]) -> list[Value]:
    """For each cell, its two weights and then their biases."""
    weights, biases = [rounded_to_half(b, weight) for weight, _ in linears], [bias for _, bias in linears]
    return [x for i in range(0, len(linears), 2) for x in (*weights[i : i + 2], *biases[i : i + 2])]


@handles(*(f"aten.quantized_{name}.{form}" for name in ("gru", "lstm") for form in ("input", "data")))
def layers(b: Builder, op: AtenOp, x: Value, *rest: Value) -> Several:
    given = {argument.name: value for argument, value in zip(op.schema.arguments[1:], rest)}
    cells = [_unpack_cell(cell) for cell in parts(given["params"])]
    linears, are_quantized = _linears(b, [each for pair, _ in cells for each in pair])
    options = [given[name] for name in ("num_layers", "dropout", "train", "bidirectional")]
    hx, batch_sizes, batch_first = given["hx"], given.get("batch_sizes"), given.get("batch_first", False)
    name = op.name.replace("quantized_", "")
    if are_quantized:
        if len(reduced := {flag for _, flag in cells}) != 1:
            raise CompileError("needs layers that all reduce the range of their inputs, or none that does")
        name = f"{op.schema.base_name}.unpacked"
        operands = [x, batch_sizes, hx, *_integer_lists(b, linears), *reduced, *options, batch_first]
    elif batch_sizes is None:
        operands = [x, hx, _half_list(b, linears), True, *options, batch_first]
    else:
        operands = [x, batch_sizes, hx, _half_list(b, linears), True, *options]
    return Several(b.emit_several(name, operands, len(op.results)))


@handles(*(f"quantized.quantized_{name}_cell_dynamic" for name in _CELLS))
def cell(b: Builder, op: Operation, x: Value, hx: Value, w_ih: Value, w_hh: Value, *_: Value) -> Several:
    """The biases that count are those packed with the weights."""
    linears, are_quantized = _linears(b, [w_ih, w_hh])
    if are_quantized:
        name, weights = f"{op.name}.unpacked", _integer_lists(b, linears)
    else:
        name = op.name.replace("quantized.quantized_", "aten.").removesuffix("_dynamic")
        weights = _half_list(b, linears)
    return Several(b.emit_several(name, [x, hx, *weights], len(op.results)))
