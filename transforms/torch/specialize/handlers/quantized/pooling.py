"""Pools, means and resizing. All keep the parameters of their operand."""

from ......dialects.aten import AtenOp
from ......support.diagnostics import CompileError
from ...core.builder import Builder
from ...core.compounds import flattened, items_of
from ...core.table import handles, on_quantized
from ...core.values import Value, tensor_facts
from .values import in_float, integers_of, named, per_tensor_grid, quantized, rank_of

_AVERAGING = """
    avg_pool1d avg_pool2d avg_pool3d adaptive_avg_pool1d adaptive_avg_pool2d adaptive_avg_pool3d
    _adaptive_avg_pool2d _adaptive_avg_pool3d mean mean.dim std std.dim std.correction
"""
_RESIZING = "upsample_nearest2d upsample_nearest3d _upsample_nearest_exact2d _upsample_nearest_exact3d"


@on_quantized(*named("aten", _AVERAGING))
def average(b: Builder, op: AtenOp, x: Value, *rest: Value) -> Value:
    given, grid = dict(zip(op.schema.positions, (x, *rest))), per_tensor_grid(x)
    if given.get("dtype") is not None:
        return NotImplemented
    if op.name.endswith("adaptive_avg_pool3d") and rank_of(x) == 4:
        raise CompileError("needs a batch axis: without it, PyTorch's result depends on the memory layout")
    keeps = given.get("keepdim", False)
    if op.name != "aten.mean.dim" or not _are_spatial(x, given["dim"]) or not isinstance(keeps, bool):
        return in_float(b, grid, op.name, x, *rest)
    pooled = in_float(b, grid, "aten.adaptive_avg_pool2d", x, [1, 1])  # Runtimes have this on integers.
    return pooled if keeps else quantized(b, b.emit("aten.flatten.using_ints", integers_of(pooled), 1), grid)


def _are_spatial(x: Value, dims: Value) -> bool:
    facts, axes = tensor_facts(integers_of(x)), flattened(dims)
    if facts is None or len(facts.shape or ()) != 4 or not isinstance(axes, list):
        return False
    return sorted(axis % 4 if isinstance(axis, int) else 0 for axis in axes) == [2, 3]


@handles("quantized.max_pool1d", "quantized.max_pool2d")
@on_quantized(*named("aten", "quantized_max_pool1d quantized_max_pool2d quantized_max_pool3d"))
def max_pool(b: Builder, op: AtenOp, x: Value, *rest: Value) -> Value:
    return quantized(b, b.emit(f"aten.max_pool{op.name[-2:]}", integers_of(x), *rest), per_tensor_grid(x))


@on_quantized(
    *(name + end for name in named("aten", f"{_RESIZING} upsample_bilinear2d") for end in ("", ".vec")),
    "aten.__interpolate.*",
)
def resize(b: Builder, op: AtenOp, x: Value, *rest: Value) -> Value:
    given, grid = dict(zip(op.schema.positions, (x, *rest))), per_tensor_grid(x)
    mode = given.get("mode", "nearest") if "mode" in op.schema.positions else op.name
    if not isinstance(mode, str):
        return NotImplemented
    if "nearest" in mode:
        result = quantized(b, b.emit(op.name, integers_of(x), *rest), grid)
    else:
        result = in_float(b, grid, op.name, x, *rest)
    factors = items_of(flattened(value) for name, value in given.items() if name.startswith("scale"))
    is_by_size = mode == "area" or given.get("recompute_scale_factor") is True
    if not (is_by_size or all(map(_is_plain_factor, factors)) or _avoids_shortcuts(x, result)):
        raise CompileError(
            "scales a quantized tensor by a factor at which PyTorch's kernels disagree; "
            "give the size, or set recompute_scale_factor=True"
        )
    return result


# Where a size stays or doubles, some kernels drop a factor's fraction, and the quantized ones others than
# the float ones.


def _is_plain_factor(factor: Value) -> bool:
    if not isinstance(factor, int | float):
        return factor is None
    return not (1 < factor < 1.5 or 2 < factor < 2.5)


def _avoids_shortcuts(x: Value, result: Value) -> bool:
    before, after = (
        facts and facts.shape for facts in (tensor_facts(integers_of(each)) for each in (x, result))
    )
    if not before or not after:
        return False
    sizes = zip(before[2:], after[2:])
    return all(
        isinstance(old, int) and isinstance(new, int) and new not in (old, 2 * old) for old, new in sizes
    )
