"""Text of format 1, as the first release printed it for examples/tiny.pt, converts as that file does."""

import io
from pathlib import Path

import numpy as np
import onnx
import pytest

import torchdown
from support.harness import assert_same, f32, run
from torchdown.ir.text import to_text

STORED = Path(__file__).parents[1] / "stored"
TINY = Path(__file__).parents[2] / "examples/tiny.pt"
OPTIONS = {
    "read": {},
    "specialized": {},
    "half_lowered": {},
    "opset_13": {"opset": 13},
    "outlined": {"outline": ["Conv2d"]},
    "extracted": {"extract": "features"},
}


def converted(model, **options):
    torchdown.convert(model, output := io.BytesIO(), **options)
    return onnx.load_from_string(output.getvalue())


@pytest.mark.parametrize("stage", OPTIONS)
def test_text_converts_as_its_model_does(stage):
    got, want = converted(STORED / f"tiny_{stage}.mlir", weights=[TINY]), converted(TINY, **OPTIONS[stage])
    assert [node.name for node in got.graph.node] == [node.name for node in want.graph.node]
    assert (got.opset_import, len(got.functions)) == (want.opset_import, len(want.functions))
    image = f32(1, 1, 8, 8)
    assert_same(run(got, (image,)), run(want, (image,)))


def test_it_is_printed_in_the_current_format():
    head = to_text(torchdown.load(STORED / "tiny_outlined.mlir", weights=[TINY])).partition("\n")[0]
    assert "torchdown.format = 2" in head and "history" not in head and "torchdown.outline" not in head


def test_its_mode_cannot_be_changed_once_it_is_specialized():
    with pytest.raises(torchdown.CompileError, match="mode of this IR has been set"):
        converted(STORED / "tiny_specialized.mlir", weights=[TINY], mode="eval")
    assert converted(STORED / "tiny_read.mlir", weights=[TINY], mode="eval").graph.node


@pytest.mark.parametrize(
    ("format", "mark", "dtype"), [(1, "", "float32"), (2, "{index = 0}", "float32"), (2, "", "float64")]
)
def test_only_a_constant_of_an_archive_stands_for_a_number(format, mark, dtype):
    text = f"""builtin.module attributes {{torchdown.format = {format}}} {{
      func.func @main(%x: tensor<2xi64>) -> !prim.tensor {{
        %half = prim.constant #prim.dense<f64[] [0.5]> {mark} : tensor<f64>
        %y = aten.add.Tensor(%x, %half) : !prim.tensor
        return %y : !prim.tensor
      }}
    }}"""
    assert_same(run(converted(text.encode()), [np.array([1, 2])]), [np.array([1.5, 2.5], dtype)])
