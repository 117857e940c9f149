"""Edits that leave smaller tensors.

Sizes must agree between ops, so a size changes everywhere at once: in types, in weights, and in the numbers
that spell shapes. The verifier then rejects most guesses before the command has to.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import cast

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue

from ...ir import program, types
from ...ir.literals import to_attribute
from ...ir.op import ConstantBase
from ...ir.rewriting import ops_below
from ...ir.tensors import DenseAttr, TensorData, tensor_data
from ...ir.xdsl_internals import retype
from ...support.dtypes import DType

_SMALL = (2, 3, 4)
_FACTORS = (16, 4, 2, 3, 5, 7)
_MOST_EMBEDDED_BYTES = 1 << 20
_LONGEST_SHAPE = 8


def data_of(op: Operation) -> TensorData | None:
    return tensor_data(op.value) if isinstance(op, ConstantBase) else None


def _values(module: ModuleOp) -> Iterator[SSAValue]:
    for op in ops_below(module):
        yield from op.results
        yield from (x for region in op.regions for block in region.blocks for x in block.args)


def shrinkings(module: ModuleOp) -> Iterator[Callable[[ModuleOp], None]]:
    found = {size for x in _values(module) for size in types.shape_of(x) or () if isinstance(size, int)}
    sizes = sorted((size for size in found if size > _SMALL[0]), reverse=True)
    singly = [{size: small} for size in sizes for small in _SMALL if small < size]
    # 768 is 12 heads of 64, so it can only shrink together with one of these.
    together = [
        {size: size // factor for size in sizes if size >= least and size % factor == 0 and size > factor}
        for factor in _FACTORS
        for least in reversed(sizes)
    ]
    for forget in (False, True):
        yield from (partial(_resize, sizes=each, forget=forget) for each in (*singly, *together) if each)


def _resize(module: ModuleOp, sizes: Mapping[int, int], forget: bool) -> None:
    """With `forget`, results lose the sizes that may follow from others in ways not known here."""
    for value in _values(module):
        if (info := types.tensor_info(value.type)) and info.shape:
            shape = [sizes.get(size, size) if isinstance(size, int) else size for size in info.shape]
            is_given = isinstance(value.owner, ConstantBase) or not isinstance(value.owner, Operation)
            retype(
                value,
                types.tensor_type(info.dtype, tuple(x if is_given or not forget else None for x in shape)),
            )
    for op in ops_below(module):
        if isinstance(op, ConstantBase) and (value := _resized(op.value, sizes)) != op.value:
            op.attributes["value"] = to_attribute(value)
    for function in program.functions(module):
        defaults = program.entries(function, "defaults")
        program.put(function, "defaults", [(name, _resized(x, sizes)) for name, x in defaults])
        program.update_signature(function)


def _resized(value: object, sizes: Mapping[int, int]) -> object:
    if isinstance(value, tuple):
        return tuple(_resized(each, sizes) for each in cast("tuple[object, ...]", value))
    if (data := tensor_data(value)) is None:
        return sizes.get(value, value) if type(value) is int else value
    spells_sizes = data.dtype is DType.I64 and len(data.shape) <= 1 and data.numel <= _LONGEST_SHAPE
    if not spells_sizes and sizes.keys().isdisjoint(data.shape):
        return value
    array = np.asarray(data.read()[tuple(slice(sizes.get(size)) for size in data.shape)])
    if spells_sizes:
        array = np.array([sizes.get(int(x), x) for x in array.flat], array.dtype).reshape(array.shape)
    return DenseAttr.of(array)


def embed_weights(module: ModuleOp) -> None:
    """So that the text needs no other file."""
    for op in ops_below(module):
        if (data := data_of(op)) and data.nbytes <= _MOST_EMBEDDED_BYTES:
            op.attributes["value"] = DenseAttr.of(data.read(), data.placement)
