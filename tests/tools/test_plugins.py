"""What a plug-in registers belongs to the models that are loaded with it."""

import builtins
import importlib
import io
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import onnx
import pytest

import torchdown
from torchdown import SUBSTITUTIONS, CompileError
from torchdown.tools import cli, opt
from torchdown.transforms.conversion.aten_to_onnx import lowering_table
from torchdown.transforms.pass_table import PASSES

MODEL = b"""
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = aten.tanh(%x) : tensor<4xf32>
  return %y : tensor<4xf32>
}
"""
TANH_AS = """
from torchdown import OnnxBuilder, Value, lowers

@lowers("aten.tanh")
def tanh(b: OnnxBuilder, x: Value) -> Value:
    return b.{}(x)
"""
A_PASS = """
from dataclasses import dataclass
from xdsl.passes import ModulePass
from torchdown import register_pass

@register_pass
@dataclass(frozen=True)
class Nothing(ModulePass):
    name = "nothing"

    def apply(self, ctx, op):
        pass
"""
INTERPOLATE = "__torch__.torch.nn.functional.interpolate"


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)

    def write(name, text):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_text(text)
        importlib.invalidate_caches()
        return path

    yield write
    for name in [name for name in sys.modules if name.startswith("helper")]:
        del sys.modules[name]


def only_node(output):
    (node,) = onnx.load_from_string(output.getvalue()).graph.node
    return node.op_type


def converted(*plugins, **options):
    torchdown.convert(io.BytesIO(MODEL), output := io.BytesIO(), plugins=plugins, **options)
    return only_node(output)


def finished(module, passes="to-onnx"):
    torchdown.save(torchdown.run_passes(module, passes), output := io.BytesIO())
    return only_node(output)


def test_a_lowering_lasts_for_one_conversion(write):
    sine, cosine = write("sine.py", TANH_AS.format("Sin")), write("cosine.py", TANH_AS.format("Cos"))
    results = [converted(), converted(sine), converted(), converted(sine)]
    assert results == ["Tanh", "Sin", "Tanh", "Sin"]
    assert (converted(sine, cosine), converted(cosine, sine)) == ("Cos", "Sin")


def test_a_module_and_its_clones_keep_their_plugins(write):
    module = torchdown.load(io.BytesIO(MODEL), plugins=[write("p.py", TANH_AS.format("Sin") + A_PASS)])
    plain, clone = torchdown.load(io.BytesIO(MODEL)), module.clone().clone()
    with pytest.raises(CompileError, match="there is no pass nothing"):
        finished(plain, "nothing")
    assert finished(module, "nothing,to-onnx") == finished(clone, "nothing,to-onnx") == "Sin"
    assert finished(plain) == "Tanh"


def test_a_plugin_may_register_a_function_of_ours(write):
    plugin = write(
        "p.py",
        "from torchdown.transforms.conversion.aten_to_onnx.lowering_table import find_lowering, lowers\n"
        "lowers('aten.tanh')(find_lowering('aten.relu').function)",
    )
    assert [converted(plugin), converted()] == ["Relu", "Tanh"]


def test_text_names_no_plugin(write):
    texts = [io.BytesIO(), io.BytesIO()]
    for text, plugins in zip(texts, ([], [write("p.py", A_PASS)])):
        torchdown.save(torchdown.load(io.BytesIO(MODEL), plugins=plugins), text, format="mlir")
    assert texts[0].getvalue() == texts[1].getvalue()


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ("table['f'] = 'aten::relu'", {INTERPOLATE: "aten::__interpolate", "f": "aten::relu"}),
        (f"table.update({{{INTERPOLATE!r}: 'aten::relu'}})", {INTERPOLATE: "aten::relu"}),
        (f"del table[{INTERPOLATE!r}]", {}),
        ("table['f'] = 'aten::relu'; table.clear()", {}),
    ],
)
def test_substitutions(write, edit, expected):
    plugin, seen = write("p.py", f"from torchdown import SUBSTITUTIONS as table\n{edit}"), []
    module = torchdown.load(io.BytesIO(MODEL), plugins=[plugin])
    torchdown.run_passes(module, "substitute-functions", after=lambda _: seen.append(dict(SUBSTITUTIONS)))
    assert seen == [expected]
    assert dict(SUBSTITUTIONS) == {INTERPOLATE: "aten::__interpolate"}


def test_failures_leave_nothing_behind(write):
    plain_import = builtins.__import__
    write("helper.py", TANH_AS.format("Sin"))
    with pytest.raises(CompileError, match=r"p\.py:2 failed"):
        converted(write("p.py", "import helper\n1 / 0"))
    assert converted() == "Tanh" and builtins.__import__ is plain_import
    assert converted(write("p.py", "import helper")) == "Sin"
    with pytest.raises(CompileError):
        converted(write("q.py", TANH_AS.format("Cos")), output_names=["too", "many"])
    assert converted() == "Tanh"


@pytest.mark.parametrize(
    "statement",
    [
        "import helpers.sine",
        "from helpers import sine",
        "from helpers.sine import tanh",
        "import helpers.outer",
        "import importlib; importlib.import_module('.sine', 'helpers')",
    ],
)
def test_plugins_share_a_module_that_python_runs_once(write, statement):
    write("helpers/__init__.py", "")
    write("helpers/sine.py", TANH_AS.format("Sin"))
    write("helpers/outer.py", "from . import sine")
    first, second = write("first.py", "import helpers.sine"), write("second.py", statement)
    assert [converted(first), converted(), converted(first), converted(second)] == [
        "Sin",
        "Tanh",
        "Sin",
        "Sin",
    ]
    assert converted(write("third.py", "import helpers")) == "Tanh"
    assert converted(write("fourth.py", f"{statement}\n{TANH_AS.format('Cos')}\n{statement}")) == "Cos"


def test_registering_directly_is_global(write, monkeypatch):
    monkeypatch.setattr(lowering_table, "_THEIRS", type(SUBSTITUTIONS)())
    write("helper.py", TANH_AS.format("Sin"))
    importlib.import_module("helper")
    assert converted(write("p.py", "import helper")) == converted() == "Sin"
    assert converted(write("q.py", TANH_AS.format("Cos"))) == "Cos"


def test_threads_convert_at_once(write):
    plugins = [[write(f"{name}.py", TANH_AS.format(name))] for name in ("Sin", "Cos")] + [[]]
    in_step = threading.Barrier(len(plugins), timeout=60)
    with ThreadPoolExecutor(len(plugins)) as pool:
        results = pool.map(lambda each: converted(*each, progress=lambda *_: in_step.wait()), plugins)
    assert list(results) == ["Sin", "Cos", "Tanh"]


def test_a_conversion_inside_another_has_its_own_plugins(write):
    inner = set()
    assert (
        converted(write("p.py", TANH_AS.format("Sin")), progress=lambda *_: inner.add(converted())) == "Sin"
    )
    assert inner == {"Tanh"}


def test_the_commands(write, tmp_path, capsys):
    model = str(write("m.mlir", MODEL.decode()))
    flag = ["--plugin", str(write("p.py", TANH_AS.format("Asinh") + A_PASS))]
    for tool, words, expected in [
        (opt, ["--list-passes"], "\nnothing\n"),
        (opt, [model, "-p", "nothing,to-onnx"], "onnx.Asinh"),
        (cli, ["view", model, "-o", "-"], "Asinh"),
    ]:
        assert tool.main([*words, *flag]) == 0
        assert expected in capsys.readouterr().out
    assert "nothing" not in PASSES and converted() == "Tanh"
