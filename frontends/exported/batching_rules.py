"""One op for all the samples of a `vmap`. A rule gives the results, or None to have a loop take the op."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from xdsl.ir import SSAValue

from ...dialects import prim
from ...dialects.aten import layouts
from ...dialects.aten.schema import Schema, named
from ...ir.types import INT, TENSOR
from ...support.dtypes import DType
from .batches import Batch, Operand, batches_in, levels_of, mapped, sizes_of
from .emitter import Emitter

Results: TypeAlias = Sequence[SSAValue] | None


@dataclass
class Call:
    """`run` emits the op, or the one that is named, with some operands changed. Its results are flat."""

    emit: Emitter
    schema: Schema
    operands: dict[str, Operand]
    run: Callable[[dict[str, Operand], str], Sequence[SSAValue]]

    def __post_init__(self) -> None:
        self.tensors = batches_in(self.operands.values())
        self.levels = levels_of(self.tensors)
        self.first, self.depth = self.tensors[0], len(self.levels)

    def again(self, changed: dict[str, Operand], name: str = "") -> Sequence[SSAValue]:
        return self.run(self.operands | changed, name or self.schema.op_name)

    def each(self, change: Callable[[Batch], Operand]) -> dict[str, Operand]:
        return {name: mapped(operand, change) for name, operand in self.operands.items()}

    def constant(self, name: str) -> int | tuple[int, ...] | None:
        return prim.constant_of(x) if isinstance(x := self.operands.get(name), SSAValue) else None

    def numbers(self, name: str) -> list[SSAValue]:
        if isinstance(known := self.constant(name), tuple):
            return [self.emit.constant(each) for each in known]
        return list(prim.items_of(x)) if isinstance(x := self.operands[name], SSAValue) else []

    @property
    def only_first_varies(self) -> bool:
        return not any(batch.levels for batch in self.tensors[1:])


_POINTWISE = named("""
    alias angle clone contiguous copy detach dropout fill isfinite isinf lift_fresh lift_fresh_copy
    log_sigmoid masked_fill to _to_copy empty_like full_like ones_like zero zeros_like
""")
_REDUCTIONS = named(
    "all amax amin any linalg_vector_norm logsumexp mean nansum std std_mean sum var var_mean"
)
"""Without axes, they take all."""
_ALONG_AXES = _REDUCTIONS | named("""
    argmax argmin argsort chunk cummax cummin cumprod cumsum flatten flip index_select log_softmax
    _log_softmax max min movedim narrow prod select size slice softmax _softmax sort split split_with_sizes
    squeeze topk transpose unbind unflatten unsqueeze
""")
_AXES = ("dim", "dims", "dim0", "dim1", "start_dim", "end_dim", "source", "destination")
_WITH_AXES = {
    "aten.sum": "aten.sum.dim_IntList",
    "aten.mean": "aten.mean.dim",
    "aten.max": "aten.amax",
    "aten.min": "aten.amin",
}
_ON_LAST_AXES = named("constant_pad_nd layer_norm linear rms_norm tril triu")


def _pointwise(call: Call) -> Results:
    dtypes = {batch.dtype for batch in call.tensors} - {DType.BOOL}
    if len(dtypes) > 1 and any(batch.levels and not batch.rank for batch in call.tensors):
        return None  # A 0-d sample has less say in promotion than its batch would.
    if call.schema.op_name == "aten.to.other":
        return None
    rank = max(batch.rank for batch in call.tensors)
    return call.again(call.each(lambda x: x.aligned(call.emit, call.levels, rank) if x.levels else x))


def _shifted(call: Call) -> dict[str, Operand] | None:
    """The axes that the call names, counted in a batch. A negative one is the same in both."""
    changed: dict[str, Operand] = {}
    for name in (name for name in _AXES if name in call.operands):
        if not isinstance(given := call.constant(name), int | tuple) or given == ():
            return None
        axes = [x + call.depth * (x >= 0) for x in (given if isinstance(given, tuple) else [given])]
        changed[name] = call.emit.constant(tuple(axes) if isinstance(given, tuple) else axes[0])
    return changed or None


def _along_axes(call: Call) -> Results:
    name = call.schema.op_name
    if not call.only_first_varies or not (call.first.rank or name == "aten.unsqueeze"):
        return None
    if changed := _shifted(call):
        return call.again(changed)
    takes_list = "dim" in call.operands and call.schema.arguments[call.schema.positions["dim"]].type.mentions(
        "List"
    )
    takes_all = (
        takes_list and call.schema.base_name in _REDUCTIONS and name not in ("aten.all.dims", "aten.any.dims")
    )
    if name in _WITH_AXES or (takes_all and not call.numbers("dim")):
        return call.again(
            {"dim": call.emit.constant(tuple(range(-call.first.rank, 0)))}, _WITH_AXES.get(name, "")
        )
    return None


def _joined(call: Call) -> Results:
    if len({batch.rank for batch in call.tensors}) > 1 or not (axis := _shifted(call)):
        return None
    sizes = sizes_of(call.emit, call.tensors)
    return call.again(call.each(lambda x: x.spread(call.emit, sizes)) | axis)


def _reshaped(call: Call) -> Results:
    name = "size" if "size" in call.operands else "shape"
    shape = [*sizes_of(call.emit, [call.first]).values(), *call.numbers(name)]
    return call.again({name: call.emit.new_list(shape, INT)})


def _expanded(call: Call) -> Results:
    emit, sizes = call.emit, call.numbers("size")
    shape = emit.new_list([*[emit.constant(-1)] * call.depth, *sizes], INT)
    return call.again({"self": call.first.aligned(emit, call.levels, len(sizes)), "size": shape})


def _permuted(call: Call) -> Results:
    rank = call.first.rank
    given = call.constant("dims") if "dims" in call.operands else tuple(reversed(range(rank)))
    if not isinstance(given, tuple):
        return None
    order = (*range(call.depth), *(call.depth + axis % max(rank, 1) for axis in given))
    return call.again({"dims": call.emit.constant(order)}, "aten.permute")


def _product(call: Call) -> Results:
    """A vector becomes a matrix, since its batch would pass for one."""
    if len(call.tensors) != 2 or len(call.operands) != 2:
        return None
    emit, (left, right) = call.emit, call.tensors
    rank, operands = max(left.rank, right.rank, 2), list[SSAValue]()
    for batch, axis in ((left, -2), (right, -1)):
        if batch.rank == 1:
            batch = batch._replace(
                value=emit.call("aten.unsqueeze", TENSOR, batch.value, emit.constant(axis)), rank=2
            )
        operands.append((batch.aligned(emit, call.levels, rank) if batch.levels else batch).value)
    result = emit.call("aten.matmul", TENSOR, *operands)
    for batch, axis in ((left, -2), (right, -1)):
        if batch.rank == 1:
            result = emit.call("aten.select.int", TENSOR, result, emit.constant(axis), emit.constant(0))
    return [result]


def _on_last_axes(call: Call) -> Results:
    return call.again({}) if call.only_first_varies else None


def _looked_up(call: Call) -> Results:
    return None if call.first.levels else call.again({})


_RULES: dict[str, Callable[[Call], Results]] = {
    **dict.fromkeys(_ALONG_AXES, _along_axes),
    **dict.fromkeys(_ON_LAST_AXES, _on_last_axes),
    **dict.fromkeys(named("cat stack"), _joined),
    **dict.fromkeys(named("reshape view _unsafe_view"), _reshaped),
    **dict.fromkeys(named("numpy_T permute t"), _permuted),
    **dict.fromkeys(named("bmm dot matmul mm mv"), _product),
    "aten.expand": _expanded,
    "aten.embedding": _looked_up,
}


def at_once(call: Call) -> Results:
    schema = call.schema
    pure = schema.base_name if schema.base_name.endswith("__") else schema.base_name.removesuffix("_")
    if "out" in schema.positions or schema.op_name == "aten.view.dtype":
        return None
    if pure in _POINTWISE or layouts.Rule.ELEMENTWISE in (layouts.rule_of(schema), layouts.RULES.get(pure)):
        return _pointwise(call)
    return rule(call) if (rule := _RULES.get(schema.base_name)) else None
