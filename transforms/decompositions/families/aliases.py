"""Operators that are another one under a second name."""

from collections.abc import Sequence
from typing import Any

from ....dialects.aten.schema import Schema, every
from ...building.builder import TorchBuilder
from ..table import decomposes

_VIEWS = """alias as_strided detach diagonal expand narrow permute select slice split split_with_sizes squeeze
    t transpose unbind unfold unsqueeze"""

# Here a view and a copy are the same.
_MOVING = {
    **{f"{view}_copy": view for view in _VIEWS.split()},
    "view_copy _reshape_copy _unsafe_view": "view",
    "detach lift lift_fresh resolve_conj resolve_neg positive": "alias",
    "lift_fresh_copy": "clone",
    "broadcast_to": "expand",
    "concat concatenate": "cat",
    "moveaxis": "movedim",
    "row_stack": "vstack",
    "swapaxes swapdims": "transpose",
    "unsafe_chunk": "chunk",
    "unsafe_split": "split",
    "unsafe_split_with_sizes": "split_with_sizes",
}
_COMPUTING = {
    **{f"arc{name}": f"a{name}" for name in "sin cos tan sinh cosh tanh tan2".split()},  # noqa: SIM905
    **{f"special_{name}": name for name in "erf exp2 expm1 log1p logit logsumexp sinc xlogy".split()},  # noqa: SIM905
    **{f"__{name}__": f"bitwise_{name}" for name in ("and", "or", "xor")},
    "absolute": "abs",
    "argwhere": "nonzero",
    "clamp_min clip": "clamp",
    "divide true_divide": "div",
    "fix": "trunc",
    "ger": "outer",
    "greater": "gt",
    "greater_equal": "ge",
    "less": "lt",
    "less_equal": "le",
    "linalg_diagonal": "diagonal",
    "linalg_matmul": "matmul",
    "multiply": "mul",
    "negative": "neg",
    "not_equal": "ne",
    "sgn": "sign",
    "special_expit": "sigmoid",
    "special_log_softmax": "log_softmax",
    "special_softmax": "softmax",
    "subtract": "sub",
    "vdot": "dot",
    "_is_all_true": "all",
    "_is_any_true": "any",
    "_unsafe_index": "index.Tensor",
    "native_channel_shuffle": "channel_shuffle",
    "chain_matmul": "linalg_multi_dot",
    "pdist": "_pdist_forward",
}


def _register(names: Sequence[str], target: str, complex_too: bool = False) -> None:
    @decomposes(*names, generic=True, complex_too=complex_too)
    def alias(b: TorchBuilder, schema: Schema, arguments: dict[str, Any]) -> Any:
        return b.emit(f"aten.{target}", *arguments.values())


for _table in (_MOVING, _COMPUTING):
    for _names, _target in _table.items():
        _register(every(_names), _target, complex_too=_table is _MOVING)
_register(["aten.max.other"], "maximum")
_register(["aten.min.other"], "minimum")
_register(["aten.split", "aten.split.sizes"], "split_with_sizes", complex_too=True)
_register(["aten.index.Tensor_hacked_twin"], "index.Tensor")
_register(["aten.index_put.hacked_twin", "aten._unsafe_index_put.*"], "index_put.default")
_register(["aten.adaptive_avg_pool2d"], "_adaptive_avg_pool2d")
_register(["aten.adaptive_avg_pool3d"], "_adaptive_avg_pool3d")
_register(["aten.cdist"], "_cdist_forward")
_register(["aten.size.int"], "sym_size.int", complex_too=True)
_register(["aten.numel"], "sym_numel", complex_too=True)
