"""Linear layers."""

from xdsl.ir import Operation

from ...core.builder import Builder
from ...core.table import Several, handles
from ...core.values import Value
from .packed import pack, state_of


def linear_weights(packed: Value) -> tuple[Value, Value]:
    """The weight, which is quantized unless it was packed as f16, and the bias or None."""
    weight, bias = state_of(packed, 2)
    return weight, bias


@handles("quantized.linear_prepack")
def prepack(b: Builder, op: Operation, weight: Value, bias: Value = None) -> Value:
    return pack(b, op, (weight, bias))


@handles("quantized.linear_unpack")
def unpack(packed: Value) -> Several:
    return Several(linear_weights(packed))
