"""What the reader makes of an archive's objects, names, source lines, age and faults."""

import inspect
import pickle
import re

import pytest
import torch
from torch import Tensor, nn

from support.harness import f32, i64, save
from support.script_archives import evaluate, forward, ops_named, read, records_of
from support.zips import members, source
from torchdown import CompileError
from torchdown.frontends import torchscript
from torchdown.frontends.archive import Archive
from torchdown.ir import program, scopes, types

pytestmark = pytest.mark.filterwarnings("ignore")


class Shared(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second = nn.Linear(3, 3, bias=False), nn.Linear(3, 3, bias=False)
        self.second.weight = self.first.weight
        self.listed, self.unused = [self.first.weight], [1, 2]
        flat = f32(9)
        for name, view in {"left": flat[:3], "middle": flat[2:5], "right": flat[6:]}.items():
            self.register_buffer(name, view)

    def forward(self, x, scale: float = 2.0):
        return self.second(self.first(x)) @ self.listed[0] * scale

    @torch.jit.export
    def other(self, xs: list[Tensor], mask: Tensor | None = None) -> int:
        return len(xs)


@pytest.fixture(scope="module")
def shared():
    return save(Shared(), via="script")


def test_each_distinct_tensor_is_one_named_constant(shared):
    named = [op for op in ops_named(read(shared), "prim.constant") if op.get("name")]
    found = sorted((op.get("name"), op.get("overlaps", False)) for op in named)
    assert found == [("first.weight", False), ("left", True), ("middle", True), ("right", False)]


def test_only_what_the_method_reaches_is_read(shared):
    module = read(shared, "other")
    assert [each.sym_name.data.rpartition(".")[2] for each in program.functions(module)] == ["main", "other"]
    assert program.input_names(program.main_function(module)) == ["xs", "mask"]
    assert set(ops_named(module, "prim.object")[-1].fields) == {"left", "middle", "right", "first", "second"}


def test_methods(shared):
    with Archive(source(shared)) as archive:
        assert [(str(method), method.is_default) for method in torchscript.methods(archive)] == [
            ("forward(x: Tensor, scale: float = 2.0) -> Tensor", True),
            ("other(xs: List[Tensor], mask: Optional[Tensor] = None) -> int", False),
        ]
    with pytest.raises(CompileError, match="no method run; choose one with --method: forward, other"):
        read(shared, "run")


def test_a_scripted_rnn_is_called_on_a_tensor():
    model, x = nn.GRU(2, 2).eval(), f32(3, 1, 2)
    torch.testing.assert_close(evaluate(read(save(model, via="script")), x), model(x))


@pytest.mark.parametrize("via", ["trace", "script"])
def test_source_lines(via):
    lines, first = inspect.getsourcelines(Shared.forward)
    [matmul] = ops_named(read(save(Shared(), [f32(3)], via)), "aten.matmul")
    assert "@" in lines[1]
    assert scopes.source_of(matmul) == f"{__file__}:{first + 1}"


def test_a_traced_layer_is_placed_where_the_author_calls_it():
    linear, _ = ops_named(read(save(Shared(), [f32(3)])), "aten.linear")
    assert scopes.source_of(linear).startswith(__file__)


@pytest.mark.parametrize(
    ("via", "training", "baked"), [("trace", True, True), ("trace", False, False), ("script", True, False)]
)
def test_training_is_marked_only_where_it_is_baked_in(via, training, baked):
    [dropout] = ops_named(
        read(save(nn.Sequential(nn.Dropout()).train(training), [f32(2)], via)), "aten.dropout"
    )
    assert dropout.get("training") == ("certain" if baked else None)


class Nested(nn.Module):
    def forward(self, data, xs):
        return data["coord"] + xs[0] + xs[1]


def test_recorded_inputs():
    records = members(save(Nested(), [{"coord": f32(2, 3)}, [i64(3), f32()]]))
    assert program.names(read(records), program.RECORDED) == [
        "data.coord:f32[2,3]",
        "xs.0:i64[3]",
        "xs.1:f32[]",
    ]
    assert program.names(read(records | {"traced_inputs.pkl": b"junk"}), program.RECORDED) == []


@pytest.mark.parametrize(
    "name", ["lambda", "from", "in", "None", "a-b", "a b", "é", "Ã©", "层", 'a"b', "a\\n", "0"]
)
def test_odd_attribute_names(name):
    model, x = nn.Sequential(), f32(2)
    model.add_module(name, nn.Linear(2, 2))
    module = read(save(model, [x]))
    assert f"{name}.bias" in [op.get("name") for op in ops_named(module, "prim.constant")]
    assert torch.equal(evaluate(module, x), model(x))


@pytest.mark.parametrize("package", ["my-model.net", "pkg.lambda.net", "pkg.3d", "modèle", "<run_path>"])
def test_odd_package_names(package):
    layer = type("Layer", (nn.Tanh,), {"__module__": package})
    x = f32(2)
    assert torch.equal(evaluate(read(save(nn.Sequential(layer()), [x])), x), x.tanh())


def test_quantized_archives():
    model = nn.Sequential(torch.ao.nn.quantized.Conv2d(1, 1, 1), torch.ao.nn.quantized.dynamic.Linear(2, 2))
    module = read(save(model.eval(), via="script"))
    assert ops_named(module, "aten._make_per_tensor_quantized_tensor")
    assert ops_named(module, "quantized.linear_dynamic")


def test_operators_without_a_schema_are_custom():
    lines = ["a, b = ops.ns.pair(x, [1, 2])", "c = ops.ns.many(a)", "d = torch.add(c[0], c[2])"]
    module = read(
        records_of(forward("x: Tensor", "Tensor", *lines, 'return torch.relu(ops.ns.one(d), "no")'))
    )
    found = [(op.get("operator"), op.result.type) for op in ops_named(module, "prim.custom")]
    pair, triple = (types.TupleType([types.TENSOR] * count) for count in (2, 3))
    assert found == [
        ("ns::pair", pair),
        ("ns::many", triple),
        ("ns::one", types.TENSOR),
        ("aten::relu", types.TENSOR),
    ]


def test_a_literal_list_is_a_constant_only_where_it_cannot_change():
    lines = ["a = torch.append([1], 2)", "b = torch.view(x, [3, 1])", "return [4]"]
    module = read(records_of(forward("x: Tensor", "List[int]", *lines)))
    assert [op.value for op in ops_named(module, "prim.constant") if isinstance(op.value, tuple)] == [(3, 1)]
    assert len(ops_named(module, "prim.list")) == 2


def body(*lines):
    return {"code/__torch__.py": forward("x: Tensor", "Tensor", *lines)}


RECURSIVE_TUPLE = "class T(NamedTuple):\n  t : __torch__.T\n" + forward("x: __torch__.T", "int", "return 1")
DOUBLING_DEFAULTS = "def f0() -> int:\n  return 1\n" + "".join(
    f"def f{n + 1}(a: int=__torch__.f{n}(), b: int=__torch__.f{n}()) -> int:\n  return a\n" for n in range(60)
)
FAULTS = {
    "Call that PyTorch would not have saved": {
        "code/__torch__.py": DOUBLING_DEFAULTS + forward("x: int", "int", "return __torch__.f60()")
    },
    "does not parse": body("return ("),
    "null bytes": body("return x\0"),
    "too many levels": body(*(" " * depth + "if True:" for depth in range(200)), " " * 200 + "pass"),
    "the name y is not defined": body("return y"),
    "the code of __torch__.f is missing": body("return __torch__.f(x)"),
    "has no attribute w": body("return self.w"),
    "has no method run": body("return (self).run(x)"),
    "no method forward for|do not fit": body("return (self).forward(x, x)"),
    "constant c0 is missing": body("return CONSTANTS.c0"),
    "no function eval": body('return eval("1")'),
    "Import that PyTorch would not have saved": body("import os", "return x"),
    "Constant that PyTorch would not have saved": body(f"return torch.add(x, 0x{'f' * 5000})"),
    "tuple does not have 3 items": body("t = (x, x)", "a, b, c = t", "return a"),
    "over the limit of .* parts": body(*["x = (x, x)"] * 100, "return x"),
    "defined in terms of themselves": {"code/__torch__.py": RECURSIVE_TUPLE},
    "class __torch__.Net is missing": {"code/__torch__.py": ""},
    "does not hold a module": {"data.pkl": pickle.dumps([], 2)},
    "version record is not a number": {"version": "new"},
    "format version 99": {"version": "99"},
}


@pytest.mark.parametrize("message", FAULTS)
def test_damaged_code_is_refused(message):
    with pytest.raises(CompileError, match=message):
        read(records_of(forward("x: Tensor", "Tensor", "return x")) | FAULTS[message])


@pytest.mark.parametrize(
    ("new", "message"), [("left : int", "a Tensor where its code declares"), ("gone : Tensor", "lacks its")]
)
def test_objects_must_fit_their_classes(shared, new, message):
    records = members(shared)
    edited = {
        name: re.sub(b"left : Tensor", new.encode(), records[name])
        for name in records
        if name.endswith(".py")
    }
    with pytest.raises(CompileError, match=message):
        read(records | edited)
