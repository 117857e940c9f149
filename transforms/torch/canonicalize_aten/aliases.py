"""Operators that are another under a second name, or with more results."""

from ...building.matching import Match
from .rules import Replacement, Speller, rule


def _pairs(text: str) -> dict[str, str]:
    return dict(pair.split("=") for pair in text.split())


def _each(overloads: str, text: str) -> dict[str, str]:
    return {f"{old}.{x}": f"{new}.{x}" for old, new in _pairs(text).items() for x in overloads.split()}


ALIASES = {
    **_pairs("""
        absolute=abs negative=neg fix=trunc clip=clamp clip.Tensor=clamp.Tensor concat=cat concatenate=cat
        arccos=acos arccosh=acosh arcsin=asin arcsinh=asinh arctan=atan arctanh=atanh arctan2=atan2
        special_expit=sigmoid special_erf=erf special_erfc=erfc special_erfinv=erfinv special_exp2=exp2
        special_expm1=expm1 special_log1p=log1p special_logsumexp=logsumexp
        special_softmax=softmax.int special_log_softmax=log_softmax.int
        max.other=maximum min.other=minimum ger=outer row_stack=vstack linalg_matmul=matmul
        true_divide.Tensor=div.Tensor true_divide.Scalar=div.Tensor floor_divide.Scalar=floor_divide
        add.Scalar=add.Tensor sub.Scalar=sub.Tensor mul.Scalar=mul.Tensor div.Scalar=div.Tensor
        div.Scalar_mode=div.Tensor_mode sym_size.int=size.int sym_numel=numel
        view=reshape _unsafe_view=reshape view_copy=reshape _reshape_copy=reshape view_as=reshape_as
        broadcast_to=expand expand_copy=expand permute_copy=permute t_copy=t unsqueeze_copy=unsqueeze
        squeeze_copy=squeeze squeeze_copy.dim=squeeze.dim squeeze_copy.dims=squeeze.dims
        swapaxes=transpose.int swapdims=transpose.int transpose_copy.int=transpose.int
        select_copy.int=select.int slice_copy.Tensor=slice.Tensor narrow_copy=narrow
        unbind_copy.int=unbind.int unsafe_chunk=chunk unsafe_split.Tensor=split.Tensor
        split=split_with_sizes split.sizes=split_with_sizes split_with_sizes_copy=split_with_sizes
        unsafe_split_with_sizes=split_with_sizes _unsafe_index.Tensor=index.Tensor
        _adaptive_avg_pool2d=adaptive_avg_pool2d _adaptive_avg_pool3d=adaptive_avg_pool3d
        grid_sampler_2d=grid_sampler grid_sampler_3d=grid_sampler
        max_pool1d_with_indices=max_pool1d max_pool2d_with_indices=max_pool2d
        max_pool3d_with_indices=max_pool3d log_sigmoid_forward=log_sigmoid
        native_layer_norm=layer_norm _fused_rms_norm=rms_norm _weight_norm_interface=_weight_norm
    """),
    **_each(
        "Tensor Scalar",
        """
        subtract=sub multiply=mul divide=div greater=gt greater_equal=ge less=lt less_equal=le not_equal=ne
        __and__=bitwise_and __or__=bitwise_or __xor__=bitwise_xor
        """,
    ),
    **_each("Tensor_mode Scalar_mode", "divide=div"),
    **_each("int intlist", "moveaxis=movedim"),
}
"""Each takes its operands in the same order, with the same defaults."""


@rule(ALIASES)
def alias(b: Speller, call: Match) -> Replacement:
    return b.instead(f"aten.{ALIASES[call.op.name.removeprefix('aten.')]}", *call.op.operands)


@rule("_softmax _log_softmax")
def softmax(b: Speller, call: Match) -> Replacement:
    name = f"aten.{call.op.name.removeprefix('aten._')}.int"
    return None if call.half_to_float else b.instead(name, *call.op.operands[:2])


@rule("arange.start arange.start_step")
def short_range(b: Speller, call: Match) -> Replacement:
    """The element type is spelled out by now, so it does not matter which of the bounds are floats."""
    has_step = call.op.name.endswith("step")
    if (has_step and call.step != 1) or call.layout is not None or call.dtype is None:
        return None
    if call.start == 0:
        return b.instead("aten.arange", call.end, call.dtype)
    return b.instead("aten.arange.start", call.start, call.end, call.dtype) if has_step else None


@rule("sum.dim_IntList mean.dim")
def whole_reduction(b: Speller, call: Match) -> Replacement:
    is_whole = call.dim in (None, []) and not call.keepdim
    return b.instead(call.op.schema.base_name, call.self, call.dtype) if is_whole else None


@rule("var.correction std.correction")
def spread(b: Speller, call: Match) -> Replacement:
    if call.correction not in (None, 0, 1):
        return None
    name, unbiased = call.op.schema.base_name, call.correction != 0
    if call.dim is None and not call.keepdim:
        return b.instead(name, call.self, unbiased)
    return b.instead(f"{name}.dim", call.self, call.dim, unbiased, call.keepdim)
