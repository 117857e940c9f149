"""Quantized networks that are deep enough for a flip to the next level to spread."""

import warnings

import torch
from torch import nn
from torch.ao import quantization

from support.harness import f32, save


def deep(layer, depth=12):
    """It keeps the size of a signal, and so that of an error."""
    torch.manual_seed(0)
    layers = [layer() for _ in range(depth)]
    for each in layers:
        nn.init.orthogonal_(each.weight)
    return layers


def calibrated(layers, config, example, *, fake=False):
    model = nn.Sequential(quantization.QuantStub(), *layers, quantization.DeQuantStub()).train(fake)
    with warnings.catch_warnings(action="ignore"):
        model.qconfig = config()
        model = (quantization.prepare_qat if fake else quantization.prepare)(model)
        model(example)
        return model.apply(quantization.disable_observer).eval() if fake else quantization.convert(model)


def convolutions(depth=10):
    return deep(lambda: nn.Conv2d(16, 16, 3, padding=1), depth)


def static_archive(depth=10, size=16):
    example = f32(8, 16, size, size) * 2
    model = calibrated(convolutions(depth), lambda: quantization.get_default_qconfig("x86"), example)
    return save(model, [f32(2, 16, size, size)])
