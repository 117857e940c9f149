"""The methods of packed weights, which are written in C++, as the operators that give the same."""

from .emitter import Emitter, Value
from .library import Class

_LAYERS = {
    "LinearPackedParamsBase": "linear",
    "Conv2dPackedParamsBase": "conv2d",
    "Conv3dPackedParamsBase": "conv3d",
}
_UNPACKED = ("weight", "bias")
_OF_CONVOLUTIONS = ("stride", "padding", "output_padding", "dilation", "groups", "transpose")


def packed_method(emit: Emitter, owner: Class, name: str, packed: Value) -> Value | None:
    if not owner.is_packed or (layer := _LAYERS.get(owner.name.rpartition(".")[2])) is None:
        return None
    if name in (*_UNPACKED, "unpack"):
        pair = emit.operator(f"quantized::{layer}_unpack", [packed])
        return pair if name == "unpack" else emit.unpack(pair)[_UNPACKED.index(name)]
    if name not in _OF_CONVOLUTIONS or layer == "linear":
        return None
    setting = emit.operator(f"quantized::{layer}_{name}", [packed])
    return emit.truth(setting) if name == "transpose" else setting
