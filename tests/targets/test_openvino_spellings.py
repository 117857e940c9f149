"""What `--target openvino` makes of f64, ties and checks. The files run on ONNX Runtime here."""

import math

import onnx
import onnxruntime
import pytest
import torch

import torchdown
from support.harness import check, convert, f32, op_types, save


def scaled(x: torch.Tensor):
    n, m = x.size(0), x.size(1)
    products = [int(n * 1.4), int(n * 0.7), math.ceil(n * 1.1), math.floor((m - n) * 0.35), int(n * (1 / 3))]
    others = [int(n / m), math.floor((n - 3) / m + 1), math.floor(round(n / m)), int(max(n * 0.3, 1.0))]
    return torch.tensor(products + others + [int(math.sqrt(n)), math.ceil(n / m * 2)])


def with_f32_for_f64(model: onnx.ModelProto) -> bytes:
    for node in model.graph.node:
        if node.op_type == "Cast" and node.attribute[0].i == onnx.TensorProto.DOUBLE:
            node.attribute[0].i = onnx.TensorProto.FLOAT
    for tensor in model.graph.initializer:
        if tensor.data_type == onnx.TensorProto.DOUBLE:
            narrow = onnx.numpy_helper.to_array(tensor).astype("f")
            tensor.CopyFrom(onnx.numpy_helper.from_array(narrow, tensor.name))
    del model.graph.value_info[:]
    return model.SerializeToString()


@pytest.mark.parametrize(("target", "is_right"), [("openvino", True), ("onnxruntime", False)])
def test_scaled_sizes_do_not_need_f64(target, is_right):
    converted = convert(save(scaled, via="script"), ["f32[n,m]"], target=target)
    session = onnxruntime.InferenceSession(with_f32_for_f64(converted))
    inputs = [torch.empty(n, 6) for n in (*range(1, 200), *range(200, 9000, 35))]
    agreed = [session.run(None, {"x": x.numpy()})[0].tolist() == scaled(x).tolist() for x in inputs]
    assert all(agreed) == is_right


def resized(x: torch.Tensor):
    return torch.tensor(int(x.size(0) * (800 / x.size(1))))


def test_a_size_that_needs_f64_is_refused_unless_it_is_fixed():
    with pytest.raises(torchdown.CompileError, match="may be off by one since OpenVINO"):
        convert(save(resized, via="script"), ["f32[n,m]"], target="openvino")
    check(resized, (f32(3, 7),), via="script", target="openvino")


def test_a_model_that_computes_in_f64_is_refused_unless_f32_is_asked_for():
    archive = save(lambda x: (x.double() + 1e9 - 1e9).float(), (f32(3),))
    with pytest.raises(torchdown.CompileError, match=r"aten\.add.*OpenVINO does in f32; pass --dtype f32"):
        convert(archive, ["f32[n]"], target="openvino")
    assert "Sub" in op_types(convert(archive, ["f32[n]"], target="openvino", dtype="f32"))


def test_f64_that_is_constant_or_only_cast_is_not_refused():
    def waves(x):
        return (x.float() * torch.arange(3, dtype=torch.float64).sin().float()).cumsum(0)

    check(waves, (f32(2, 3).double(),), inputs=["f64[n,3]"], target="openvino")


def test_ties_stay_in_order_on_an_axis_too_long_for_one_key():
    def order(x):
        return x.sort(stable=True), x.sort(descending=True, stable=True)

    runs = ((f32(n).round().clamp(-1, 1).log() * -1,) for n in (9, 1, 0, 50000))  # With NaN and inf.
    check(order, *runs, inputs=["f32[n]"], target="openvino")


def guarded(x: torch.Tensor):
    assert x.size(0) % 2 == 0, "odd"
    return x.sin()


def test_a_check_fails_even_where_a_gather_takes_any_index():
    converted = check(guarded, (f32(4),), inputs=["f32[n]"], via="script", target="openvino")
    (gather,) = (node for node in converted.graph.node if "odd" in node.name + str(node.metadata_props))
    gather.input[1] = "zero"
    converted.graph.initializer.append(onnx.helper.make_tensor("zero", onnx.TensorProto.INT64, [], [0]))
    session = onnxruntime.InferenceSession(converted.SerializeToString())
    with pytest.raises(Exception, match="'step' value cannot be 0"):
        session.run(None, {"x": f32(3).numpy()})
