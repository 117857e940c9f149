"""ONNX models of other producers, read and written again."""

import io

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper

import torchdown
from support import onnx_node_cases
from support.onnx_models import dims, load, names, parse, run, saved, to_bytes, to_model, weighted
from torchdown import CompileError
from torchdown.ir import program
from torchdown.ir.scopes import scope_of
from torchdown.ir.types import tensor_info

X = np.arange(6, dtype=np.float32).reshape(2, 3)
RELU = "net (float[n,3] x) => (float[n,3] y) { y = Relu(x) }"
TWO_INPUTS = "net (float[n,3] x, int64[1] k) => (float[n,m] y) { y, i = TopK(x, k) }"


def ops(module):
    return list(program.main_function(module).body.block.ops)[:-1]


def test_a_slice_of_the_node_cases_of_onnx():
    cases = onnx_node_cases.collect()
    hard = ("test_loop", "test_scan", "test_if", "test_optional", "test_string", "test_constant", "test_flex")
    chosen = [case for case in cases if case.name.startswith(hard) and "expanded" not in case.name]
    chosen += [case for case in cases[::60] if len(case.model.graph.node) < 20]
    outcomes = [onnx_node_cases.check(case, text=True) for case in chosen]
    outcomes += [onnx_node_cases.check(case, "to-onnx", constant_inputs=True) for case in chosen]
    assert outcomes.count("unchanged") > 0.95 * len(outcomes) > 100


def test_metadata_and_names_are_kept():
    model = parse(RELU, opset=9)
    model.doc_string, model.graph.doc_string, model.graph.input[0].doc_string = "größe", "graph", "input"
    model.producer_name, model.graph.node[0].name, model.graph.node[0].doc_string = "other", "relu1", "node"
    helper.set_model_props(model, {"labels": "cat\ndog"})
    model.graph.node[0].metadata_props.add(key="origin", value="layer")
    written = to_model(load(to_bytes(load(model), format="mlir").decode()))
    assert written.graph.node[0].metadata_props.pop(0).key == "namespace"
    model.graph.node[0].ClearField("domain")
    assert written.graph == model.graph
    assert (written.doc_string, written.producer_name) == ("größe", "other")
    assert list(written.metadata_props) == list(model.metadata_props)
    assert {each.domain: each.version for each in written.opset_import}[""] == 9


def test_reading_our_own_output_changes_nothing():
    first = to_bytes(load(weighted()))
    assert to_bytes(load(onnx.load_from_string(first))) == first


@pytest.mark.parametrize(
    ("name", "namespace", "scope"),
    [
        ("a", "Net/Sequential[features]/ReLU[1]", "Net/Sequential[features]/ReLU[1]"),
        ("a", ": m.Net/body: nn.Sequential/body.1: nn.ReLU/relu: aten.relu", "Net/Sequential[body]/ReLU[1]"),
        ("/layer1/layer1.0/act/Relu", "", "net/Module[layer1]/Module[0]/Module[act]"),
        ("Relu_7", "", "net"),
    ],
)
def test_scopes(name, namespace, scope):
    model = parse(RELU)
    model.graph.node[0].name = name
    model.graph.node[0].metadata_props.add(key="namespace", value=namespace)
    assert scope_of(ops(load(model))[0]) == scope


def test_declared_sizes_are_not_trusted():
    module = load(
        parse("""net (float[n,3] x) => (int64[2,count] y) <float[1,3] stale, int64[2,n] found> {
          stale = Relu(x)  found = NonZero(stale)  y = Neg(found) }""")
    )
    assert [str(tensor_info(op.results[0].type)) for op in ops(module)] == [
        "f32[n,3]",
        "i64[2,?]",
        "i64[2,?]",
    ]
    assert dims(to_model(module).graph.output[0]) == [2, "count"]


def test_an_initializer_that_is_an_input_stays_overridable():
    text = "net (float[2,3] x, int64[2] shape) => (float[a,b] y) { y = Reshape(x, shape) }"
    model = to_model(torchdown.run_passes(load(parse(text, shape=np.array([3, 2])))))
    assert dims(model.graph.output[0]) == ["a", "b"]
    assert run(model, x=X)[0].shape == (3, 2)
    assert run(model, x=X, shape=np.array([1, 6]))[0].shape == (1, 6)


def test_functions_and_other_domains():
    model = parse("""net (float[n,3] x) => (float[n,3] y) {
        a = local.Leak<slope = 0.5>(x)  b = local.Leak(a)  y = com.microsoft.Gelu(b) }
      <domain: "local", opset_import: ["" : 20]>
      Leak <slope: float = 0.25> (x) => (y) { n = Neg(x)  y = LeakyRelu<alpha: float = @slope>(n) }""")
    module = torchdown.run_passes(load(to_bytes(load(model), format="mlir").decode()))
    np.testing.assert_array_equal(run(to_model(module), x=X - 2), run(model, x=X - 2))


@pytest.mark.parametrize("external", [False, True])
def test_large_weights_stay_in_their_file(tmp_path, external):
    model = weighted()
    model.graph.initializer.append(helper.make_tensor("packed", TensorProto.INT4, [3001], [-3] * 3001))
    model.graph.node.append(helper.make_node("Cast", ["packed"], ["z"], to=TensorProto.FLOAT))
    model.graph.output.append(helper.make_tensor_value_info("z", TensorProto.FLOAT, [3001]))
    model.opset_import[0].version = 21
    x = np.ones((1, 160), np.float32)
    wanted = run(model, x=x)
    module = torchdown.load(saved(model, tmp_path / "m.onnx", save_as_external_data=external))
    assert b"#prim.weight<f32[160,160]" in to_bytes(module, format="mlir")
    for found, result in zip(run(to_model(module), x=x), wanted, strict=True):
        np.testing.assert_array_equal(found, result)


@pytest.mark.parametrize("location", ["../secret", "{tmp_path}/secret", "link"])
def test_external_data_stays_in_the_folder(tmp_path, location):
    model = weighted()
    (tmp_path / "secret").write_bytes(model.graph.initializer[0].raw_data)
    (tmp_path / "model").mkdir()
    (tmp_path / "model/link").symlink_to(tmp_path / "secret")
    onnx.external_data_helper.set_external_data(
        model.graph.initializer[0], location.format(tmp_path=tmp_path)
    )
    model.graph.initializer[0].ClearField("raw_data")
    (tmp_path / "model/m.onnx").write_bytes(model.SerializeToString())
    with pytest.raises(CompileError, match="outside the model's folder"):
        torchdown.load(tmp_path / "model/m.onnx")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda model: model.graph.initializer[0].dims.append(2), "does not fit its shape"),
        (lambda model: model.graph.node[0].input.append("nothing"), "no earlier node makes it"),
        (lambda model: model.graph.node[0].input.pop(), "cannot have 1 inputs"),
        (lambda model: setattr(model.graph.node[0], "op_type", "Nope"), "no operator Nope"),
        (lambda model: setattr(model.opset_import[0], "version", 999), "opset 999"),
    ],
)
def test_damaged_models(damage, message):
    damage(model := weighted())
    with pytest.raises(CompileError, match=message):
        load(model)


def test_a_name_that_is_not_utf8():
    content = parse(RELU.replace("y", "result")).SerializeToString().replace(b"result", b"\xffesult")
    with pytest.raises(CompileError, match="not UTF-8"):
        torchdown.load(io.BytesIO(content))


def test_specs_narrow_and_freeze():
    model = to_model(torchdown.run_passes(load(parse(TWO_INPUTS), ["f32[2,3]", "k=1"])))
    assert names(model.graph.input) == ["x"]
    assert dims(model.graph.input[0]) == [2, 3] and dims(model.graph.output[0])[0] == 2
    np.testing.assert_array_equal(run(model, x=X)[0], [[2], [5]])
    renamed = to_model(load(parse(TWO_INPUTS), ["k:i64[1]", "x:f32[batch,?]"])).graph
    assert names(renamed.input) == ["k", "x"]
    assert dims(renamed.input[1]) == ["batch", 3] and dims(renamed.output[0]) == ["batch", "m"]


@pytest.mark.parametrize("spec", ["f32[n,4]", "f32[n,c]", "f64[n,3]", "f32[3]", "k=1.5", "z:f32[1]"])
def test_specs_that_contradict_the_model(spec):
    with pytest.raises(CompileError, match="contradicts the model|the inputs are: x, k"):
        load(parse(TWO_INPUTS), [spec])


def test_the_opset_is_kept():
    with pytest.raises(CompileError, match="keeps its opset, which is 11"):
        load(parse(RELU, opset=11), opset=17)
