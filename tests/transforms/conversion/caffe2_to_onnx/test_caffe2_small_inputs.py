"""Inputs that are empty, or smaller than an operator asks for. The answers are those of Caffe2 1.7.1."""

import numpy as np
import pytest

from support.caffe2_nets import convert, net, op
from support.onnx_graphs import assert_close, run
from torchdown import CompileError

LARGEST = np.finfo(np.float32).max


def ones(*shape):
    return np.ones(shape, np.float32)


def model_of(operator, spec, outputs="y"):
    return convert(net([operator], "x", outputs), [spec])


@pytest.mark.parametrize("spec", ["f32[2,0]", "f32[n,m]"])
@pytest.mark.parametrize(
    ("operator", "expected"),
    [
        (op("ReduceMax", "x", "y", axes=[1]), -LARGEST * ones(2, 1)),
        (op("ReduceMin", "x", "y"), LARGEST * ones(1, 1)),
        (op("ReduceBackMax", "x", "y"), 0 * ones(2)),
        (op("ReduceFrontMax", "x", "y", num_reduce_dim=2), 0 * ones()),
        (op("DotProduct", "x x", "y"), ones(0)),
    ],
)
def test_an_empty_axis(operator, expected, spec):
    assert_close(run(model_of(operator, spec), ones(2, 0)), [expected], 0)


def test_top_k_pads_an_axis_that_turns_out_short():
    found = run(model_of(op("TopK", "x", "y i j", k=3), "f32[2,m]", "y i j"), np.float32([[1, 2], [4, 3]]))
    values, positions, flat = (each.tolist() for each in found)
    assert (values, positions) == ([[2, 1, 0], [4, 3, 0]], [[1, 0, -1], [0, 1, -1]])
    assert flat == [1, 0, -1, 2, 3, -1]


@pytest.mark.parametrize("op_type", ["MaxPool", "AveragePool"])
def test_pooling_over_four_axes_is_refused(op_type):
    with pytest.raises(CompileError, match="at most 3 dimensions, and .* has 4"):
        model_of(op(op_type, "x", "y", global_pooling=1), "f32[1,1,2,2,2,2]")


def test_a_reshape_fails_where_caffe2_would_give_another_shape():
    model = model_of(op("Reshape", "x", "y old", shape=[0, -1]), "f32[n,4,2]")
    assert run(model, ones(3, 4, 2))[0].shape == (3, 8)
    with pytest.raises(Exception, match="an input that is not empty"):
        run(model, ones(0, 4, 2))
    model = model_of(op("Reshape", "x", "y old", shape=[0, 8]), "f32[n,4,2]")
    assert len(model.graph.node) == 1 and run(model, ones(0, 4, 2))[0].shape == (0, 8)


def test_a_check_in_a_subnet_counts_only_if_that_runs():
    branch = op("If", "c", then_net=[op("Reshape", "x", "t old", shape=[0, -1]), op("Shape", "t", "y")])
    ops = [op("Shape", "x", "y"), op("While", "go", loop_net=[branch, op("Not", "go", "go")])]
    model = convert(net(ops, "x go c", "y"), ["f32[n,4]", "bool[]", "bool[]"])
    assert run(model, ones(3, 4), True, True)[0].tolist() == [3, 4]
    for flags in ((True, False), (False, True)):
        assert run(model, ones(0, 4), *flags)[0].tolist() == [0, 4]
    with pytest.raises(Exception, match="an input that is not empty"):
        run(model, ones(0, 4), True, True)


@pytest.mark.parametrize("op_type", ["MaxPool", "AveragePool"])
def test_legacy_pooling_fails_where_no_window_fits(op_type):
    model = model_of(op(op_type, "x", "y", kernel=3, stride=2, legacy_pad=3), "f32[1,1,h,w]")
    assert_close(run(model, ones(1, 1, 2, 6)), [ones(1, 1, 1, 3)])
    with pytest.raises(Exception, match="at least 2 along axis 2"):
        run(model, ones(1, 1, 1, 6))
