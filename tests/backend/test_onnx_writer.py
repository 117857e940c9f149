"""From onnx ops to the bytes of a model."""

import zlib

import numpy as np
import pytest
from xdsl.ir import Block

from support.onnx_models import dims, load, names, run, to_bytes, to_model
from torchdown import CompileError
from torchdown.dialects import onnx
from torchdown.ir import program
from torchdown.ir.weights import Record, Source, Weight, WeightAttr
from torchdown.support.dtypes import DType

T = "tensor<2xf32>"
X = np.array([1, -2], np.float32)

BRANCHES = f"""
func.func @main(%x: {T}, %go: tensor<i1>) -> {T} attributes {{inputs = ["x", "go"]}} {{
  %unused = onnx.Constant #prim.dense<f32[] [7.0]> {{name = "unused"}} : tensor<f32>
  %ones = onnx.Constant #prim.dense<f32[2] [1.0, 1.0]> : {T}
  %a = onnx.Add(%x, %ones) {{scope = "Net/Sequential[features]/Block[0]"}} : {T} loc("/home/me/net.py":3:0)
  %y = onnx.If(%go) {{scope = "Net/Gate[gate]"}} ({{ onnx.Yield(%a) }}, {{
    %bias = onnx.Constant #prim.dense<f32[2] [1.0, 1.0]> {{name = "features.0.bias"}} : {T}
    %b = onnx.Add(%a, %bias) {{scope = "Net/Sequential[features]/Block[0]"}} : {T}
    onnx.Yield(%b)
  }}) : {T}
  return %y : {T}
}}"""

STATEFUL = f"""
func.func @main(%x: {T}, %sum: {T}) -> ({T}, {T}) attributes {{
    inputs = ["x", "sum"], outputs = ["y", "sum.next"], states = ["sum"],
    defaults = [["sum", #prim.dense<f32[2] [10.0, 20.0]>]]}} {{
  %y = onnx.Add(%x, %sum) : {T}
  return %y, %y : {T}, {T}
}}"""


def unary(op, result=T, argument=T, settings=""):
    body = f"%y = {op} : {result} return %y : {result}"
    main = f"func.func @main(%x: {argument}) -> {result} {{ {body} }}"
    return f"builtin.module attributes {{{settings}}} {{ {main} }}"


def test_nodes_have_unique_names_and_scopes():
    graph = to_model(load(BRANCHES)).graph
    nodes = [*graph.node, *(node for each in graph.node[1].attribute for node in each.g.node)]
    assert {node.name: {entry.key: entry.value for entry in node.metadata_props} for node in nodes} == {
        "/features/0/Add": {"namespace": "Net/Sequential[features]/Block[0]"},
        "/gate/If": {"namespace": "Net/Gate[gate]"},
        "/gate/Identity": {"namespace": "Net/Gate[gate]"},
        "/features/0/Add_1": {"namespace": "Net/Sequential[features]/Block[0]"},
    }


def test_equal_constants_become_one_initializer_of_the_main_graph():
    model = to_model(load(BRANCHES))
    assert names(model.graph.initializer) == ["features.0.bias"]
    for go, added in ((True, 1), (False, 2)):
        np.testing.assert_array_equal(run(model, x=X, go=np.array(go))[0], X + added)


def test_source_paths_only_on_request():
    assert b"/home/me" not in to_bytes(load(BRANCHES))
    assert b"/home/me/net.py:3" in to_bytes(load(BRANCHES), source_paths=True)


def test_bytes_depend_neither_on_hints_nor_on_text():
    direct = to_bytes(load(BRANCHES))
    assert to_bytes(load(BRANCHES.replace("%a", "%0").replace("%ones", "%x_1"))) == direct
    assert to_bytes(load(to_bytes(load(BRANCHES), format="mlir").decode())) == direct


def test_state_has_an_overridable_default():
    model = to_model(load(STATEFUL, output_names=["total"]))
    assert names(model.graph.output) == ["total", "sum.next"]
    np.testing.assert_array_equal(run(model, x=X), [[11, 18]] * 2)
    np.testing.assert_array_equal(run(model, x=X, sum=X), [2 * X] * 2)


@pytest.mark.parametrize(
    ("given", "message"), [(["a", "b"], "has 1: y"), (["x"], "taken"), (["sum.next"], "taken")]
)
def test_bad_output_names(given, message):
    with pytest.raises(CompileError, match=message):
        to_bytes(load(STATEFUL, output_names=given))


def test_outputs_that_no_node_makes_and_names_that_clash():
    model = to_model(
        load(f"""func.func @main(%x: {T}) -> ({T}, {T}, {T}, {T})
                 attributes {{inputs = ["x"], outputs = ["x", "x_1", "x", "w"]}} {{
          %w = onnx.Constant #prim.dense<f32[2] [3.0, 4.0]> {{name = "w"}} : {T}
          %y = onnx.Neg(%x) : {T}
          return %y, %x, %x, %w : {T}, {T}, {T}, {T}
        }}""")
    )
    assert names(model.graph.output) == ["x_2", "x_1", "x", "w"]
    np.testing.assert_array_equal(run(model, x=X), [-X, X, X, [3, 4]])


def test_a_sequence_is_copied_without_identity_at_opset_13():
    sequence = f"!onnx.sequence<{T}>"
    model = to_model(
        load(f"""builtin.module attributes {{onnx.opset = 13}} {{
          func.func @main(%xs: {sequence}) -> {sequence} {{ return %xs : {sequence} }} }}""")
    )
    assert model.ir_version == 7
    np.testing.assert_array_equal(run(model, xs=[X, -X])[0], [X, -X])


def test_dimensions_have_the_users_names():
    kind = 'tensor<?x?x?x3xf32, ["\'größe\'", "2*n", "", ""]>'
    graph = to_model(load(unary("onnx.Relu(%x)", kind, kind))).graph
    assert dims(graph.input[0]) == dims(graph.output[0]) == ["größe", "2*n", None, 3]


def test_a_local_function():
    model = to_model(
        load(f"""func.func @main(%x: {T}) -> {T} {{
          %y = onnx.Custom(%x) {{onnx.domain = "local", onnx.op_type = "Shift"}} : {T}
          return %y : {T}
        }}
        func.func @shift(%x: {T}) -> {T} attributes {{onnx.domain = "local", onnx.op_type = "Shift"}} {{
          %one = onnx.Constant #prim.dense<f32[] [1.0]> : tensor<f32>
          %y = onnx.Add(%x, %one) : {T}
          return %y : {T}
        }}""")
    )
    assert names(model.functions) == ["Shift"]
    np.testing.assert_array_equal(run(model, x=X)[0], X + 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (unary("aten.relu(%x)"), "aten.relu: is not an onnx op"),
        (
            unary("onnx.Relu(%x)", "tensor<*xf32>", settings="onnx.opset = 13"),
            "the rank of 'output' is not known",
        ),
        (unary("onnx.Gelu(%x)", settings="onnx.opset = 17"), "needs opset 20"),
        (unary("onnx.Relu(%x)", settings="torchdown.opset = 13"), "opset 13 is asked for"),
        (unary("onnx.Sin(%x)").replace("f32", "i64"), "would not be valid ONNX"),
        ("func.func @main() { return }", "needs an output"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(CompileError, match=message):
        to_bytes(load(text))


def stored(tmp_path, *arrays, deflated=False):
    """One record per array, all in one file."""
    source, records = Source(tmp_path / "weights"), []
    with source.path.open("wb") as file:
        for raw in (array.tobytes() for array in arrays):
            records.append(Record(source, file.tell(), len(raw), zlib.crc32(raw), deflated))
            file.write(zlib.compress(raw, 1, -zlib.MAX_WBITS) if deflated else raw)
    return records


def returning(weights):
    block = Block([onnx.ConstantOp.of(WeightAttr(weight)) for weight in weights])
    return program.new_module([program.new_function("main", block, [op.result for op in block.ops])])


def view_of(record, base, view):
    start = (view.ctypes.data - base.ctypes.data) // 4
    return Weight(DType.F32, view.shape, record, start, tuple(stride // 4 for stride in view.strides))


@pytest.mark.parametrize("deflated", [False, True])
def test_views_of_a_record(tmp_path, deflated):
    base = np.arange(900 * 700, dtype=np.float32).reshape(900, 700)
    (record,) = stored(tmp_path, base, deflated=deflated)
    views = [base, base.T, base[5:800], base[3, 2:3], base[::2, 1::3].T, base[:, 7], base[:0]]
    views += [base.reshape(30, 30, 700).transpose(2, 0, 1), np.broadcast_to(base[1], (3, 700))]
    found = run(to_model(returning(view_of(record, base, view) for view in views)))
    for result, view in zip(found, views, strict=True):
        np.testing.assert_array_equal(result, view)


def test_small_views_check_their_record_once(tmp_path, monkeypatch):
    base = np.arange(100_000, dtype=np.float32).reshape(100, 1000)
    (record,) = stored(tmp_path, base)
    passes, chunks = [], Record.chunks
    monkeypatch.setattr(Record, "chunks", lambda self: passes.append(self) or chunks(self))
    to_bytes(returning(view_of(record, base, row) for row in base))
    assert len(passes) == 1


@pytest.mark.parametrize("deflated", [False, True])
def test_copies_of_a_record_are_stored_once(tmp_path, deflated):
    ones = np.ones(100, np.float32)
    weights = [
        view_of(record, ones, ones) for record in stored(tmp_path, ones, ones, 2 * ones, deflated=deflated)
    ]
    model = to_model(returning(weights))
    assert len(model.graph.initializer) == 2
    np.testing.assert_array_equal(run(model), [ones, ones, 2 * ones])


@pytest.mark.parametrize("part", [np.s_[:], np.s_[:1], np.s_[:, ::2]])
def test_damage_anywhere_in_a_record_is_refused(tmp_path, part):
    base = np.ones((300, 300), np.float32)
    (record,) = stored(tmp_path, base)
    record.source.path.write_bytes(base.tobytes()[:-1] + b"\0")
    with pytest.raises(CompileError, match="checksum"):
        to_bytes(returning([view_of(record, base, base[part])]))
