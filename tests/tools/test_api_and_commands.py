"""`torchdown.convert`, `torchdown convert` and `torchdown-opt`, as users call them."""

import gc
import io
import shlex
import subprocess
import sys
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest
import torch
from torch import nn

import torchdown
from support.onnx_models import dims, run
from torchdown import CompileError
from torchdown.support import memory
from torchdown.tools import cli, console, opt

SPEC = "f32[batch,16]"


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(16, 8), nn.ReLU())

    def forward(self, x):
        return self.layers(x)


class Counter(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("total", torch.zeros(2))

    def forward(self, x):
        self.total += x
        x.mul_(2)
        return self.total + x


@pytest.fixture(scope="module")
def net():
    torch.manual_seed(0)
    return Net().eval()


@pytest.fixture
def model(net, tmp_path):
    torch.jit.script(net).save(tmp_path / "my net.pt")
    return tmp_path / "my net.pt"


def converted(model, *args, **options):
    torchdown.convert(model, output := io.BytesIO(), *args, **options)
    return output.getvalue()


def call(tool, *words):
    return tool.main(list(map(str, words)))


@pytest.mark.parametrize("kind", ["module", "scripted", "exported"])
def test_live_models(net, kind):
    example, x = (torch.randn(2, 16),), torch.randn(5, 16)
    live = {
        "module": lambda: net,
        "scripted": lambda: torch.jit.script(net),
        "exported": lambda: torch.export.export(net, example, dynamic_shapes=({0: torch.export.Dim.AUTO},)),
    }[kind]()
    model = onnx.load_from_string(converted(live, [SPEC], example_args=example))
    assert dims(model.graph.input[0]) == ["batch", 16]
    np.testing.assert_allclose(run(model, x=x.numpy())[0], net(x).detach(), atol=1e-5)


def test_example_args_stand_in_for_specs(net):
    summary = torchdown.convert(
        torch.jit.script(net), io.BytesIO(), example_args=torch.ones(3, 16), output_names="y"
    )
    assert (summary.inputs, summary.outputs) == ({"x": "f32[3,16]"}, {"y": "f32[3,8]"})


def test_file_objects_and_single_steps_give_the_same_bytes(model, tmp_path):
    direct = converted(model, [SPEC], opset=17)
    assert converted(io.BytesIO(model.read_bytes()), [SPEC], opset=17) == direct
    module = torchdown.run_passes(torchdown.load(model, [SPEC], opset=17), "substitute-functions,inline")
    torchdown.save(module, tmp_path / "half.mlir")
    assert converted(tmp_path / "half.mlir") == direct
    assert call(opt, tmp_path / "half.mlir", "-p", "to-onnx", "-t", "onnx", "-o", tmp_path / "opt.onnx") == 0
    assert (tmp_path / "opt.onnx").read_bytes() == direct


def closed_file():
    with io.BytesIO() as file:
        return file


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"opset": 12}, "from 13 to"),
        ({"opset": "20"}, "from 13 to"),
        ({"inputs": [torch.ones(1)]}, "each input is a spec"),
        ({"example_args": ()}, "live PyTorch model"),
        ({"model": Net(), "inputs": []}, "give it in example_args"),
        ({"model": 3}, "expected a path"),
        ({"model": "missing.pt"}, "no such file"),
        ({"output": io.StringIO()}, "binary file object"),
        ({"external_data": True}, "must be a path"),
        ({"plugins": ["missing.py"]}, "cannot find the plug-in"),
        ({"plugins": [io]}, "the path of a Python file, not module"),
        ({"method": ["forward"]}, "by its name"),
        ({"model": closed_file()}, "closed"),
        ({"output": closed_file()}, "closed"),
        ({"model": io.TextIOWrapper(io.BytesIO(b"\x80"))}, "binary file object"),
        ({"output": "a\0b"}, "no file can have that name"),
    ],
)
def test_wrong_arguments(model, options, message):
    with pytest.raises(CompileError, match=message):
        torchdown.convert(**{"model": model, "output": io.BytesIO(), "inputs": [SPEC]} | options)


def test_wrong_arguments_of_the_steps(model):
    for step in (torchdown.run_passes, lambda module: torchdown.save(module, io.BytesIO())):
        with pytest.raises(CompileError, match="the module that `load` gives"):
            step(model)
    for passes in (None, [3]):
        with pytest.raises(CompileError, match="each pass is a name"):
            torchdown.run_passes(torchdown.load(model, [SPEC]), passes)


def test_threads_agree_and_the_collector_is_left_as_it_was(model):
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda _: converted(model, [SPEC]), range(8)))) == 1
    with pytest.raises(CompileError):
        converted(model)
    assert gc.isenabled()
    gc.disable()
    try:
        converted(model, [SPEC])
        assert not gc.isenabled()
    finally:
        gc.enable()


@pytest.mark.parametrize(("many", "is_freed"), [(0, True), (10**9, False)])
def test_only_a_large_conversion_collects_between_passes(model, monkeypatch, many, is_freed):
    monkeypatch.setattr(memory, "_MANY_NEW_OBJECTS", 0)
    monkeypatch.setattr(memory, "_MANY_BLOCKS", many)
    module = torchdown.load(model, [SPEC])
    first_main, freed = weakref.ref(module.body.block.first_op), []
    torchdown.run_passes(
        module, "inline,specialize,functionalize", after=lambda _: freed.append(not first_main())
    )
    assert freed == [False, False, is_freed]


def test_imports_are_lazy(model):
    script = f"""
import sys, torchdown
assert not {{"numpy", "xdsl", "onnx"}} & sys.modules.keys()
torchdown.convert({str(model)!r}, {str(model.with_suffix(".onnx"))!r}, [{SPEC!r}])
assert not {{"torch", "onnxruntime"}} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_missing_specs_give_a_command_line_that_works_once_edited(model, capsys):
    assert call(cli, "convert", model) == 1
    program, *words = shlex.split(capsys.readouterr().err.splitlines()[-1])
    assert program == "torchdown" and not model.with_suffix(".onnx").exists()
    assert call(cli, *(word.replace("SIZE", "16") for word in words)) == 0
    assert "input  x: f32[batch,16]" in capsys.readouterr().out
    onnx.checker.check_model(model.with_suffix(".onnx"), full_check=True)


def test_state_and_warnings_are_told(tmp_path, capsys):
    torch.jit.script(Counter()).save(tmp_path / "counter.pt")
    assert call(cli, "convert", tmp_path / "counter.pt", "--input", "f32[2]", "--remove-ops", "erf") == 0
    printed = capsys.readouterr()
    assert "total: f32[2]  (state: feed total.next back in; has a default)" in printed.out
    assert printed.err.startswith("warning: ")


@pytest.mark.parametrize(
    ("tool", "words"),
    [
        (cli, []),
        (cli, ["convert"]),
        (cli, ["convert", "m.pt", "--input", "f32[1"]),
        (cli, ["convert", "m.pt", "--opset", "99"]),
        (opt, ["m.pt", "-p", "nope"]),
        (opt, ["m.pt", "-p", "inline{nope=1}"]),
        (opt, ["m.pt", "-p", "inline{"]),
        (opt, ["m.pt", "-t", "nope"]),
    ],
)
def test_wrong_usage(tool, words):
    with pytest.raises(SystemExit) as exit:
        call(tool, *words)
    assert exit.value.code == 2


def test_a_plugin_adds_a_pass(model, tmp_path):
    (tmp_path / "mark.py").write_text("""
from dataclasses import dataclass
from xdsl.passes import ModulePass
from torchdown.ir import program
from torchdown import register_pass

@register_pass
@dataclass(frozen=True)
class Mark(ModulePass):
    name = "mark"
    times: int = 1

    def apply(self, ctx, op):
        program.put(op, "my.mark", "x" * self.times)
""")
    assert (
        call(opt, model, "--plugin", tmp_path / "mark.py", "-p", "mark{times=3}", "-o", tmp_path / "m.mlir")
        == 0
    )
    text = (tmp_path / "m.mlir").read_text()
    assert 'my.mark = "xxx"' in text and 'test_api_and_commands.py":' in text


def test_xdsl_finds_our_dialects_and_passes():
    from xdsl.universe import Universe

    multiverse = Universe.get_multiverse()
    assert {"aten", "prim", "onnx"} <= multiverse.all_dialects.keys()
    assert multiverse.all_passes["to-onnx"]().name == "to-onnx"


def test_the_progress_bar_appears_on_a_terminal_and_is_erased(monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setattr(console.ProgressBar, "_MOMENT", 0)
    monkeypatch.setenv("TERM", "xterm")
    with console.ProgressBar() as progress:
        progress("writing", 0.5)
        for _ in range(3000):
            if "writing" in terminal.getvalue():
                break
            time.sleep(0.01)
    assert "50% writing" in terminal.getvalue() and terminal.getvalue().endswith("\r\x1b[K")
