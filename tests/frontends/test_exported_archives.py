"""Archives other than the one program that today's `torch.export.save` writes by default."""

import fractions
import io
import json
import shlex

import onnx
import pytest
import torch
from torch import nn
from torch.export.pt2_archive._package import package_pt2

from support.harness import assert_same, convert, f32, leaves, run
from support.zips import members, written_by, zipped
from torchdown import CompileError
from torchdown.tools import cli

pytestmark = pytest.mark.filterwarnings("ignore")

X = torch.arange(8.0).reshape(2, 4)


class Noted(nn.Module):
    """Each of its tensors has Python attributes, as every nn.Buffer has."""

    def __init__(self):
        super().__init__()
        self.scale, self.shift = nn.Buffer(f32(4)), nn.Buffer(f32(4), persistent=False)
        self.weight = nn.Parameter(f32(4))
        self.weight.notes = {"tags": {1, 2}, "raw": b"\0", "share": fractions.Fraction(1, 3), torch.half: 1}

    def forward(self, x):
        return x * self.scale + self.shift * self.weight


@pytest.fixture(scope="module")
def noted():
    model = Noted()
    return model, members(written_by(torch.export.save, torch.export.export(model, (X,))))


def as_until_2_8(layout, records, state, constants, protocol=2):
    """Those releases pickle the tensors as they are."""
    state, constants = (written_by(torch.save, each, pickle_protocol=protocol) for each in (state, constants))
    if layout == "2.8":
        kept = {name: records[name] for name in ("archive_format", "models/model.json")}
        return zipped(kept | {"data/weights/model.pt": state, "data/constants/model.pt": constants})
    parts = {"exported_program.json": records["models/model.json"], "state_dict.pt": state}
    return zipped({f"serialized_{name}": x for name, x in (parts | {"constants.pt": constants}).items()}, "")


@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
@pytest.mark.parametrize("layout", ["2.4", "2.8"])
def test_buffers_and_other_tensors_with_attributes(layout, protocol, noted):
    model, records = noted
    archive = as_until_2_8(
        layout, records, model.state_dict(keep_vars=True), {"shift": model.shift}, protocol
    )
    assert b"_rebuild_from_type_v2" in archive
    assert_same(run(convert(archive), [X]), leaves(model(X)))


class Doubling(torch.Tensor):
    """It could give any operator another meaning."""


@pytest.mark.parametrize(
    ("shift", "message"),
    [
        (torch.ones(4).as_subclass(Doubling), r"a tensor subclass, \w+.Doubling; replace .* plain tensor\n"),
        (fractions.Fraction(1, 3), "needs the Python object fractions.Fraction"),
    ],
)
def test_a_weight_itself_must_be_a_plain_tensor(shift, message, noted):
    model, records = noted
    with pytest.raises(CompileError, match=message):
        convert(as_until_2_8("2.4", records, model.state_dict(), {"shift": shift}, 4))


@pytest.fixture(scope="module")
def parts():
    models = {"encode": nn.Linear(4, 3), "decode": nn.Sequential(nn.Linear(4, 5), nn.Tanh())}
    return models, {name: torch.export.export(model, (X,)) for name, model in models.items()}


def packaged(**programs):
    stream = io.BytesIO()
    package_pt2(stream, exported_programs=programs)
    return stream.getvalue()


@pytest.mark.parametrize("name", ["encode", "decode"])
def test_method_chooses_a_program(name, parts):
    models, programs = parts
    assert_same(run(convert(packaged(**programs), method=name), [X]), leaves(models[name](X)))


@pytest.mark.parametrize("names", [["decode"], ["model", "other"]])
def test_the_default_is_the_only_program_or_the_one_that_pytorch_loads(names, parts):
    models, programs = parts
    archive = packaged(**dict(zip(names, [programs["decode"], programs["encode"]])))
    assert_same(run(convert(archive), [X]), leaves(models["decode"](X)))


@pytest.mark.parametrize(
    ("names", "method", "message"),
    [
        (["encode", "decode"], None, "holds several programs; choose one with --method: encode, decode"),
        (["encode", "decode"], "forward", "has no program forward; choose one with --method: encode, decode"),
        (["encode"], "forward", "has no program forward, but only the one, encode; leave --method out"),
    ],
)
def test_a_refusal_lists_the_programs(names, method, message, parts):
    with pytest.raises(CompileError, match=message):
        convert(packaged(**{name: parts[1][name] for name in names}), method=method)


def test_inspect_lists_the_programs_and_suggests_one(parts, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "both.pt2").write_bytes(packaged(**parts[1]))
    assert cli.main(["inspect", "both.pt2", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert [each["signature"] for each in report["methods"]] == [
        "encode(input: f32[2,4]) -> f32[2,3]",
        "decode(input: f32[2,4]) -> f32[2,5]",
    ]
    assert cli.main(["inspect", "both.pt2", "--json", "--method", "decode"]) == 0
    assert json.loads(capsys.readouterr().out)["modules"]["parameters"] == 25
    assert cli.main(shlex.split(report["command"])[1:]) == 0
    assert_same(run(onnx.load("both.onnx"), [X]), leaves(parts[0]["encode"](X)))
