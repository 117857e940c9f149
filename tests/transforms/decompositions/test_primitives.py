"""The `prims::` operators against PyTorch's."""

import pytest
import torch

from support import harness
from support.decomposing import decomposed
from support.harness import bools, f32, i64, reseed
from torchdown import CompileError

reseed()
X, UNIT, WHOLE = f32(2, 3), f32(2, 3).sigmoid(), i64(2, 3, low=1, high=5)
PLAIN = {"dtype": torch.int32, "device": "cpu", "requires_grad": False}
_SPECIAL = (
    "bessel_i0 bessel_i0e bessel_i1 bessel_i1e bessel_j0 bessel_j1 spherical_bessel_j0 erfcx ndtri erf_inv"
)
_BEYOND_CORE = """erfc signbit digamma lgamma i0 special_i0e special_i1 special_i1e special_bessel_j0
    special_bessel_j1 special_spherical_bessel_j0 special_erfcx special_ndtri erfinv nextafter igamma igammac
    special_zeta gcd bitwise_left_shift bitwise_right_shift"""
ROWS = {
    "abs asinh atan ceil cos cosh erf erfc exp exp2 expm1 floor isfinite neg round sign signbit": [(X,)],
    "sin sinh tan tanh trunc clone view_of": [(X,)],
    f"acos asin atanh digamma lgamma log log10 log1p log2 reciprocal rsqrt sqrt {_SPECIAL}": [(UNIT,)],
    "acosh": [(UNIT + 1,)],
    "add sub mul atan2 eq ne ge gt le lt fmax fmin maximum minimum hypot nextafter": [(X, UNIT)],
    "div fmod remainder": [(X, UNIT), (WHOLE - 4, WHOLE)],
    "pow igamma igammac zeta": [(UNIT + 1, UNIT)],
    "bitwise_and bitwise_or bitwise_xor gcd shift_left shift_right_arithmetic": [(WHOLE * 6, WHOLE)],
    "bitwise_not": [(WHOLE,)],
    "where": [(bools(2, 3), X, UNIT)],
    "cat": [([X, UNIT], 1)],
    "fill": [(X, 2)],
    "reshape": [(X, [3, 2])],
    "rev transpose": [(X, [1, 0])],
    "collapse collapse_view": [(f32(5, 2, 7), 0, 1)],
    "squeeze": [(f32(1, 5, 1), [2])],
    "split_dim": [(f32(5, 6), 1, 2)],
    "broadcast_in_dim": [(f32(1, 3), [2, 4, 3, 2], [1, 2])],
    "convert_element_type": [(X * 9, torch.int32)],
    "device_put": [(X, "cpu")],
    "iota": [(4, {"start": 3, "step": -2, **PLAIN})],
    "full": [([2, 1], 3, PLAIN)],
    "full_like": [(X, 3, PLAIN)],
    "scalar_tensor": [(3, {"dtype": torch.float64, "device": "cpu"})],
    "sum amax amin prod": [(f32(5, 2, 7), [0, 2]), (X, [])],
    "var": [(f32(5, 2, 7), [0, 2], 1.0), (X, [], 0.0)],
}

test_primitives = decomposed(
    {" ".join(f"prims.{name}" for name in names.split()): calls for names, calls in ROWS.items()},
    keep=tuple(f"aten.{name}" for name in _BEYOND_CORE.split()),
)


def test_an_exported_program():
    def function(x):
        rows = torch.ops.prims.broadcast_in_dim(torch.ops.prims.sum(x, [1]), x.shape, [0])
        return torch.ops.prims.convert_element_type(torch.ops.prims.mul(rows, x), torch.float64)

    harness.check(function, (X,), via="export")


def test_a_write_through_a_view_is_not_lost():
    def function(x):
        y = x + 1
        view = torch.ops.prims.view_of(y)
        y.mul_(2)
        return view + 0

    with pytest.raises(CompileError, match="whether they share memory"):
        harness.check(function, (X,), via="export")
