"""Rounding a matrix to few bits."""

import numpy as np
import pytest

from torchdown.ir.rounding import round_matrix
from torchdown.support.dtypes import DType


def normal(*shape):
    return np.random.default_rng(0).standard_normal(shape, np.float32)


def restored(matrix, bits, block=32, scale_type=DType.BF16):
    """The weights that the parts stand for, and the step of each."""
    levels, scales, zeros, factors = (
        x.astype(np.float64) for x in round_matrix(matrix, bits, block, scale_type)
    )
    assert (min(levels.min(), zeros.min()) >= 0 and max(levels.max(), zeros.max()) <= 15) or bits == 8
    scales, zeros = (np.repeat(x, block, 0)[: len(matrix)] for x in (scales, zeros))
    return (levels - zeros) * scales * factors[:, None], scales * factors[:, None]


def nearest(matrix):
    """Sixteen levels across the range of each block of 32."""
    blocks = matrix.reshape(-1, 32, matrix.shape[1])
    low = np.minimum(blocks.min(1, keepdims=True), 0)
    step = (np.maximum(blocks.max(1, keepdims=True), 0) - low) / 15
    zero = np.rint(-low / step)
    return ((np.clip(np.rint(blocks / step) + zero, 0, 15) - zero) * step).reshape(matrix.shape)


@pytest.mark.parametrize("shape", [(32, 1), (33, 7), (300, 270), (64, 2100)])
@pytest.mark.parametrize("size", [1e-12, 1, 1e12])
def test_eight_bits_are_within_half_a_step(shape, size):
    matrix = normal(*shape) * size
    for block, scale_type in ((32, DType.BF16), (len(matrix), DType.F32)):
        found, steps = restored(matrix, 8, block, scale_type)
        assert (abs(found - matrix) <= 0.5001 * steps).all()
        assert np.linalg.norm(found - matrix) < 0.01 * np.linalg.norm(matrix.astype(np.float64))


@pytest.mark.parametrize("shift", [0, 3, -3])
def test_four_bits_beat_the_nearest_level(shift):
    matrix = normal(320, 300) + shift
    assert np.square(restored(matrix, 4)[0] - matrix).sum() < 0.95 * np.square(nearest(matrix) - matrix).sum()


def test_the_small_weights_of_a_large_input_survive():
    matrix = normal(64, 50)
    matrix[5] /= 40
    assert not nearest(matrix)[5].any()
    assert np.linalg.norm(restored(matrix, 4)[0][5] - matrix[5]) < 0.12 * np.linalg.norm(matrix[5])


@pytest.mark.parametrize("bits", [4, 8])
def test_zeros_stay_zeros(bits):
    matrix = normal(70, 40) + 1
    matrix[::3] = matrix[:, 3] = matrix[32:64, 5] = 0
    found = restored(matrix, bits)[0]
    assert not found[matrix == 0].any()
    assert np.linalg.norm(found - matrix) < 0.1 * np.linalg.norm(matrix)
    assert not restored(0 * matrix, bits)[0].any()


def test_a_scale_too_small_for_f16_is_not_zero():
    matrix = (normal(64, 8) * 1e-6).astype(np.float16)
    assert (
        abs(restored(matrix, 8, 32, DType.F16)[0] - matrix).max() <= np.finfo(np.float16).smallest_subnormal
    )
