"""Compare programs on quantized tensors with PyTorch: to within one step, and mostly exactly."""

import contextlib
import copy

import numpy as np
import pytest
import torch

from support.harness import convert, leaves, load, run, save, specs_of


def q(x, scale=0.0231, zero_point=117, dtype=torch.quint8):
    return torch.quantize_per_tensor(x, scale, zero_point, dtype)


def weight(*shape, axis=None, zero_point=0):
    """It has 7 bits, since PyTorch's kernels saturate with 8 on a CPU without VNNI."""
    levels = torch.randint(-60, 61, shape, dtype=torch.int8)
    if axis is None:
        return torch._make_per_tensor_quantized_tensor(levels, 0.0071, zero_point)
    scales = torch.rand(shape[axis], dtype=torch.float64) * 0.005 + 0.004
    return torch._make_per_channel_quantized_tensor(
        levels, scales, torch.full([shape[axis]], zero_point), axis
    )


@contextlib.contextmanager
def engine(name):
    before, torch.backends.quantized.engine = torch.backends.quantized.engine, name
    try:
        yield
    finally:
        torch.backends.quantized.engine = before


def _flat(result):
    return [x for item in result for x in _flat(item)] if isinstance(result, tuple | list) else [result]


def assert_within_a_step(got, want, step, exact=0.97):
    assert (got.dtype, got.shape) == (want.dtype, want.shape)
    steps = np.abs(got.astype(np.float64) - want) / step
    assert steps.max(initial=0) < 1.01
    assert (steps > 0.01).sum() <= max(1, (1 - exact) * steps.size) * (exact < 1)


def agree(function, *args, exact=0.97, dims=("static",), **options):
    """Trace a function whose results may be quantized. `exact` is the share that must be the very level."""

    def opened(*args):
        results = _flat(function(*args))
        return tuple(y for x in results for y in ((x.dequantize(), x.int_repr()) if x.is_quantized else (x,)))

    steps = [
        step
        for x in _flat(function(*copy.deepcopy(args)))
        for step in ((_step(x), 1) if x.is_quantized else (None,))
    ]
    archive = save(opened, args)
    want = leaves(load(archive)(*copy.deepcopy(args)))
    for spelling in dims:
        model = convert(archive, specs_of(args, spelling), **options)
        for actual, expected, step in zip(run(model, args), want, steps, strict=True):
            if step is None:
                np.testing.assert_allclose(actual, expected, rtol=1e-6, strict=True)
            else:
                assert_within_a_step(actual, expected, step, exact)
    return model


def _step(x):
    return x.q_scale() if x.qscheme() == torch.per_tensor_affine else float(x.q_per_channel_scales().max())


def quantized_table(*args, exact=0.97, dims=("static", "unknown"), **functions):
    """A test that checks each function on these arguments."""

    @pytest.mark.parametrize("function", functions.values(), ids=list(functions))
    def test(function):
        agree(function, *args, exact=exact, dims=dims)

    return test
