"""`--remove-ops` on models of every format."""

import io

import numpy as np
import onnx
import pytest
import torch

import torchdown
from support.caffe2_nets import convert, net, op
from support.harness import save
from support.onnx_graphs import assert_close, op_types, run

X = np.float32([[1, -2, 3]])


@torch.library.custom_op("remove_test::probe", mutates_args=())
def probe(x: torch.Tensor) -> torch.Tensor:
    return x.clone()


probe.register_fake(torch.empty_like)


class Model(torch.nn.Module):
    def forward(self, x):
        y = torch.nn.functional.dropout(torch.ops.remove_test.probe(x), 0.5, training=True)
        return torch.relu_(y + 1).sin()


def converted(content, remove_ops):
    torchdown.convert(io.BytesIO(content), output := io.BytesIO(), ["f32[1,3]"], remove_ops=remove_ops)
    return onnx.load_from_string(output.getvalue())


@pytest.mark.parametrize("how", ["script", "export"])
@pytest.mark.parametrize(
    "names",
    [["remove_test::probe", "aten.dropout", "aten.relu"], ["probe", "aten::dropout", "onnx.Relu"]],
)
def test_pytorch_model(how, names, recwarn):
    model = converted(save(Model(), (torch.from_numpy(X),), how), names)
    assert op_types(model) == ["Add", "Sin"]
    assert_close(run(model, X), [np.sin(X + 1)])
    assert not [each for each in recwarn if "remove" in str(each.message)]


def test_onnx_model():
    model = convert(net([op("Relu", "x", "y"), op("Sin", "y", "y")], "x", "y"), ["f32[1,3]"])
    assert op_types(converted(model.SerializeToString(), ["Relu"])) == ["Sin"]


def test_a_caffe2_type_does_not_match_what_other_ops_are_lowered_to():
    predict = net([op("Swish", "x", "y"), op("Sigmoid", "y", "y")], "x", "y")
    assert op_types(convert(predict, ["f32[3]"], remove_ops=["Sigmoid"])) == ["Sigmoid", "Mul"]
    assert op_types(convert(predict, ["f32[3]"], remove_ops=["onnx.Sigmoid"])) == ["Mul"]


def test_a_name_that_matches_nothing_is_warned_about_once(recwarn):
    convert(net([op("Relu", "x", "y")], "x", "y"), ["f32[3]"], remove_ops=["Droput", "onnx.Identiy"])
    messages = [str(each.message) for each in recwarn if "remove" in str(each.message)]
    assert messages == [f"there is no operator {name} to remove" for name in ("Droput", "onnx.Identiy")]
