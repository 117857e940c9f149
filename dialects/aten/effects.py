"""The traits of each aten op: from its schema, and from these tables where the schema does not tell."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from xdsl.ir import SSAValue
from xdsl.traits import MemoryReadEffect, OpTrait

from ...ir import types
from ...ir.folding import Simplifies
from ...ir.op import ConstantBase
from ...ir.traits import (
    ByReference,
    ComparesIdentity,
    Draws,
    Raises,
    UnknownEffects,
    Views,
    Writes,
)
from . import arithmetic
from .layouts import ResultLayout, rule_of
from .schema import Schema, SchemaType, named

UNMARKED_VIEWS = named("""
    dropout feature_dropout alpha_dropout feature_alpha_dropout type_as atleast_1d atleast_2d atleast_3d
    _unsafe_view unsafe_split unsafe_chunk unsafe_split_with_sizes sum_to_size conj_physical lift to_dense
    cartesian_prod dequantize einsum broadcast_tensors meshgrid as_tensor data flatten_dense_tensors
    _cast_Byte _cast_Char _cast_Short _cast_Int _cast_Long _cast_Half _cast_Float _cast_Double
    quantized_decomposed.convert_element_type
""")
"""They can return their operand or a view of it."""
RANDOM = named("""
    bernoulli binomial cauchy exponential geometric log_normal multinomial normal normal_functional poisson
    rand rand_like randint randint_like randn randn_like random randperm uniform
    _fused_dropout _sample_dirichlet _standard_gamma _no_grad_normal _no_grad_uniform
    _cudnn_init_dropout_state _fill_mem_eff_dropout_mask _nested_tensor_softmax_with_shape
""")
"""With their in-place forms. So is an operator with one of the `_NOISE_SWITCHES`, unless it is turned off."""
_NOISE_SWITCHES = frozenset({"train", "training", "dropout_p"})
_RATES = ("p", "dropout")
_ASSERTING = named("""
    _assert_async _assert_scalar _assert_tensor_metadata _linalg_check_errors sym_constrain_range
    sym_constrain_range_for_size _functional_assert_async _functional_assert_scalar prim.RaiseException
    _functional_sym_constrain_range _functional_sym_constrain_range_for_size
""")
_UNKNOWN_EFFECTS = named("""
    set_ set_data batch_norm_update_stats batch_norm_gather_stats batch_norm_gather_stats_with_counts
    wait to_here prim.awaitable_wait prim.PythonOp prim.IgnoredPythonOp prim.TimePoint prim.grad
    prim.rpc_async prim.rpc_remote prim.rpc_sync
""")
"""So has any other that neither gives nor writes anything, such as `set_grad_enabled`."""
_READING_MODES = named("is_grad_enabled is_autocast_enabled is_autocast_cpu_enabled get_autocast_dtype")
READING_ONLY_SHAPES = named("size sym_size numel sym_numel dim")
CHANGING_SHAPE = named("squeeze_ unsqueeze_ t_ transpose_ swapaxes_ swapdims_ as_strided_")
"""They write to the sizes and strides of a tensor, and not to its elements."""
CHANGING_STORAGE = named("""
    set_ resize_ resize_as_ _resize_output_ resize_as_sparse_ sparse_resize_ sparse_resize_and_clear_
""")
"""They give a tensor other memory, or more or less of its own, and so another shape."""
_COMPARING_IDENTITY = named("__is__ __isnot__ is_set_to hash prim.id grad")
_ANYTHING = ("t", "t1", "t2", "tVal", "Any")

RUNNING_STATISTICS = ("running_mean", "running_var")


def traits_of(schema: Schema) -> Iterator[OpTrait]:
    name, trains = schema.base_name, training_flag(schema)
    yield ByReference()
    if schema.written:
        yield Writes(schema.written)
    elif trains and not name.endswith("_functional"):
        yield UpdatesStatistics(tuple(schema.positions[each] for each in RUNNING_STATISTICS))
    if positions := shared_operands(schema):
        yield Views(positions)
    if rule := rule_of(schema):
        yield ResultLayout(rule)
    if name.removesuffix("_") in RANDOM:
        yield Draws()
    elif not _NOISE_SWITCHES.isdisjoint(schema.positions) and "momentum" not in schema.positions:
        yield Draws(when=_is_noisy)
    if name in _ASSERTING:
        yield Raises()
    elif name in _UNKNOWN_EFFECTS or not (schema.results or schema.written) or (schema.written and trains):
        yield UnknownEffects()
    if name in _READING_MODES:
        yield MemoryReadEffect()
    if name in _COMPARING_IDENTITY or "Dict(Tensor" in schema.text:
        yield ComparesIdentity()
    if schema.op_name in arithmetic.ON_CONSTANTS:
        yield Simplifies(arithmetic.fold)


@cache
def shared_operands(schema: Schema) -> tuple[int, ...]:
    """The positions of the operands that the results, or the containers that it writes, may refer to."""
    arguments = schema.arguments
    holders = [
        i for i, each in enumerate(arguments) if each.type.mentions("Tensor") or _is_generic(each.type)
    ]
    if schema.base_name == "aten.histogramdd":  # It returns the edges that it is given.
        return tuple(holders[1:])
    if schema.base_name in UNMARKED_VIEWS:
        return tuple(holders if holders and arguments[holders[0]].type.kind == "List" else holders[:1])
    if any(_is_generic(each.type) for each in (*schema.results, *(arguments[i] for i in schema.written))):
        return tuple(holders)
    is_marked = any(result.alias for result in schema.results)
    return tuple(i for i in holders if is_marked and arguments[i].alias not in ("", "*"))


def _is_generic(type: SchemaType) -> bool:
    return any(map(type.mentions, _ANYTHING))


def _is_off(op: Any, name: str) -> bool:
    """Whether the argument is certainly false or zero."""
    if name not in op.schema.positions:
        return False
    if (operand := op.operand(name)) is None:
        return op.schema.arguments[op.schema.positions[name]].default == 0
    return isinstance(operand.owner, ConstantBase) and operand.owner.value == 0


def _is_noisy(op: Any) -> bool:
    return not any(_is_off(op, name) for name in (*_NOISE_SWITCHES, *_RATES))


def training_flag(schema: Schema) -> str | bool:
    """The argument that makes a norm update its running statistics, or else whether it always does."""
    if RUNNING_STATISTICS[0] not in schema.positions:
        return False
    flags = (name for name in ("training", "use_input_stats") if name in schema.positions)
    return next(flags, schema.base_name.startswith("aten._batch_norm_with_update"))


@dataclass(frozen=True)
class UpdatesStatistics(Writes):
    """A norm in training writes its running statistics, though most schemas do not say so."""

    def operands(self, op: Any) -> Sequence[SSAValue]:
        flag = training_flag(op.schema)
        given = () if isinstance(flag, str) and _is_off(op, flag) else super().operands(op)
        return [x for x in given if x.type != types.NONE]
