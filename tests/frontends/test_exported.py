"""What the .pt2 reader makes of an archive, and what it refuses."""

import collections
import json
import re
from zipfile import ZIP_DEFLATED

import numpy as np
import pytest
import torch
from torch import nn

from support.harness import assert_same, convert, f32, run, save
from support.zips import members, source, written_by, zipped
from torchdown.frontends.detect import read_model
from torchdown.ir import program
from torchdown.ir.scopes import scope_of, source_of
from torchdown.ir.structure import verify
from torchdown.ir.text import to_text
from torchdown.ir.types import tensor_info
from torchdown.support.diagnostics import CompileError

Pair = collections.namedtuple("Pair", "low high")
torch.utils._pytree._register_namedtuple(Pair, serialized_type_name="test_exported.Pair")
EXAMPLES = "data/sample_inputs/model.pt"
GRAPH = "models/model.json"


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(9, 9), nn.Dropout())

    def forward(self, x):
        return self.layers(x)


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.blocks = nn.ModuleList([Block(), Block()])
        self.blocks[1].layers[0].weight = self.blocks[0].layers[0].weight
        self.register_buffer("table", f32(21, 9)[1:].T)
        self.register_buffer("column", f32(9), persistent=False)
        self.offset = f32(9)

    def forward(self, data, xs, steps, *, bias):
        x = data["coord"] + xs[0] * steps + self.column + self.offset + bias
        for block in self.blocks:
            x = block(x)
        return {"range": Pair(x.min(), xs[1].max()), "rest": [None, x @ self.table]}


pytestmark = pytest.mark.filterwarnings("ignore:No complete tensor")


@pytest.fixture(scope="module")
def exported():
    rows = torch.export.Dim("rows")
    arguments = ({"coord": f32(3, 9)}, [f32(3, 9), f32(6)], 2)
    shapes = ({"coord": {0: rows}}, [{0: rows}, {0: 2 * rows}], None, None)
    return torch.export.export(Net().eval(), arguments, {"bias": f32(9)}, dynamic_shapes=shapes)


@pytest.fixture(scope="module")
def records(exported):
    return members(written_by(torch.export.save, exported))


def read(content):
    module = read_model(source(content))
    verify(module)
    return program.main_function(module)


def ops(main, name):
    return [op for op in main.walk() if op.name == name]


def weights(main):
    return {op.get("name"): op for op in ops(main, "prim.constant") if op.get("name")}


def edited(records, change):
    document = json.loads(records[GRAPH])
    change(document)
    return zipped(records | {GRAPH: json.dumps(document)})


def nodes(document):
    return document["graph_module"]["graph"]["nodes"]


def test_inputs_and_outputs(records):
    main = read(zipped(records))
    assert program.input_names(main) == ["data.coord", "xs.0", "xs.1", "steps", "bias"]
    assert program.output_names(main) == ["range.low", "range.high", "rest.1"]
    found = " ".join(str(tensor_info(type) or type) for type in main.body.block.arg_types)
    assert re.fullmatch(r"f32\[(s\d+),9\] f32\[\1,9\] f32\[\?\] !prim.int f32\[9\]", found)
    (default,) = ops(main, "prim.default")
    assert default.get("fixed") and default.operands[1].owner.value == 2


def test_tied_weights_appear_once_and_overlaps_are_marked(records):
    found = weights(read(zipped(records)))
    layers = {"blocks.0.layers.0.weight", "blocks.0.layers.0.bias", "blocks.1.layers.0.bias"}
    assert set(found) == layers | {"table", "column", "offset"}
    shared = Block()
    shared.layers[0].bias = nn.Parameter(shared.layers[0].weight.data[0])
    assert [op.get("overlaps") for op in weights(read(save(shared, [f32(9)], "export"))).values()] == [
        True
    ] * 2
    assert not found["offset"].get("overlaps")


def test_scopes_and_source_lines(records):
    main = read(zipped(records))
    linear = ops(main, "aten.linear")
    assert [scope_of(op) for op in linear] == [
        f"Net/Block[blocks.{i}]/Sequential[layers]/Linear[0]" for i in "01"
    ]
    assert source_of(linear[0]) == f"{__file__}:{Block.forward.__code__.co_firstlineno + 1}"
    assert all(scope_of(op).startswith("Net") for op in main.body.block.ops if op.name != "func.return")


def repacked(layout, exported, records):
    """The records as earlier releases arranged them."""
    state, constants = (
        written_by(torch.save, dict(each)) for each in (exported.state_dict, exported.constants)
    )
    if layout == "2.8":
        kept = {name: records[name] for name in ("archive_format", GRAPH, EXAMPLES)}
        return kept | {"data/weights/model.pt": state, "data/constants/model.pt": constants}
    graph = re.sub(rb"Symbol\('(s\d+)'[^)]*\)", rb"\1", records[GRAPH]).replace(b"forward_arg_names", b"x")
    graph = re.sub(rb",blocks\.(\d)", rb",L['self'].blocks[\1]", graph)
    parts = {"exported_program.json": graph, "state_dict.pt": state, "constants.pt": constants}
    parts["example_inputs.pt"] = records[EXAMPLES]
    return {f"serialized_{name}": content for name, content in parts.items()}


@pytest.mark.parametrize("compression", [0, ZIP_DEFLATED])
@pytest.mark.parametrize("layout", ["2.4", "2.8", "2.9"])
def test_every_layout_gives_the_same_program(layout, compression, exported, records):
    def text(main):
        return re.sub(r"#prim\.\w+<[^>]*>", "", to_text(main))

    arranged = records if layout == "2.9" else repacked(layout, exported, records)
    main = read(zipped(arranged, "" if layout == "2.4" else "model/", compression))
    assert text(main) == text(read(zipped(records)))
    for name, op in weights(main).items():
        expected = (exported.state_dict | exported.constants)[name].detach()
        np.testing.assert_array_equal(op.value.data.read(), expected)


@pytest.mark.parametrize(("major", "blind"), [(5, np.nan), (7, 0.0)])
@pytest.mark.parametrize("additive", [False, True])
def test_fully_masked_attention_is_as_in_the_release_that_saved_it(major, blind, additive):
    mask = torch.tensor([[True, False, True], [False] * 3, [True] * 3])
    args = *(f32(1, 2, 3, 4) for _ in range(3)), mask.float().log() if additive else mask
    attention = nn.functional.scaled_dot_product_attention
    records, expected = members(save(attention, args, "export")), attention(*args).numpy()
    expected[:, :, 1] = blind
    archive = edited(records, lambda document: document["schema_version"].update(major=major))
    assert_same(run(convert(archive), args), [expected])


def test_unknown_operators_still_read(records):
    main = read(
        zipped(records | {GRAPH: records[GRAPH].replace(b"aten.matmul.default", b"mine.mix.default")})
    )
    (custom,) = ops(main, "prim.custom")
    assert (custom.get("operator"), str(tensor_info(custom.result.type))) == ("mine::mix", "f32[?,20]")


def test_all_refused_nodes_are_reported(records):
    graph = records[GRAPH].replace(b"aten.linear.default", b"higher_order.flex_attention")
    with pytest.raises(CompileError, match="flex_attention: this higher-order operator") as refusal:
        read(zipped(records | {GRAPH: graph}))
    places = [blocker.place for blocker in refusal.value.blockers]
    assert len(set(places)) == 2 and all("Linear[0] at" in place for place in places)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda document: document["schema_version"].update(major=9), "version 9 of the torch.export format"),
        (lambda document: document.pop("graph_module"), "is damaged: .* has no field 'graph_module'"),
        (lambda document: nodes(document).reverse(), "is damaged: .* before it is defined"),
        (lambda document: nodes(document)[0].update(target=7), "graph/nodes/0/target is not text"),
        (lambda document: nodes(document)[0].update(outputs={}), "nodes/0/outputs is not a list"),
        (lambda document: document["graph_module"]["graph"]["inputs"].pop(), "graph/inputs has .* items"),
        (lambda document: nodes(document)[0]["inputs"][0].update(name="new"), "the argument new is not in"),
        (lambda document: nodes(document)[0]["inputs"].pop(0), "the argument self is missing"),
        (lambda document: nodes(document)[0]["inputs"][0].update(arg={"as_string": ""}), "does not verify"),
    ],
)
def test_damaged_graphs(records, change, message):
    with pytest.raises(CompileError, match=message):
        read(edited(records, change))


def test_damaged_weights(records):
    name = "data/weights/weight_0"
    with pytest.raises(CompileError, match="weight_0 is missing"):
        read(zipped({key: content for key, content in records.items() if key != name}))
    with pytest.raises(CompileError, match="reaches outside its storage"):
        read(zipped(records | {name: records[name][:-1]}))
    with pytest.raises(CompileError, match="a tensor without values"):
        read(zipped(records | {name: b""}))


def test_expressions_are_not_evaluated(records, tmp_path):
    code = f"open({str(tmp_path / 'made')!r}, 'w')"
    graph = re.sub(rb"Symbol\('s\d+'[^)]*\)", code.encode(), records[GRAPH])
    main = read(zipped(records | {GRAPH: graph}))
    assert tensor_info(main.body.block.arg_types[0]).shape == (None, 9)
    assert not list(tmp_path.iterdir())


def wrapped(graph, target, arguments):
    x = {"as_tensor": {"name": "x"}}
    inputs = [{"name": "", "arg": argument} for argument in arguments({"as_graph": {"graph": graph}}, x)]
    node = {"target": f"torch.ops.higher_order.{target}", "inputs": inputs, "outputs": [x], "metadata": {}}
    return graph | {"nodes": [node]}


@pytest.mark.parametrize("target", ["wrap_with_set_grad_enabled", "while_loop"])
def test_limits_on_nesting(target):
    class Same(nn.Module):
        def forward(self, x):
            return x

    def nest(document):
        module = document["graph_module"]
        empty = {"as_graph": {"graph": module["graph"]}}
        arguments = {
            "wrap_with_set_grad_enabled": lambda inner, x: [{"as_bool": False}, inner, x],
            "while_loop": lambda inner, x: [inner, empty, x, {"as_tensors": []}],
        }
        for _ in range(40):
            module["graph"] = wrapped(module["graph"], target, arguments[target])

    with pytest.raises(CompileError, match="beyond the limit"):
        read(edited(members(save(Same(), [f32(1)], "export")), nest))
