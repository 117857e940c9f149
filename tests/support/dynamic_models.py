"""Models with dynamic or weight-only quantization, and their archives in each form."""

import io
import warnings

import torch
from torch.ao import quantization
from torch.ao.nn.quantized import dynamic

from support import harness

PER_TENSOR = quantization.default_dynamic_qconfig
PER_CHANNEL = quantization.per_channel_dynamic_qconfig
HALF = quantization.float16_dynamic_qconfig
FORMS = ("trace", "script", "frozen")

_CONVOLUTIONS = [f"Conv{kind}{rank}d" for kind in ("", "Transpose") for rank in (1, 2, 3)]


def quantize(model, qconfig=PER_TENSOR):
    """Every module that PyTorch can quantize so."""
    mapping = quantization.get_default_dynamic_quant_module_mappings()
    mapping |= {getattr(torch.nn, name): getattr(dynamic, name) for name in _CONVOLUTIONS}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return quantization.quantize_dynamic(model.eval(), dict.fromkeys(mapping, qconfig), mapping=mapping)


def save(model, args, form):
    if form != "frozen":
        return harness.save(model, args, form)
    stream = io.BytesIO()
    torch.jit.save(torch.jit.freeze(torch.jit.script(model).eval()), stream)
    return stream.getvalue()


def check(model, *runs, form="trace", **options):
    return harness.check_archive(save(model, runs[0], form), *runs, **options)


def largest_weight(model):
    """The element type of the constant with the most elements."""
    largest = max(model.graph.initializer, key=lambda tensor: torch.Size(tensor.dims).numel())
    return largest.DataType.Name(largest.data_type)
