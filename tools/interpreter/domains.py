"""What PyTorch requires of the elements of operands, where a lowering takes that for granted.

Outside these domains two right programs may differ, so generated inputs must not get there.
"""

from collections.abc import Callable

import numpy as np

from ...ir.tensors import Array
from .values import RunFailure, array_of
from .views import Application

RISING, FALLING = "in rising order", "in falling order"


def _ascends(rows: Array) -> bool:
    return not (rows.ndim and (rows[..., 1:] < rows[..., :-1]).any())


def _lengths(op: Application) -> bool:
    lengths, shape = array_of(op("lengths")), array_of(op("input")).shape
    steps = shape[bool(op("batch_first"))] if len(shape) > 1 else 0
    return bool(((lengths > 0) & (lengths <= steps)).all()) and _ascends(-lengths)


def _sorted(name: str) -> Callable[[Application], bool]:
    return lambda op: op("sorter") is not None or _ascends(array_of(op(name)))


def _not_negative(name: str) -> Callable[[Application], bool]:
    return lambda op: not np.any(array_of(op(name)) < 0)


def _classes(op: Application) -> bool:
    target = array_of(op("target"))
    return target.dtype.kind != "i" or bool(((target >= 0) | (target == op("ignore_index"))).all())


_LOSSES = "cross_entropy_loss nll_loss nll_loss_nd nll_loss2d nll_loss_forward nll_loss2d_forward"
_INDEXING = "gather index_select index_add index_copy index_reduce scatter scatter_add scatter_reduce"
_DOMAINS: dict[str, tuple[Callable[[Application], bool], str]] = {
    "aten._pack_padded_sequence": (_lengths, f"lengths from 1 to the number of steps, {FALLING}"),
    "aten.searchsorted": (_sorted("sorted_sequence"), f"a sequence {RISING}"),
    "aten.bucketize": (_sorted("boundaries"), f"boundaries {RISING}"),
    "aten.embedding": (_not_negative("indices"), "indices from 0"),
    "aten.embedding_bag": (_not_negative("indices"), "indices from 0"),
    "aten.one_hot": (_not_negative("self"), "classes from 0"),
    "aten.bincount": (_not_negative("self"), "numbers from 0"),
    **{f"aten.{name}": (_classes, "classes from 0") for name in (*_LOSSES.split(), "multi_margin_loss")},
    **{f"aten.max_unpool{n}d": (_not_negative("indices"), "indices from 0") for n in (2, 3)},
    **{f"aten.{name}": (_not_negative("index"), "indices from 0") for name in _INDEXING.split()},
}


def require_domain(op: Application) -> None:
    if domain := _DOMAINS.get(op.schema.base_name.removesuffix("_")):
        holds, wanted = domain
        if not holds(op):
            raise RunFailure(f"needs {wanted}")
