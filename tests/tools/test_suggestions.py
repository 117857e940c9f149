"""The command line that `inspect` and a refusal suggest must run, and give a file that fits the model."""

import io
import json
import shlex
from itertools import pairwise

import onnx
import pytest
import torch
from torch import nn

import torchdown
from support import caffe2_nets as c2
from support.harness import assert_same, f32, i64, leaves, run, save
from torchdown.tools import cli

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


@pytest.fixture
def suggested(tmp_path, capsys):
    """The specs that `inspect` suggests for the bytes of a model, and what its command line writes."""

    def follow(content, *words):
        (path := tmp_path / "my model").write_bytes(content)
        assert cli.main(["inspect", str(path), "--json", *words]) == 0
        command = shlex.split(json.loads(capsys.readouterr().out)["command"])
        assert cli.main(command[1:]) == 0
        specs = [word for flag, word in pairwise(command) if flag == "--input"]
        return specs, onnx.load(tmp_path / "my model.onnx")

    return follow


class Text(nn.Module):
    def __init__(self):
        super().__init__()
        self.table, self.head = nn.Embedding(9, 4), nn.Linear(4, 2)

    def forward(self, words, mask):
        return self.head(self.table(words).masked_fill(mask[:, :, None], 0).sum(1))


class Fused(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv, self.head = nn.Conv2d(3, 4, 3), nn.Linear(6, 2)

    def forward(self, batch: dict[str, torch.Tensor], mode: str):
        assert mode == "fuse"
        return self.head(torch.cat([self.conv(batch["image"]).mean((2, 3)), batch["place"]], 1))


class Pair(nn.Module):
    def forward(self, xs: list[torch.Tensor]):
        return torch.bmm(xs[0], xs[1])


class Recurrent(nn.Module):
    def __init__(self):
        super().__init__()
        self.cell = nn.GRU(5, 4, batch_first=True)

    def forward(self, x):
        return self.cell(x)[0]


class Limited(nn.Module):
    def forward(self, x, limit, flip):
        return -x if bool(flip) and float(limit) > 0 else x


class Spectrum(nn.Module):
    def forward(self, wave):
        return torch.stft(wave, 4, window=torch.ones(4), return_complex=True).abs()


class Outer(nn.Module):
    def forward(self, x, y, classes):
        return torch.outer(x, y), nn.functional.one_hot(classes, 3)


def lenet():
    return nn.Sequential(nn.Conv2d(1, 2, 5), nn.MaxPool2d(2), nn.Flatten(), nn.Linear(32, 3))


SCRIPTED = {
    "linear": (lambda: nn.Linear(8, 2).double(), lambda: [f32(3, 8).double()], ["input:f64[batch,8]"]),
    "conv1d": (lambda: nn.Conv1d(4, 2, 3, groups=2), lambda: [f32(3, 4, 9)], ["input:f32[batch,4,SIZE]"]),
    "conv2d": (lambda: nn.Conv2d(3, 2, 3), lambda: [f32(2, 3, 5, 6)], ["input:f32[batch,3,height,width]"]),
    "conv3d": (lambda: nn.Conv3d(3, 2, 1), lambda: [f32(2, 3, 4, 5, 6)], None),
    "pool": (lambda: nn.MaxPool2d(2), lambda: [f32(2, 3, 4, 6)], None),
    "flattened": (lenet, lambda: [f32(2, 1, 12, 12)], ["input:f32[batch,1,12,12]"]),
    "recurrent": (Recurrent, lambda: [f32(2, 3, 5)], ["x:f32[batch,length,5]"]),
    "text": (Text, lambda: [i64(2, 3, low=0, high=9), f32(2, 3) > 0], None),
    "dict": (Fused, lambda: [{"image": f32(2, 3, 5, 5), "place": f32(2, 2)}, "fuse"], None),
    "scalars": (Limited, lambda: [f32(2, 3), torch.tensor(1.0), torch.tensor(True)], None),
    "spectrum": (Spectrum, lambda: [f32(2, 9)], ["wave:f32[batch,SIZE]"]),
    "reflected": (lambda: nn.ReflectionPad2d(1), lambda: [f32(2, 3, 4)], None),
    "outer": (Outer, lambda: [f32(2), f32(3), i64(2, low=0, high=3)], None),
    "list": (Pair, lambda: [[f32(2, 3, 4), f32(2, 4, 5)]], None),
}


@pytest.mark.parametrize(("make", "example", "wanted"), SCRIPTED.values(), ids=list(SCRIPTED))
def test_a_scripted_model_gets_the_types_that_it_takes(suggested, make, example, wanted):
    model, args = make().eval(), example()
    specs, converted = suggested(save(model, via="script"))
    assert specs == (wanted or specs)
    assert_same(run(converted, [x for x in args if not isinstance(x, str)]), leaves(model(*args)))


def test_a_trace_with_keywords_in_another_order(suggested):
    model, words, mask = Text().eval(), i64(2, 3, low=0, high=9), f32(2, 3) > 0
    traced = torch.jit.trace(model, example_kwarg_inputs={"mask": mask, "words": words})
    specs, converted = suggested(traced.save_to_buffer())
    assert specs == ["words:i64[2,3]", "mask:bool[2,3]"]
    assert_same(run(converted, (words, mask)), leaves(model(words, mask)))


def test_a_traced_function_records_nothing(suggested):
    traced = torch.jit.trace(lambda x: x.permute(0, 2, 3, 1), f32(1, 2, 3, 4))
    assert suggested(traced.save_to_buffer())[0] == ["x:f32[batch,channels,height,width]"]


class Encoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm = nn.BatchNorm2d(3)

    @torch.jit.export
    def encode(self, x):
        return self.norm(x)


def test_the_method_and_the_mode_are_suggested_with_the_specs(suggested):
    assert suggested(save(Encoder(), via="script"))[0] == ["x:f32[batch,3,height,width]"]


def test_a_caffe2_net_gets_a_spec_for_each_input(suggested, tmp_path):
    (init := tmp_path / "init.pb").write_bytes(
        c2.net([c2.fill("w", f32(2, 3, 1, 1).numpy())]).SerializeToString()
    )
    ops = [c2.op("Conv", "x w", "y", kernel=1), c2.op("Add", "y skip", "z")]
    specs, _ = suggested(c2.net(ops, "x w skip", "z").SerializeToString(), "--init-net", str(init))
    assert specs == ["x:f32[batch,3,height,width]", "skip:f32[batch,2,height,width]"]


def test_an_onnx_model_keeps_the_names_of_its_axes(suggested):
    graph = onnx.parser.parse_graph("g (float[n,m] x, float[n,m] y) => (float[n,m] z) {z = Add(x, y)}")
    graph.input[0].type.tensor_type.shape.dim[1].dim_param = "the width"
    model = onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", 20)], ir_version=10)
    specs, converted = suggested(model.SerializeToString())
    assert specs == ["x:f32[n,?]", "y:f32[?,m]"]
    assert converted.graph.input == graph.input


def test_a_refusal_suggests_the_same(tmp_path, capsys):
    (path := tmp_path / "net.pt").write_bytes(save(nn.Sequential(lenet(), nn.Dropout()), via="script"))
    with pytest.raises(torchdown.CompileError, match=r"--input 'input:f32\[batch,1,12,12\]'") as refusal:
        torchdown.convert(path, io.BytesIO())
    assert refusal.value.blockers[0].specs == ("input:f32[batch,1,12,12]",)
    assert cli.main(["convert", str(path)]) == 1
    assert cli.main(shlex.split(capsys.readouterr().err.splitlines()[-1])[1:]) == 0
