"""`torchdown verify` and `convert --verify`."""

import inspect
import subprocess
import sys

import numpy as np
import onnx
import pytest
import torch
from onnx import numpy_helper
from torch import nn

from support import scoped_models
from support.harness import convert, f32, save
from support.scoped_models import VIAS, Branching, Stateful, convolutional, encoder, made
from torchdown.tools import cli
from torchdown.tools.tolerance import Tolerance


@pytest.fixture
def verify(tmp_path, capsys):
    """Verify the bytes of an archive against a ModelProto, and return the status and all that is printed."""

    def run(archive, converted, *words):
        (tmp_path / "model.pt").write_bytes(archive)
        onnx.save(converted, tmp_path / "model.onnx")
        status = cli.main(["verify", str(tmp_path / "model.pt"), str(tmp_path / "model.onnx"), *words])
        return status, "".join(capsys.readouterr())

    return run


def altered(model, name, element=0):
    """A copy in which one element of an initializer is off."""
    model = onnx.load_from_string(model.SerializeToString())
    (tensor,) = [each for each in model.graph.initializer if each.name == name]
    array = numpy_helper.to_array(tensor).copy()
    array.flat[element] += 0.5
    tensor.CopyFrom(numpy_helper.from_array(array, name))
    return model


def line_of(text):
    lines = inspect.getsource(scoped_models).splitlines()
    return f"scoped_models.py:{next(i for i, line in enumerate(lines, 1) if text in line)}\n"


@pytest.mark.parametrize("via", VIAS)
def test_several_sizes_for_each_symbol(verify, via):
    _, archive, specs = encoder(via)
    status, report = verify(archive, convert(archive, specs))
    assert status == 0, report
    assert ("recorded inputs, batch=2, seq=5" in report) == (via == "export")
    assert "generated inputs, batch=2, seq=5" in report or via == "script"
    sizes = [line.split(", ")[1:] for line in report.splitlines() if line.startswith("generated")]
    assert all(len(set(each)) == 3 for each in zip(*sizes)) and len(sizes) == 5


@pytest.mark.parametrize("via", VIAS)
def test_an_altered_bias_is_found_after_fusion(verify, via):
    _, archive, specs = convolutional(via)
    status, report = verify(archive, altered(convert(archive, specs), "blocks.1.conv.bias.folded"))
    assert status == 1
    assert "the first module that diverges is blocks.1.conv\n" in report
    assert line_of("y = self.conv(x)") in report and "has blocks.1.bn fused into it" in report


@pytest.mark.parametrize("via", VIAS)
def test_an_altered_layer_is_found_among_its_like(verify, via):
    _, archive, specs = encoder(via)
    for path, outline in (("layer.1.query", None), ("layer.2.out", ["Layer"])):
        status, report = verify(archive, altered(convert(archive, specs, outline=outline), f"{path}.bias"))
        assert status == 1 and f"the first module that diverges is {path}\n" in report


class Late(nn.Module):
    """Its blocks are used only from the second call on."""

    def __init__(self):
        super().__init__()
        self.net, self.calls = made(scoped_models.Convolutional), 0

    def forward(self, x):
        self.calls += 1
        return self.net(x) * (self.calls - 1)


def test_a_nested_module_is_found_in_a_later_call(verify):
    archive = save(Late().eval(), via="script")
    status, report = verify(
        archive, altered(convert(archive, ["f32[2,3,4,4]"]), "net.blocks.1.conv.bias.folded")
    )
    assert status == 1 and "second call" in report and "diverges is net.blocks.1.conv\n" in report, report


class Cancelling(nn.Module):
    """Its layers add a large multiple of the input's sum, and take that away again."""

    def __init__(self):
        super().__init__()
        self.up, self.norm = nn.Linear(64, 64), nn.BatchNorm1d(64)
        self.norm.running_var.uniform_(1, 2)
        self.norm.weight.data = (self.norm.running_var + self.norm.eps).sqrt()
        self.up.weight.data += 100

    def forward(self, x):
        y = self.norm(self.up(x))
        return y - y.mean(1, keepdim=True)


class Narrowed(nn.Linear):
    def forward(self, x):
        with torch.autocast("cpu", dtype=torch.float16):
            y = x @ self.weight
        return y


def test_pytorch_runs_a_script_with_its_autocast(verify):
    archive = save(Narrowed(3, 3).eval(), via="script")
    status, text = verify(archive, convert(archive, ["f32[2,3]"]))
    assert status == 0 and "float16[2,3]" in text


def test_an_output_may_be_as_far_off_as_rounding_moves_pytorch(verify):
    converted = convert(archive := save(made(Cancelling), [f32(256, 64)]))
    status, report = verify(archive, converted)
    assert status == 0 and "since rounding moves PyTorch as far" in report, report
    assert verify(archive, converted, "--rtol=1e-3")[0] == 1
    bias = next(each.name for each in converted.graph.initializer if list(each.dims) == [64])
    assert verify(archive, altered(converted, bias))[0] == 1


def test_the_rounding_of_large_elements_excuses_no_fault_in_small_ones(verify):
    class Mixed(nn.Module):
        def __init__(self):
            super().__init__()
            self.gain = nn.Parameter(torch.full([64], 100.0))

        def forward(self, x):
            return torch.cat([x * 1e6, x * self.gain])

    converted = convert(archive := save(Mixed(), [f32(8, 64)]))
    status, report = verify(archive, altered(converted, "gain"))
    assert status == 1, report


@pytest.mark.parametrize("via", VIAS)
def test_only_the_halves_of_the_model_widen_the_tolerance(verify, via):
    class Rounded(nn.Module):
        def __init__(self, dtype):
            super().__init__()
            self.dtype = dtype

        def forward(self, x):
            return ((x.to(self.dtype) + 3) * 1.7 - 5).float()

    dtypes = torch.float32, torch.bfloat16, torch.float16
    plain, coarse, half = (save(Rounded(dtype), [f32(8, 64)], via) for dtype in dtypes)
    assert verify(plain, convert(coarse, ["f32[8,64]"]))[0] == 1
    status, report = verify(half, convert(half, ["f32[8,64]"]))
    assert status == 0 and "since the model computes it by way of f16" in report, report


class Masked(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed = nn.Embedding(3, 4)

    def forward(self, ids, mask):
        return self.embed(ids) * mask[:, None]


@pytest.mark.parametrize("via", ["trace", "export"])
def test_generated_inputs_do_not_repeat_blank_examples(verify, via):
    archive = save(made(Masked), [torch.zeros(40).long(), torch.zeros(40).long()], via)
    status, report = verify(archive, altered(convert(archive), "embed.weight", element=-1))
    assert status == 1 and "diverges is embed\n" in report


@pytest.mark.parametrize("path", ["a", "step"])
def test_a_module_in_a_branch_or_loop_is_found(verify, path):
    archive = save(made(Branching), via="script")
    status, report = verify(archive, altered(convert(archive, ["f32[n,2]"]), f"{path}.bias"))
    assert status == 1 and f"the first module that diverges is {path}\n" in report


def test_a_wrong_lowering_is_found_and_convert_verifies(tmp_path):
    (tmp_path / "m.pt").write_bytes(save(made(Branching), via="script"))
    (tmp_path / "wrong.py").write_text(
        "from torchdown import OnnxBuilder, Value\n"
        "from torchdown import lowers\n"
        "@lowers('aten.tanh')\n"
        "def tanh(b: OnnxBuilder, x: Value) -> Value:\n"
        "    return b.Sigmoid(x)\n"
    )
    program = "import sys; from torchdown.tools.cli import main; sys.exit(main())"
    words = ["convert", "m.pt", "--input", "f32[n,2]", "--plugin", "wrong.py", "--verify", "-q"]
    done = subprocess.run(
        [sys.executable, "-c", program, *words], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 1, done.stderr
    assert "diverges is the model itself" in done.stdout and line_of(".tanh()") in done.stdout


@pytest.mark.parametrize("via", ["script", "export"])
@pytest.mark.parametrize("spec", [[], ["sum.total:f32[2]"], ["sum.total=3"]])
def test_state_is_compared_over_two_calls(verify, via, spec):
    archive, frozen = save(made(Stateful), [f32(2)], via), [each for each in spec if "=" in each]
    converted = convert(archive, ["f32[2]", *spec])
    status, report = verify(archive, converted, *(f"--input={each}" for each in frozen))
    assert status == 0, report
    assert ("second call" in report) == ("sum.total.next" in report) == (not frozen)


class Containers(nn.Module):
    cache: tuple[torch.Tensor, int]

    def __init__(self):
        super().__init__()
        self.cache = torch.zeros(2), 0

    def forward(self, data: dict[str, torch.Tensor], xs: list[torch.Tensor], gain: float, times: int = 1):
        self.cache = self.cache[0] + xs[0], self.cache[1] + 1
        rows = list(data["a"].unbind())
        return {"y": xs[1] * gain * times + self.cache[0] * self.cache[1]}, rows, None, len(xs)


def test_containers_and_frozen_arguments(verify):
    archive = save(Containers(), via="script")
    specs = ["data.a:f32[n,2]", "xs.0:f32[2]", "xs.1:f32[2]", "cache.0:f32[2]", "gain=2.5", "times=3"]
    converted = convert(archive, specs)
    status, report = verify(archive, converted, "--input=gain=2.5", "--input=times=3")
    assert status == 0, report
    assert "--input gain=LITERAL" in verify(archive, converted)[1]
    status, report = verify(archive, converted, "--input=gain=2.5")
    assert status == 1 and "took the default for times" in report


def test_weights_in_a_file_of_their_own(tmp_path, capsys):
    _, archive, specs = encoder("trace")
    (tmp_path / "m.pt").write_bytes(archive)
    wrong = altered(convert(archive, specs), "layer.1.out.bias")
    onnx.save(wrong, tmp_path / "m.onnx", save_as_external_data=True, size_threshold=200)
    assert cli.main(["verify", str(tmp_path / "m.pt"), str(tmp_path / "m.onnx")]) == 1
    assert "diverges is layer.1.out\n" in capsys.readouterr().out


def test_given_inputs(verify, tmp_path):
    _, archive, specs = convolutional("script")
    converted, file = convert(archive, specs), tmp_path / "inputs.npz"
    for arrays, wanted, text in [
        ({"x": np.ones((7, 3, 4, 4))}, 0, "output float32[7,2]"),
        ({"y": np.ones(1)}, 1, "holds 'y', but the inputs are: x"),
        ({"x": np.ones(1)}, 1, "the model takes f32[batch,3,4,4]"),
        ({"x": np.array([None])}, 1, "as an .npz file of numbers"),
    ]:
        np.savez(file, **arrays)
        status, report = verify(archive, converted, "--data", str(file))
        assert status == wanted and text in report


def test_sizes_that_pytorch_rejects_are_passed_over_and_mentioned(verify):
    archive = save(nn.Linear(8, 2), via="script")
    converted = convert(archive, ["f32[batch,8]"])
    converted.graph.input[0].type.tensor_type.shape.dim[1].dim_param = "width"
    status, report = verify(archive, converted)
    assert status == 0 and "width was tried only at 8" in report


def test_missing_packages_are_named(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert cli.main(["verify", "model.pt"]) == 1
    assert "cannot find onnxruntime; install them with" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("got", "want", "tolerable"),
    [
        ([1.0, np.nan, np.inf], [1.0, np.nan, np.inf], True),
        ([1.0, 2.0], [1.0, np.nan], False),
        ([np.inf], [-np.inf], False),
        ([1.1, -1e30, -1e30], [1.0, -1e30, -1e30], False),
        ([[1.0]], [1.0], False),
        ([2**60 + 1], [2**60], False),
    ],
)
def test_what_counts_as_equal(got, want, tolerable):
    assert Tolerance().compare(np.array(got), np.array(want)).is_tolerable == tolerable


class Ramp(nn.Module):
    ramp: torch.Tensor | None

    def __init__(self):
        super().__init__()
        self.ramp = None

    def forward(self, x):
        ramp = self.ramp
        if ramp is None:
            ramp = torch.arange(x.size(0)).float()
            self.ramp = ramp
        return x * ramp.sum()


class Delay(nn.Module):
    last: torch.Tensor | None

    def __init__(self):
        super().__init__()
        self.last = None

    def forward(self, x):
        last = self.last
        self.last = x if last is None or last.size(0) != 9 else None
        return x if last is None else x - x.sum() + last.sum()


@pytest.mark.parametrize(("module", "frozen"), [(Ramp, "ramp=None"), (Delay, "last=None")])
def test_state_that_the_file_lacks_shows_when_sizes_or_values_change(verify, module, frozen):
    archive = save(module(), via="script")
    status, report = verify(archive, convert(archive, ["f32[n]"]))
    assert status == 0 and "5 calls in succession: ok" in report, report
    status, report = verify(archive, convert(archive, ["f32[n]", frozen]))
    assert status == 1 and "in succession, generated inputs" in report, report


def test_a_traced_constant_is_followed_over_several_calls(verify):
    total = torch.zeros(2)
    archive = save(lambda x: total.add_(x) * 2, [f32(2)])
    assert verify(archive, convert(archive))[0] == 0
    assert verify(archive, convert(archive, ["constant_0=0"]))[0] == 1


def test_state_with_a_spec_is_not_fed_where_its_sizes_do_not_fit(verify):
    archive = save(Delay(), via="script")
    status, report = verify(archive, convert(archive, ["x:f32[3]", "last:f32[3]"]))
    assert status == 0, report
    archive = save(Ramp(), via="script")
    status, report = verify(archive, convert(archive, ["x:f32[n]", "ramp:f32[n]"]))
    assert status == 0 and "3 calls in succession" in report, report


class Writes(nn.Module):
    def forward(self, x, caches: list[torch.Tensor]):
        caches[1][0] = x.sum()
        return x + caches[1].sum()


@pytest.mark.parametrize("via", VIAS)
def test_written_arguments_are_compared(verify, via):
    archive = save(Writes().eval(), [f32(2), [f32(2), f32(3)]], via)
    converted = convert(archive, ["x:f32[2]", "caches.0:f32[2]", "caches.1:f32[3]"])
    status, report = verify(archive, converted)
    assert status == 0 and "ok    caches.1.next" in report and "second call" not in report, report
    next(node for node in converted.graph.node if "caches.1.next" in node.output).output[0] = "inner"
    for node in converted.graph.node:
        node.input[:] = ["inner" if name == "caches.1.next" else name for name in node.input]
    converted.graph.node.append(onnx.helper.make_node("Identity", ["caches.1"], ["caches.1.next"]))
    status, report = verify(archive, converted)
    assert status == 1 and "WRONG caches.1.next" in report
    del converted.graph.output[-1]
    status, report = verify(archive, converted)
    assert status == 1 and "there is no output caches.1.next" in report


def test_changed_containers_are_compared(verify):
    def step(data: dict[str, torch.Tensor], xs: list[torch.Tensor], sizes: list[int]):
        data["y"] = xs.pop()
        data["x"] = data["x"] * 2
        sizes.append(7)
        return xs[0]

    archive = save(step, via="script")
    status, report = verify(
        archive, convert(archive, ["data.x:f32[n]", "xs.0:f32[1]", "xs.1:f32[2]", "sizes:i32[2]"])
    )
    assert status == 0, report
    assert all(f"ok    {name}.next" in report for name in ("data.x", "data.y", "xs", "sizes"))


class Quarters(nn.Module):
    def forward(self, x):
        assert x.size(0) % 4 == 0, "four at a time"
        return x[: x.size(0) // 4] * 2


@pytest.mark.parametrize("via", ["script", "export"])
def test_both_sides_must_reject_what_the_model_asserts_against(verify, tmp_path, via):
    archive = save(Quarters().eval(), [f32(8)], via, dynamic_shapes=[{0: torch.export.Dim.AUTO}])
    converted, unchecked = convert(archive, ["f32[n]"]), convert(archive, ["f32[n]"], checks=False)
    status, report = verify(archive, converted)
    assert status == 0 and "n=16\n  ok    output" in report and "both reject them" in report, report
    status, report = verify(archive, unchecked)
    assert status == 1 and "ONNX Runtime answers, but PyTorch rejects them" in report
    assert verify(archive, unchecked, "--no-checks")[0] == 0
    np.savez(tmp_path / "odd.npz", np.ones(5))
    status, report = verify(archive, converted, "--data", str(tmp_path / "odd.npz"))
    assert status == 0 and "both reject them" in report, report


def test_pytorch_runs_in_the_mode_that_is_asked_for(verify):
    archive = save(nn.BatchNorm1d(3), via="script")
    evaluating, saved = (convert(archive, ["f32[4,3]"], mode=mode) for mode in ("eval", "saved"))
    assert verify(archive, evaluating, "--mode=eval")[0] == verify(archive, saved, "--mode=saved")[0] == 0
    assert verify(archive, saved, "--mode=eval")[0] == 1
    status, report = verify(archive, evaluating)
    assert status == 1 and "repeat any --mode" in report


@pytest.mark.parametrize("via", ["trace", "export"])
def test_a_recording_in_training_mode_can_be_verified_only_as_saved(verify, via):
    archive = save(nn.BatchNorm1d(3), [f32(4, 3)], via)
    assert verify(archive, convert(archive, mode="saved"), "--mode=saved")[0] == 0
    status, report = verify(archive, convert(archive, mode="eval"), "--mode=eval")
    assert status == 1 and "PyTorch cannot turn off" in report


def test_sizes_are_found_that_the_assertions_accept(verify):
    def sixes(x):
        assert x.size(0) % 6 == 0
        return x.view(-1, 6).sum(1)

    archive = save(sixes, via="script")
    status, report = verify(archive, convert(archive, ["f32[n]"]))
    assert status == 0 and "n=6\n  ok    output" in report and "n=12\n  ok    output" in report, report


def with_frozen_state(model, name):
    """A copy that gives back a piece of state as it came."""
    model = onnx.load_from_string(model.SerializeToString())
    for names in (each for node in model.graph.node for each in (node.input, node.output)):
        names[:] = ["unused" if each == f"{name}.next" else each for each in names]
    model.graph.node.append(onnx.helper.make_node("Identity", [name], [f"{name}.next"]))
    return model


class Outgrown(nn.Module):
    longest: int | None

    def __init__(self, length):
        super().__init__()
        self.table, self.longest = torch.arange(float(length)), None

    def forward(self, x):
        n, longest = x.size(0), self.longest
        if longest is None or n > longest:
            longest = n
        self.longest = longest
        if longest > self.table.size(0):
            self.table = torch.arange(longest).float()
        return x + self.table[:n]


@pytest.mark.parametrize("name", ["table", "longest.is_set"])
def test_state_that_no_result_shows_at_small_sizes_is_compared(verify, name):
    archive = save(Outgrown(100), via="script")
    model = convert(archive, ["f32[n]"])
    status, report = verify(archive, model)
    assert status == 0 and "no call has changed" not in report, report
    status, report = verify(archive, with_frozen_state(model, name))
    assert status == 1 and f"WRONG {name}.next" in report, report


def test_state_that_no_call_changes_is_named(verify):
    archive = save(Outgrown(4096), via="script")
    status, report = verify(archive, convert(archive, ["f32[n]"]))
    assert status == 0 and "note: no call has changed table;" in report, report


def test_a_mismatch_in_a_model_with_eigenvectors_says_that_their_signs_are_free(verify):
    archive = save(lambda a: torch.linalg.eigh(a).eigenvectors, [torch.eye(9)])
    status, report = verify(archive, convert(archive, ["f32[9,9]"]))
    assert status == 1 and "note: svd and eigh may give a vector another sign" in report, report


class SparseLayer(nn.Module):
    def __init__(self, a, change):
        super().__init__()
        self.register_buffer("a", a)
        self.change = change

    def forward(self, x):
        y = self.a @ x
        if self.change == "write":
            self.a.values().mul_(2)
        elif self.change == "replace":
            self.a = torch.sparse_coo_tensor(self.a._indices().flip(1), self.a._values() + x.sum(), [3, 3])
        return y.sin()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("layout", "change", "grad"),
    [
        (torch.sparse_coo, "", ["output:a.values"]),
        (torch.sparse_csr, "", ["output:a.values"]),
        (torch.sparse_csr, "write", None),
        (torch.sparse_coo, "replace", ["output:a.values"]),
    ],
)
def test_parts_of_a_sparse_tensor(verify, layout, change, grad):
    archive = save(SparseLayer(f32(3, 3).triu().to_sparse(layout=layout), change), via="script")
    status, report = verify(archive, converted := convert(archive, ["f32[3,2]"], grad=grad))
    assert status == 0, report
    assert ("ok    a.values.next" in report) == bool(change)
    assert ("ok    output.grad.a.values" in report) == bool(grad)
    assert verify(archive, altered(converted, "a.values"))[0] == 1
