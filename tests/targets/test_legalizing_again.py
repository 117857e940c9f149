"""`onnx-legalize` changes nothing that is legal, and legalizes what a later pass has added."""

import io

import numpy as np
import pytest
from torch import nn

from support.harness import f32, save
from support.onnx_graphs import assert_close, build, run, write
from torchdown import DType, OnnxBuilder, load, rewrite, run_passes
from torchdown.ir import structure
from torchdown.ir.text import to_text
from torchdown.transforms.onnx.legalize import legalize

IMAGE = np.random.default_rng(0).normal(size=(2, 4, 6, 2)).astype(np.float32)
OPSETS = [13, 17, 20, 21]


def through_a_sequence_of_bf16(b, x):
    pair = b.SequenceConstruct(*[b.cast(x > 0, DType.BF16)] * 2)
    return b.cast(b.SequenceAt(pair, 1), DType.F32)


def pooled_regions(b, x):
    boxes = b.constant([[0.0, 0.0, 1.0, 4.0]])
    return b.RoiAlign(x, boxes, [0], coordinate_transformation_mode="output_half_pixel")


def sampled_in_bf16(b, x):
    half = b.cast(x, DType.BF16)
    return b.cast(b.GridSample(half, half, padding_mode="border"), DType.F32)


ADDED = {
    "repair_then_widening": sampled_in_bf16,
    "narrow_range": lambda b, x: b.Range(b.cast(b.ReduceMin(x, keepdims=0), DType.I16), 5, 1),
    "axes_as_input": lambda b, x: b.ReduceMean(x, [1, 2], keepdims=0),
    "newer_operator": lambda b, x: b.Gelu(x),
    "newer_attribute": lambda b, x: b.several("Split", 2, x, axis=1, num_outputs=2)[1],
    "renamed_mode": lambda b, x: b.GridSample(x, b.Tanh(x), mode="cubic"),
    "changed_default": lambda b, x: b.DFT(b.Gather(x, [0], axis=-1)),
    "lost_attribute": pooled_regions,
    "no_kernel": lambda b, x: b.cast(b.Relu(b.cast(x, DType.BF16)), DType.F32),
    "formula": lambda b, x: b.LayerNormalization(x, [1.0, 2.0]),
    "empty_guard": lambda b, x: b.Einsum(x, x, equation="abcd,aecd->be"),
    "two_guards": lambda b, x: b.InstanceNormalization(x, [1.0] * 4, [0.0] * 4),
    "retyped": through_a_sequence_of_bf16,
}


def assert_settled(module):
    text = to_text(module)
    assert not legalize(module)
    assert to_text(module) == text


@pytest.mark.parametrize("opset", OPSETS)
@pytest.mark.parametrize("name", ADDED)
def test_a_second_run_changes_nothing(name, opset):
    module = build(ADDED[name], IMAGE, dims="unknown", opset=opset)
    assert legalize(module)
    assert_settled(module)


def with_added(function, opset):
    """A module that was legalized, and in which a pass has then put `function` in place of a Neg."""
    module = build(lambda b, x: b.Neg(x), IMAGE, dims="named", opset=opset)
    legalize(module)
    rewrite(module, OnnxBuilder(), {"onnx.Neg": lambda b, op: [function(b, b.wrap(op.operands[0]))]})
    structure.verify(module)
    return module


@pytest.mark.parametrize("opset", OPSETS)
@pytest.mark.parametrize("name", ADDED)
def test_added_ops_are_legalized_like_the_others(name, opset):
    module = with_added(ADDED[name], opset)
    model, direct = write(module), write(build(ADDED[name], IMAGE, dims="named", opset=opset))
    assert [node.op_type for node in model.graph.node] == [node.op_type for node in direct.graph.node]
    assert_close(run(model, IMAGE), run(write(build(ADDED[name], IMAGE)), IMAGE), 1e-4)
    assert_settled(module)


def test_an_added_op_keeps_the_default_that_it_was_built_with():
    module = with_added(lambda b, x: b.RoiAlign(x, b.constant([[0.0, 0.0, 1.0, 4.0]]), [0]), 13)
    with pytest.raises(Exception, match="needs opset 16"):
        legalize(module)


def test_outlined_bodies_stay_as_they_are():
    """The shared body has lost the width that showed each sum to be short."""
    model = nn.Sequential(nn.LayerNorm(4), nn.Linear(4, 6), nn.LayerNorm(6)).eval()
    module = load(io.BytesIO(save(model, [f32(2, 4)])), ["f32[n,4]"])
    assert_settled(run_passes(module, "to-onnx,outline-scopes{classes=LayerNorm}"))
