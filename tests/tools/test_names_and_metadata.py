"""The names of inputs and outputs, files of specs, and metadata."""

import io
import os
from functools import cache
from typing import NamedTuple

import numpy as np
import onnx
import pytest
import torch

import torchdown
from support.harness import convert, f32, run, save, session
from torchdown import CompileError
from torchdown.tools import cli, opt
from torchdown.tools.settings import parse_specs


class Counter(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("total", torch.ones(3))

    def forward(self, x, y):
        self.total += y.sum(0)
        y.mul_(2)
        return x * x - y + self.total


@cache
def counter():
    return save(Counter(), via="script")


SPECS = ["y:f32[n,3]", "x:f32[n,3]"]
FLAGS = ["--input", SPECS[0], "--input", SPECS[1]]


def names(ports):
    return [port.name for port in ports]


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "counter.pt").write_bytes(counter())
    return str(path)


def test_inputs_are_renamed_in_order_with_their_next_values(path, tmp_path):
    summary = torchdown.convert(path, out := tmp_path / "out.onnx", SPECS, input_names=["x", "y", "sum"])
    assert list(summary.outputs) == ["output", "x.next", "sum.next"]
    assert (list(summary.inputs), summary.states, summary.optional) == (["x", "y", "sum"], ("sum",), ("sum",))
    feed = {"x": np.full((1, 3), 3, np.float32), "y": np.full((1, 3), 5, np.float32)}
    assert [x.flat[0] for x in session(onnx.load(out)).run(None, feed)] == [23, 6, 4]


def test_an_onnx_model_is_renamed_and_keeps_the_first_names():
    first = convert(counter(), SPECS, input_names=["a"])
    second = convert(first.SerializeToString(), input_names=["b", "x", "c"])
    assert names(second.graph.input) == ["b", "x", "c"]
    assert names(second.graph.output) == ["output", "b.next", "c.next"]
    assert [[x.value for x in port.metadata_props] for port in second.graph.input] == [["y"], [], ["total"]]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (["a", "b", "c", "d"], "4 input names are given, but the model has 3: y, x, total"),
        (["x"], "'x' is empty or taken"),
        ([""], "'' is empty or taken"),
        (["output"], "'output' is taken by an output"),
        (["a", "a.next"], "'a.next' is taken by an output"),
        (["\udcff"], "not valid UTF-8"),
        ([1], "each input name is a string"),
    ],
)
def test_a_name_that_cannot_be_is_refused(given, message):
    with pytest.raises(CompileError, match=message):
        convert(counter(), SPECS, input_names=given)


@pytest.mark.parametrize("more", [[], ["--grad", "output:y"], ["--dtype", "f16"]], ids=str)
def test_verify_finds_renamed_inputs_by_itself(path, tmp_path, more, capsys):
    out, renaming = str(tmp_path / "out.onnx"), ["--input-names", "x,y,sum"]
    assert cli.main(["convert", path, "-o", out, *FLAGS, *renaming, *more, "--verify"]) == 0
    assert cli.main(["verify", path, out]) == 0
    assert "sum.next" in capsys.readouterr().out


def test_a_gradient_is_asked_for_by_either_name():
    model = convert(counter(), SPECS, input_names=["a", "b"], grad=["output:b", "output:x"])
    feed = {"a": np.zeros((1, 3), np.float32), "b": np.full((1, 3), 5, np.float32)}
    found = session(model).run(["output.grad.b", "output.grad.x"], feed)
    assert np.array_equal(found, np.full((2, 1, 3), 10))


def test_inspect_shows_the_new_names(path, capsys):
    assert cli.main(["inspect", path, *FLAGS, "--input-names", "a,b,sum"]) == 0
    assert "sum.next: f32[3]\n\nstate:\n  sum\n" in capsys.readouterr().out


TEXTS = {"license": "MIT", 'é "k"': "a=b, 'c'\\n\n\t</x> {y} 日本 // z", "empty": "", "number": "007"}


def metadata_of(model):
    return {each.key: each.value for each in model.metadata_props}


def test_names_and_metadata_travel_through_text(path, tmp_path):
    flags = [*FLAGS, "--input-names", "a", *(f"--metadata={key}={text}" for key, text in TEXTS.items())]
    text, direct, resumed = (str(tmp_path / name) for name in ("ir.mlir", "direct.onnx", "resumed.onnx"))
    assert cli.main(["convert", path, *flags, "-o", direct]) == 0
    assert opt.main([path, *flags, "-p", "inline,specialize", "-o", text]) == 0
    assert cli.main(["convert", text, "-o", resumed]) == 0
    assert onnx.load(resumed) == onnx.load(direct)
    assert metadata_of(onnx.load(direct)) == TEXTS
    assert opt.main([text, "--metadata", "license=BSD", "-p", "to-onnx", "-t", "onnx", "-o", resumed]) == 0
    assert metadata_of(onnx.load(resumed)) == TEXTS | {"license": "BSD"}


def test_stored_names_stay_with_their_inputs_when_new_specs_change_the_order(path, tmp_path):
    module = torchdown.run_passes(torchdown.load(path, SPECS, input_names=["was_y"]))
    torchdown.save(module, text := tmp_path / "lowered.mlir")
    model = convert(text.read_bytes(), ["x:f32[1,3]", "y:f32[1,3]"])
    assert names(model.graph.input) == ["x", "was_y", "total"]


@pytest.mark.parametrize(
    "text", ["y:f32[n, 3] x:f32[n, 3]", "y:f32[n,3]# First.\nx:f32[n,3],", "y:f32[n,3] --input x:f32[n,3]"]
)
def test_a_spec_in_a_file_ends_at_its_bracket(text, tmp_path):
    (file := tmp_path / "specs.txt").write_text(text)
    assert parse_specs(file) == parse_specs(SPECS)


def test_metadata_joins_that_of_an_onnx_model():
    first = convert(counter(), SPECS, metadata={"a": "1", "b": "\0"}, dtype="f16")
    second = convert(first.SerializeToString(), metadata={"a": "2", "c": "3"})
    assert metadata_of(second) == {"torchdown.dtype": "f16", "a": "2", "b": "\0", "c": "3"}
    assert session(second).get_modelmeta().custom_metadata_map["a"] == "2"


@pytest.mark.parametrize(
    ("metadata", "message"),
    [
        (["a=b"], "maps keys to text"),
        ({"version": 3}, "'version' must be a string, not int"),
        ({"": "a"}, "is empty"),
        ({"torchdown.dtype": "f16"}, "starts with torchdown"),
        ({"a": "\udcff"}, "not valid UTF-8"),
    ],
)
def test_bad_metadata_is_refused(metadata, message):
    with pytest.raises(CompileError, match=message):
        torchdown.load(io.BytesIO(counter()), metadata=metadata)


def test_metadata_needs_a_key_and_a_value(path, capsys):
    with pytest.raises(SystemExit, match="2"):
        cli.main(["convert", path, "--metadata", "license"])
    assert "expected KEY=VALUE" in capsys.readouterr().err


SPEC_FILE = """\
# The model's inputs

a:f32[b, past + seq]   # it's the mask
  'b:f32[2]' \\
--input "c.*:i64[n]" --input=d=1 ^
"e:f32[]",
\u2018f:f32[1]\u2019
g:f32[1] h:f32[2]
sep=' # '
size=[2, 3]
my name#1:f32[1]"""
IN_SPEC_FILE = [
    *("a:f32[b,past+seq]", "b:f32[2]", "c.*:i64[n]", "d=1", "e:f32[]", "f:f32[1]", "g:f32[1]", "h:f32[2]"),
    *("sep=' # '", "size=[2, 3]", "my name#1:f32[1]"),
]


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")]
)
def test_a_file_of_specs_as_people_save_it(tmp_path, encoding, newline):
    (file := tmp_path / "specs.txt").write_text(SPEC_FILE, encoding, newline=newline)
    for given in (f"@{file}", [f"@{file}"], file):
        assert list(map(str, parse_specs(given))) == IN_SPEC_FILE


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"# one\r\nx:f32[1]\r\ny:f33[1]\r\n", "specs.txt:3: cannot read the input spec 'y:f33"),
        (b"\n'x:f32[1]\n", "specs.txt:2: No closing quotation"),
        (b"# nothing\n", "specs.txt holds no input spec"),
        (b"x:f32[\xe9]", "specs.txt: it is not text in UTF-8"),
        (None, "specs.txt: No such file"),
    ],
)
def test_a_bad_file_of_specs_is_refused(tmp_path, content, message):
    if content is not None:
        (tmp_path / "specs.txt").write_bytes(content)
    with pytest.raises(CompileError, match=message):
        parse_specs([f"@{tmp_path / 'specs.txt'}"])


def test_a_name_may_start_with_an_at_sign():
    assert [spec.name for spec in parse_specs(["@x:f32[1]"])] == ["@x"]


def test_specs_from_a_pipe_serve_converting_and_verifying(path, tmp_path):
    read, write = os.pipe()
    with open(read), open(write, "w") as pipe:
        pipe.write(SPECS[0])
        pipe.close()
        flags = ["--input", f"@/dev/fd/{read}", "--input", SPECS[1], "--verify"]
        assert cli.main(["convert", path, *flags, "-o", str(out := tmp_path / "out.onnx")]) == 0
    assert names(onnx.load(out).graph.input) == ["y", "x", "total"]


class Range(NamedTuple):
    low: torch.Tensor
    high: torch.Tensor


torch.utils._pytree._register_namedtuple(Range, serialized_type_name="tests.Range")


class Keyed(torch.nn.Module):
    def forward(self, x):
        return {"scores": (x + 1, x + 2), "boxes": (x + 3, x + 4)}


class Named(torch.nn.Module):
    def forward(self, x):
        return Range(x + 1, x + 2)


class Mixed(torch.nn.Module):
    def forward(self, x):
        return x + 1, {"a": x + 2}, Range(x + 3, x + 4)


class Nested(torch.nn.Module):
    def forward(self, x):
        return x + 1, (x + 2, x + 3)


class LikeTheInput(torch.nn.Module):
    def forward(self, input):
        return {"input": input + 1}


OUTPUT_NAMES = [
    (Keyed, "script trace export", "scores.0 scores.1 boxes.0 boxes.1"),
    (Named, "script export", "low high"),
    (Named, "trace", "output_0 output_1"),
    (Mixed, "script export", "output_0 output_1.a output_2.low output_2.high"),
    (Nested, "script trace", "output_0 output_1.0 output_1.1"),
    (Nested, "export", "output_0 output_1 output_2"),
    (LikeTheInput, "script", "input_1"),
]


@pytest.mark.parametrize(
    ("model", "via", "wanted"), [(x, via, names) for x, vias, names in OUTPUT_NAMES for via in vias.split()]
)
def test_outputs_are_named_by_their_keys(model, via, wanted):
    converted = convert(save(model(), (f32(),), via), ["f32[]"])
    assert names(converted.graph.output) == wanted.split()
    assert run(converted, [torch.tensor(0.0)]) == list(range(1, len(wanted.split()) + 1))
    assert names(convert(converted.SerializeToString()).graph.output) == wanted.split()
