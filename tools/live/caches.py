"""The key-value caches of Hugging Face's transformers, which is never imported here.

A cache counts as a list of layers. Each is a key and a value, and then any of cross attention.
"""

import copy
from typing import Any

from ...support.diagnostics import CompileError

_WITHOUT_CACHE = "pass a DynamicCache(), or use_cache=False and no cache"


def _class_name(kind: type) -> str:
    """Empty for a class from elsewhere. A subclass may hold more state, or update it in another way."""
    return kind.__name__ if kind.__module__.partition(".")[0] == "transformers" else ""


def is_cache(value: object) -> bool:
    return any(_class_name(kind) == "Cache" for kind in type(value).__mro__)


def _parts(cache: Any) -> list[Any]:
    is_pair = _class_name(cache.__class__) == "EncoderDecoderCache"
    parts = [cache.self_attention_cache, cache.cross_attention_cache] if is_pair else [cache]
    for part in parts:
        if _class_name(part.__class__) != "DynamicCache":
            raise CompileError(f"a {type(part).__name__} cannot be an input or an output; {_WITHOUT_CACHE}")
        if not hasattr(part, "layer_class_to_replicate"):
            raise CompileError("a DynamicCache needs transformers 4.56 or newer")
        for layer in part.layers:
            if _class_name(layer.__class__) not in ("DynamicLayer", "DynamicSlidingWindowLayer"):
                raise CompileError(
                    f"a cache with a {type(layer).__name__} holds more than keys and values, and cannot be "
                    "an input or an output; pass use_cache=False and no cache"
                )
    return parts


def lacks_layers(cache: Any) -> bool:
    """Such a cache gets its layers from the first call."""
    return any(not part.layers for part in _parts(cache))


def layers_of(cache: Any) -> list[tuple[Any, ...]]:
    """None stands for the tensors of a layer that is still empty."""
    parts = _parts(cache)
    return [
        tuple(each for part in parts for each in _tensors(part.layers[index : index + 1]))
        for index in range(max(len(part.layers) for part in parts))
    ]


def _tensors(found: list[Any]) -> tuple[Any, Any]:
    """An emptied layer can hold a placeholder of rank 1."""
    is_filled = found and found[0].keys is not None and found[0].keys.dim() > 1
    return (found[0].keys, found[0].values) if is_filled else (None, None)


def with_layers(cache: Any, layers: list[tuple[Any, ...]]) -> Any:
    """A cache like this one that holds those tensors, and shares nothing that a call changes."""
    parts = [
        _filled(part, [layer[2 * index : 2 * index + 2] for layer in layers])
        for index, part in enumerate(_parts(cache))
    ]
    return parts[0] if len(parts) == 1 else type(cache)(*parts)


def _filled(part: Any, pairs: list[tuple[Any, ...]]) -> Any:
    part = copy.copy(part)
    part.layers = [copy.copy(layer) for layer in part.layers]
    for index, (keys, values) in enumerate(pairs):
        if index == len(part.layers) and part.layer_class_to_replicate is not None:
            part.layers.append(part.layer_class_to_replicate())
        if keys is None and values is None:
            continue
        if keys is None or values is None:
            raise CompileError(f"layer {index} of the cache needs a spec for both its key and its value")
        layer = part.layers[index]
        if layer.is_sliding:
            raise CompileError(
                "a cache with sliding-window layers cannot be an input, since it also counts the tokens that "
                "it has dropped; pass a DynamicCache() without a config, which keeps them all"
            )
        layer.lazy_initialization(keys, values)
        layer.keys, layer.values = keys, values
    return part


def read_lengths_from_shapes(cache: Any) -> None:
    """A layer asks whether it is empty before it reads its length. That branch would cost further exports."""
    for layer in _parts(cache)[0].layers:
        if _tensors([layer])[0] is not None and not layer.is_sliding:
            layer.get_seq_length = lambda layer=layer: layer.keys.shape[-2]


def with_layer_count(cache: Any, count: int) -> Any:
    layers = layers_of(cache)
    return with_layers(cache, layers + [(None,) * 4] * (count - len(layers)))
