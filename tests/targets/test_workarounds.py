"""Each workaround mends a fault that is really there, in just the versions that it names.

When a new runtime makes one of these fail, add its version to `seen_in`, or find that the workaround can go.
To try another version: `pip install --no-deps --target DIR onnxruntime==1.20.1`, and `PYTHONPATH=DIR pytest`.
"""

import faulthandler
import multiprocessing
import os
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime
import pytest

from support.onnx_graphs import build, op_types, serialized
from torchdown import DType
from torchdown.dialects import onnx
from torchdown.ir import program
from torchdown.targets.onnxruntime import CPU
from torchdown.transforms.onnx.legalize import legalize

VERSION = onnxruntime.__version__.rpartition(".")[0]
RANDOM = np.random.default_rng(0)


class Case(NamedTuple):
    function: object
    inputs: list
    want: object
    tolerance: float = 1e-5
    dims: str = "static"
    threads: int = 1


def ones(*shape, dtype=np.float32):
    return np.ones(shape, dtype)


def nearly_a_layer_norm(b, x):
    centered = x - b.ReduceMean(x, [-1])
    deviation = b.Sqrt(b.ReduceMean(b.Pow(centered, 4), [-1]) + 1e-5)
    return -(centered / deviation * b.constant([1.0, 2]) + b.constant([1.0, 0]))


def rms_norm(b, x, epsilon):
    return -(b.constant([1.0, 2], x.dtype) * (x / b.Sqrt(b.ReduceMean(b.Pow(x, 2), [x.rank - 1]) + epsilon)))


def masked_pool(b, x):
    return b.MaxPool(b.Log(x), kernel_shape=[2, 2])


def scaled_convolution(b, x):
    return b.Conv(x, np.float16([[[[1000]]]])) * np.float16([[[1000]]])


def instance_norm(b, x):
    return b.InstanceNormalization(x, [1.0], [0.0])


def product_in_used_memory(b, x, y):
    """The result gets the buffer of the roots, which are NaN."""
    return -b.MatMul(y, b.Slice(b.Sqrt(x), [0], [0], [1]))


def two_draws(b, x):
    def draw():
        return b.branch(x > 0, lambda: [b.RandomUniformLike(x)], lambda: [x])[0]

    return b.Equal(draw(), draw())


def on_grid(b, x, scale, zero=0, **axis):
    parameters = np.float32(scale), np.uint8(zero)
    return b.DequantizeLinear(b.QuantizeLinear(x, *parameters, **axis), *parameters, **axis)


def weight(b, levels, scale=1, zero=0, **axis):
    return b.DequantizeLinear(b.constant(np.int8(levels)), np.float32(scale), np.int8(zero), **axis)


def small_and_large_weights(b, x):
    return on_grid(b, b.Gemm(on_grid(b, x, 1), np.float32([[100], [0.1]])), 1)


def scales_along_the_sum(b, x):
    return on_grid(b, b.Conv(on_grid(b, x, 1), weight(b, ones(2, 2, 1), [1, 3], [0, 0], axis=1)), 1)


def moved_and_read_in_a_branch(b, x):
    y = b.Transpose(on_grid(b, x, 1) + 0.0)
    return b.branch(b.ReduceMax(x, keepdims=0) > 0, lambda: [-y], lambda: [b.Sin(y)])


def dilated_average(b, x):
    return on_grid(b, b.AveragePool(on_grid(b, x, 1), kernel_shape=[2], dilations=[2]), 1)


TENTHS = np.full(2**21, 0.1, np.float32)
TOTAL = TENTHS.sum(dtype=np.float64)
SQUARE = np.float32([[1, 2], [3, 4]])
SIGNAL = RANDOM.normal(size=(1, 4001, 1)).astype(np.float32)
SPECTRUM = np.fft.fft(SIGNAL.astype(np.float64), axis=1)
FLAT = (100 + RANDOM.uniform(size=(1, 1, 2**21))).astype(np.float32)
STANDARD = (FLAT - FLAT.mean(dtype=np.float64)) / np.sqrt(FLAT.var(dtype=np.float64) + 1e-5)

CASES = {
    "requantized_layer": Case(small_and_large_weights, [np.float32([[0, 200]])], [[20.0]]),
    "unfit_factors": Case(scales_along_the_sum, [ones(1, 2, 1)], [[[4.0], [4]]]),
    "negative_scale": Case(lambda b, x: on_grid(b, b.Relu(x), -1), [np.float32([-3])], [0.0]),
    "carried_into_a_subgraph": Case(moved_and_read_in_a_branch, [SQUARE], -SQUARE.T),
    "carried_as_u8": Case(
        lambda b, x: b.Transpose(b.DequantizeLinear(x, 1.0) + 0.0), [np.int32([[-3, 999]])], [[-3.0], [999]]
    ),
    "quantized_activations": Case(
        lambda b, x: b.MatMul(x, weight(b, np.eye(64))), [FLAT[0, :, :64] - 100], FLAT[0, :, :64] - 100
    ),
    "two_grids_in_a_row": Case(lambda b, x: on_grid(b, on_grid(b, x, 10), 1), [np.float32([13])], [10.0]),
    "unfit_grids": Case(
        lambda b, x: on_grid(b, b.Sigmoid(on_grid(b, x, 1)), [0.5, 0.25], [0, 0], axis=0),
        [ones(2) * 0],
        [0.5, 0.5],
    ),
    "quantized_average": Case(dilated_average, [ones(1, 1, 4) * 8], [[[8.0, 8]]]),
    "saturating_fusion": Case(
        lambda b, x: b.MatMul(on_grid(b, x, 1), weight(b, ones(4, 2) * 127)),
        [ones(2, 4) * 255],
        ones(2, 2) * 4 * 255 * 127,
    ),
    "saturating_product": Case(
        lambda b, x: b.MatMulInteger(x, ones(4, 2, dtype=np.int8) * 127),
        [ones(2, 4, dtype=np.uint8) * 255],
        ones(2, 2, dtype=np.int32) * 4 * 255 * 127,
    ),
    "empty_batch": Case(
        lambda b, x: b.several("GRU", 2, b.Sin(x), ones(1, 6, 3), ones(1, 6, 2), hidden_size=2)[0],
        [ones(5, 0, 3)],
        ones(5, 1, 0, 2),
        dims="unknown",
    ),
    "empty_contraction": Case(
        lambda b, x: b.Einsum(b.Sin(x), b.Cos(x), equation="abc,adc->abd"),
        [ones(0, 3, 4)],
        ones(0, 3, 3),
        dims="unknown",
    ),
    "empty_instances": Case(
        lambda b, x: instance_norm(b, b.Sin(x)), [ones(2, 1, 0)], ones(2, 1, 0), dims="unknown"
    ),
    "empty_rows": Case(
        lambda b, x, scale: b.LayerNormalization(x, scale), [ones(2, 0), ones(0)], ones(2, 0), dims="unknown"
    ),
    "long_reduction": Case(lambda b, x: b.ReduceSum(x, keepdims=0), [TENTHS], TOTAL),
    "long_average": Case(lambda b, x: b.GlobalAveragePool(x), [TENTHS[None, None]], [[[0.1]]]),
    "long_dot_product": Case(lambda b, x, y: b.MatMul(x, y), [TENTHS, ones(2**21)], TOTAL),
    "running_sum": Case(lambda b, x: b.CumSum(x, 0), [TENTHS], TENTHS.cumsum(dtype=np.float64)),
    "long_normalization": Case(instance_norm, [FLAT], STANDARD, 1e-4),
    "exact_sum": Case(lambda b, x: b.ReduceSum(x), [np.array([2**60, 1])], [2**60 + 1]),
    "exact_product": Case(lambda b, x: b.ReduceProd(x), [np.array([2**60 + 1, 1, 3])], [3 * 2**60 + 3]),
    "exact_power": Case(lambda b, x: b.Pow(3, x), [np.array([39])], [3**39]),
    "zero_divisor": Case(
        lambda b, x: b.branch(x > 9, lambda: [b.Div(x, 0)], lambda: [-x])[0], [np.array(3)], -3
    ),
    "repeated_coordinates": Case(
        lambda b, x, rows: b.ScatterND(x, rows, b.Expand(x, [2**16, 64]), reduction="add"),
        [ones(1, 64), np.zeros((2**16, 1), np.int64)],
        ones(1, 64) + 2**16,
        threads=4,
    ),
    "negative_axes": Case(lambda b, x: b.ReduceSum(x, [-1]), [ones(0, 3)], ones(0, 1), dims="unknown"),
    "long_output_padding": Case(
        lambda b, x: b.ConvTranspose(x, ones(1, 1, 2), dilations=[2], output_padding=[1]),
        [ones(1, 1, 3)],
        [[[1.0, 1, 2, 1, 1, 0]]],
    ),
    "far_coordinates": Case(
        lambda b, x, grid: b.GridSample(x, grid, padding_mode="border"),
        [np.float32([[[[1, 2]]]]), np.float32([[[[1e30, 0]]]])],
        [[[[2.0]]]],
    ),
    "inexact_dft": Case(
        lambda b, x: b.DFT(x, None, 1), [SIGNAL], np.concatenate([SPECTRUM.real, SPECTRUM.imag], -1), 1e-4
    ),
    "expand_to_nothing": Case(lambda b, x: b.expand(-x, [0]) + x, [ones(3, 1)], ones(3, 0), dims="named"),
    "range_as_indices": Case(
        lambda b, x, step: b.Gather(x, b.Range(0, -2, step)), [np.float32([1, 2, 3]), np.array(-1)], [1.0, 3]
    ),
    "matrix_times_vector": Case(
        lambda b, x, y: -b.MatMul(b.Transpose(x) * 2, y), [SQUARE, np.float32([1, 0])], [-2.0, -4]
    ),
    "cast_before_transposing": Case(
        lambda b, x: b.MatMul(b.cast(b.Transpose(x, perm=[1, 0, 2]), DType.F32), ones(4, 5)),
        [ones(2, 3, 4, dtype=np.float64)],
        ones(3, 2, 5) * 4,
    ),
    "one_over": Case(lambda b, x: -(b.Div(1, x) * (x + 9)), [np.array([3])], [0]),
    "relu_before_clip": Case(lambda b, x: -b.Clip(b.Relu(x - 3), -2, 1), [np.array([0.0, 5])], [0.0, -1]),
    "nearly_a_layer_norm": Case(nearly_a_layer_norm, [np.float32([[0, 4]])], [[-0.5, -1]]),
    "epsilon_of_a_norm": Case(rms_norm, [ones(1, 2), ones(1) * 3], [[-0.5, -1]]),
    "scale_of_a_norm": Case(lambda b, x: rms_norm(b, x, 3), [ones(1, 1)], [[-0.5, -1]]),
    "keep_rounding_to_f16": Case(lambda b, x: b.Equal(x + 1, x), [np.float16([2048])], [True]),
    "unfused_in_f32": Case(scaled_convolution, [np.float16([[[[2**-10]]]])], [[[[976.5]]]], 1e-3),
    "tiny_term": Case(lambda b, x: b.Log(-x + 1e-100), [np.zeros(1)], [np.log(1e-100)]),
    "factor_near_one": Case(lambda b, x: b.Log(-x * (1 + 1e-9)) * 1e9, [-np.ones(1)], [1.0]),
    "pool_of_masked": Case(masked_pool, [ones(1, 1, 2, 2) * 0], [[[[-np.inf]]]]),
    "small_sigmoid": Case(lambda b, x: b.Log(b.Sigmoid(x)), [np.array([-40.0])], [-40.0]),
    "scatter_of_narrow_types": Case(
        lambda b, x: b.ScatterElements(x, [0, 0], x, reduction="add"), [np.float16([1, 2])], [4.0, 2]
    ),
    "wide_pads": Case(
        lambda b, x: b.MaxPool(x, kernel_shape=[2], dilations=[3], pads=[2, 2]),
        [ones(1, 1, 5)],
        ones(1, 1, 6),
    ),
    "nan_in_order": Case(
        lambda b, x: b.several("TopK", 2, x, [5], largest=0)[1],
        [np.float32([np.nan, np.inf, 2, np.nan, 1])],
        np.int64([4, 2, 1, 0, 3]),
    ),
    "root_of_infinity": Case(
        lambda b, x: b.Sqrt(x), [np.float32([np.inf, 4] * 8)], np.float32([np.inf, 2] * 8)
    ),
    "uneven_counted_pads": Case(
        lambda b, x: b.AveragePool(x, kernel_shape=[3, 3], pads=[1, 0, 1, 0], count_include_pad=1),
        [ones(1, 1, 2, 3) * 3],
        ones(1, 1, 2, 1) * 2,
    ),
    "pad_before_pooling": Case(
        lambda b, x: b.MaxPool(b.Pad(x, [0, 0, 1, 0, 0, 0]), kernel_shape=[2]),
        [-ones(1, 1, 2)],
        [[[0.0, -1]]],
    ),
    "transposed_doubles": Case(
        lambda b, x: b.MatMul(b.Transpose(x), x), [np.float64(SQUARE)], SQUARE.T @ SQUARE
    ),
    "product_without_terms": Case(
        product_in_used_memory, [-ones(2, 3, 3), ones(3, 0)], 0 * ones(2, 3, 3), dims="unknown"
    ),
    "bias_without_terms": Case(
        lambda b, x, y, bias: b.Gemm(x, y, bias, beta=0.5), [ones(2, 0), ones(0, 3), ones(3)], ones(2, 3) / 2
    ),
    "quantized_softmax": Case(
        lambda b, x: b.QuantizeLinear(b.Softmax(on_grid(b, x, 1)), np.float32(1 / 256), np.uint8(0)),
        [ones(0, 4)],
        ones(0, 4, dtype=np.uint8),
        dims="unknown",
    ),
    "equal_draws": Case(two_draws, [ones()], False),
    "sign_of_zero": Case(lambda b, x: 1 / b.Where(x < 1, x, 1), [np.float32([-0.0])], [-np.inf]),
}
NOT_WRONG = {"slow_dft", "sum_before_layer_norm"}


def without(name):
    def others(workarounds):
        return [each for each in workarounds if each.name != name]

    guards = [others(group) for group in CPU.guards]
    return CPU._replace(guards=guards, repairs=others(CPU.repairs), precautions=others(CPU.precautions))


def compare_and_exit(model, case, runs):
    faulthandler.disable()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = case.threads
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    feeds, want = {port.name: x for port, x in zip(session.get_inputs(), case.inputs)}, np.asarray(case.want)
    for _ in range(runs):
        (got,) = session.run(None, feeds)
        assert got.shape == want.shape
        if want.dtype.kind == "f":
            np.testing.assert_allclose(got, want, case.tolerance, case.tolerance)
        else:
            np.testing.assert_array_equal(got, want)
    os._exit(0)


def is_right(case, target, runs=1):
    """In a process of its own, which the fault may end."""
    module = build(case.function, *case.inputs, dims=case.dims)
    legalize(module, target=target)
    process = multiprocessing.get_context("fork").Process(
        target=compare_and_exit, args=(serialized(module), case, runs)
    )
    process.start()
    process.join()
    return process.exitcode == 0


def has_avx2_alone():
    listing = Path("/proc/cpuinfo")
    flags = listing.read_text() if listing.exists() else ""
    return "avx2" in flags and "vnni" not in flags


def each_of(workarounds):
    return pytest.mark.parametrize("workaround", workarounds, ids=lambda each: each.name)


@each_of([each for each in CPU.workarounds if each.name not in NOT_WRONG])
def test_the_fault_is_there_without_it(workaround):
    case, is_named = CASES[workaround.name], VERSION in workaround.seen_in.split()
    if workaround.name.startswith("saturating") and not has_avx2_alone():
        pytest.skip("this processor does not saturate")
    runs = 1 if case.threads == 1 else 1000  # Threads need not collide at once. The first wrong run ends it.
    assert is_right(case, without(workaround.name), runs) != is_named


@each_of([each for each in CPU.workarounds if each.rule and each.name in CASES])
def test_the_fault_is_gone_with_it(workaround):
    assert is_right(CASES[workaround.name], CPU)


@each_of([each for each in CPU.workarounds if each.rule and each.name in CASES])
def test_it_is_not_applied_twice(workaround):
    case = CASES[workaround.name]
    module = build(case.function, *case.inputs, dims=case.dims)
    legalize(module)
    assert not legalize(module)


@each_of([each for group in (*CPU.guards, CPU.repairs) for each in group if each.name in CASES])
def test_a_model_from_an_onnx_file_does_not_get_it(workaround):
    case = CASES[workaround.name]
    module = build(case.function, *case.inputs, dims=case.dims)
    program.put(module, onnx.OPSET, onnx.BASE_OPSET)
    program.put(module, onnx.IR_VERSION, 9)
    nodes = op_types(serialized(module))
    legalize(module, 21)
    assert op_types(serialized(module)) == nodes


def test_each_has_a_name_of_its_own_and_a_reason():
    assert sorted(each.name for each in CPU.workarounds if each.reason) == sorted({*CASES, *NOT_WRONG})
