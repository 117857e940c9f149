"""Convolutions and poolings, each under the name of its `torch.nn.functional`."""

from typing import Any

from ....ir import sizes
from ...building.matching import Match
from ...building.value import AtenValue
from .rules import Replacement, Speller, known, rule

_PLAIN = {count: f"aten.conv{count}d" for count in (1, 2, 3)}
_TRANSPOSED = {1: "aten.conv_transpose1d", 2: "aten.conv_transpose2d.input", 3: "aten.conv_transpose3d.input"}
_POOLS_1D = {f"aten.{name}_pool2d": f"aten.{name}_pool1d" for name in ("max", "avg", "adaptive_avg")}
_FOR_A_ROW = {"kernel_size": 1, "stride": 1, "padding": 0, "dilation": 1, "output_size": 1}


@rule("_convolution _convolution.deprecated convolution")
def convolution(b: Speller, call: Match) -> Replacement:
    x, weight, bias, stride, padding, dilation, _, output_padding, groups = call.op.operands[:9]
    if (count := call.weight.rank - 2) not in _PLAIN:
        return None
    if call.transposed:
        return b.instead(
            _TRANSPOSED[count], x, weight, bias, stride, padding, output_padding, groups, dilation
        )
    return b.instead(_PLAIN[count], x, weight, bias, stride, padding, dilation, groups)


@rule("_convolution_mode conv1d.padding conv2d.padding conv3d.padding")
def named_padding(b: Speller, call: Match) -> Replacement:
    """Where "same" needs an odd amount, the extra element at the end takes a `pad`."""
    x, count = call.input, call.weight.rank - 2
    if count not in _PLAIN or call.padding not in ("same", "valid"):
        return None
    amounts = [0] * count
    if call.padding == "same":
        spans = zip(call.weight.shape[2:], known(call.dilation) * count)
        amounts = [(size - 1) * step for size, step in spans if isinstance(size, int)]
    if len(amounts) != count:
        return None
    if any(amount % 2 for amount in amounts):
        x = b.aten.pad(x, [each for amount in reversed(amounts) for each in (0, amount % 2)])
    padding = [amount // 2 for amount in amounts]
    return b.instead(
        _PLAIN[count], x, call.weight, call.bias, call.stride, padding, call.dilation, call.groups
    )


def _between_unsqueeze_and_squeeze(b: Speller, call: Match, *names: str) -> tuple[Match, AtenValue] | None:
    """The layer whose result `call` squeezes, and its input without that axis."""
    layer = b.source(call.self, *names)
    view = layer and b.source(b.wrap(layer.op.operands[0]), "aten.unsqueeze")
    if layer and view and view.dim == call.dim and b.source(call.self, *names, sole_use=True):
        return layer, view.self
    return None


@rule("squeeze.dim")
def unbatched_convolution(b: Speller, call: Match) -> Replacement:
    found = _between_unsqueeze_and_squeeze(b, call, *_PLAIN.values(), *_TRANSPOSED.values())
    if not found or call.dim != 0 or found[1].rank != found[0].weight.rank - 1:
        return None
    layer, x = found
    return b.instead(layer.op.name, x, *layer.op.operands[1:])


@rule("squeeze.dim")
def pooling_of_a_row(b: Speller, call: Match) -> Replacement:
    found = _between_unsqueeze_and_squeeze(b, call, *_POOLS_1D)
    if not found or call.dim != call.self.rank - 2 or getattr(found[0], "divisor_override", None) is not None:
        return None
    layer, x = found
    operands: list[Any] = []
    for argument, operand in zip(layer.op.schema.arguments[1:], layer.op.operands[1:]):
        pair = known(b.wrap(operand)) if argument.name in _FOR_A_ROW else None
        if pair is not None and (len(pair) != 2 or pair[0] != _FOR_A_ROW[argument.name]):
            return None
        operands.append(operand if pair is None else pair[1:])
    return b.instead(_POOLS_1D[layer.op.name], x, *operands)


@rule("mean.dim")
def global_pooling(b: Speller, call: Match) -> Replacement:
    """`run_decompositions` lists the axes from the last. A pooling, unlike a mean, takes no empty image."""
    x, dims = call.self, [] if call.dim is None else known(call.dim)
    count = len(dims)
    if count not in (2, 3) or x.rank != count + 2 or dims != list(range(x.rank - 1, 1, -1)):
        return None
    if not call.keepdim or call.dtype is not None or not all(sizes.at_most(1, n) for n in x.shape[2:]):
        return None
    is_for_norm = b.source(x, "aten.pow.Tensor_Scalar")
    return None if is_for_norm else b.instead(f"aten.adaptive_avg_pool{count}d", x, [1] * count)
