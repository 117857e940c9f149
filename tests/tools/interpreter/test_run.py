"""`run` gives what PyTorch gives, after each step of the pipeline."""

import copy
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import onnx.parser
import pytest
import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

import torchdown
from support.harness import assert_same, f32, i64, leaves, load, save, session, specs_of
from torchdown import CompileError, InternalError, RunFailure
from torchdown.tools import opt

TINY = str(Path(__file__).parents[3] / "examples/tiny.pt")
STAGES = ["inline,specialize", "functionalize,scalar-type-analysis", "convert-aten-to-onnx", "to-onnx"]

pytestmark = pytest.mark.filterwarnings("ignore")


def write_through_views(x):
    y = x.clone()
    row, columns = y[0], y.t()[1:]
    columns.mul_(2)
    row.add_(1)
    y.view(-1)[::2].neg_()
    return y, row, columns


def reshape_copies_or_not(x):
    y = x.clone()
    view, copy = y.reshape(-1), y.t().reshape(-1)
    y.zero_()
    return view, copy


def elementwise_keeps_the_layout(x):
    y = x.t().sin()
    back = y.t().contiguous()
    y.add_(1)
    return back


def write_to_the_input(x):
    x[1].mul_(3)
    return x.sum()


def write_into_a_list(x, n: int):
    rows = [x * i for i in range(n)]
    first = rows[0]
    rows[0].add_(1)
    return torch.stack(rows), first


def write_with_another_dtype(x):
    y = x.sin().half()
    y.add_(x)
    return y


def resize_an_out(x):
    out = torch.empty(0)
    torch.add(x, 1, out=out)
    return out


def count_halvings(x):
    steps = 0
    while bool(x.abs().max() > 0.1):
        x, steps = x / 2, steps + 1
    return (x if steps % 2 == 0 else -x), steps


def through_complex_numbers(x):
    return (torch.fft.rfft(x) * 2).abs()


def pack_and_pad(x, lengths):
    return pad_packed_sequence(pack_padded_sequence(x, lengths))[0]


def sizes_from_the_data(x):
    return x[x > 0], x.nonzero().size(0)


def only_decomposed(x):
    return nn.functional.scaled_dot_product_attention(x, x, x), x.diff()


CASES = {
    **dict.fromkeys([write_through_views, reshape_copies_or_not, elementwise_keeps_the_layout], ()),
    **dict.fromkeys([write_to_the_input, write_with_another_dtype, resize_an_out, count_halvings], ()),
    **dict.fromkeys([through_complex_numbers, sizes_from_the_data, only_decomposed], ()),
    write_into_a_list: (3,),
    pack_and_pad: (torch.tensor([3, 2, 2, 1]),),
}


@pytest.mark.parametrize("function", CASES, ids=lambda function: function.__name__)
def test_each_stage_gives_what_pytorch_gives(function):
    args = (f32(3, 4), *CASES[function])
    archive, given = save(function, via="script"), copy.deepcopy(args)
    want = leaves(load(archive)(*given)) + leaves(given[0]) * (function is write_to_the_input)
    module, inputs = torchdown.load(archive, specs_of(args, "named")), leaves(args)
    for passes in STAGES:
        assert_same(list(torchdown.run(torchdown.run_passes(module, passes), inputs).values()), want)
        assert_same(inputs, leaves(args))


@pytest.mark.parametrize("norm", [nn.BatchNorm1d(3), nn.InstanceNorm1d(3, track_running_stats=True)])
def test_a_norm_in_training_updates_its_state(norm):
    x, archive = f32(4, 3, 5), save(norm, via="script")
    saved = load(archive)
    want = leaves([saved(x), saved.running_mean, saved.running_var])
    got = torchdown.run(torchdown.load(archive, specs_of([x]), mode="saved"), leaves(x))
    assert_same([got["output"], got["running_mean.next"], got["running_var.next"]], want)


@pytest.mark.parametrize("options", [{"opset": 13}, {"opset": 23}, {"outline": ["Linear"]}])
def test_legalized_and_outlined_programs_run(options):
    x, model = f32(2, 4), nn.Sequential(nn.Linear(4, 4), nn.GELU(), nn.Linear(4, 4), nn.LayerNorm(4)).eval()
    module = torchdown.run_passes(torchdown.load(save(model, [x]), **options))
    assert_same([torchdown.run(module, leaves(x))["output"]], leaves(model(x)))


def test_bf16_runs():
    x = f32(5).bfloat16()
    module = torchdown.load(save(lambda x: x * 3, [x]))
    got = torchdown.run(module, [x.float().numpy()])["output"]
    assert got.dtype.name == "bfloat16" and got.tolist() == (x * 3).tolist()


def test_a_strangers_onnx_file_runs():
    model = onnx.parser.parse_model("""
        <ir_version: 8, opset_import: ["" : 11, "local" : 1]>
        g (float[n,2] x) => (float[2] total, float[n,2] sums, float[n,2] y) <float[2] zero = {0, 0}> {
            scale = ReduceMax<keepdims = 0>(x)
            total, sums = Scan<num_scan_inputs = 1, body = step (float[2] old, float[2] row) => (new, out) {
                scaled = Mul(row, scale)
                new = Add(old, scaled)
                out = Identity(new)
            }>(zero, x)
            y = local.leak<slope = 0.25>(x)
        }
        <domain: "local", opset_import: ["" : 11]>
        leak <slope> (x) => (y) { y = LeakyRelu<alpha: float = @slope>(x) }
    """)
    x = f32(3, 2).numpy()
    got = torchdown.run(torchdown.load(model.SerializeToString()), {"x": x})
    assert_same(list(got.values()), session(model).run(None, {"x": x}))


def test_a_caffe2_net_runs():
    net = b'op { type: "Relu" input: "x" output: "x" } external_input: "x" external_output: "x"'
    (got,) = torchdown.run(torchdown.load(net, ["x:f32[2]"]), [[-1.0, 2.0]]).values()
    assert got.tolist() == [0, 2]


def test_a_plugins_lowering_is_what_runs(tmp_path):
    plugin = tmp_path / "twice.py"
    plugin.write_text("import torchdown\ntorchdown.lowers('demo::twice')(lambda b, x: x + x)")
    text = b"""func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
      %y = prim.custom(%x) {operator = "demo::twice"} : tensor<2xf32>
      return %y : tensor<2xf32>
    }"""
    assert torchdown.run(torchdown.load(text, plugins=[plugin]), [[1, 2]])["output"].tolist() == [2, 4]
    with pytest.raises(CompileError, match="demo::twice has no lowering") as refusal:
        torchdown.run(torchdown.load(text), [[1, 2]])
    assert not isinstance(refusal.value, RunFailure)


def test_an_invalid_kernel_is_a_bug_at_each_stage(tmp_path):
    plugin = tmp_path / "broken.py"
    plugin.write_text(
        "import torchdown\n"
        "from torchdown.dialects.onnx import op_class\n"
        "@torchdown.lowers('aten.sin')\n"
        "def sin(b, x):\n"
        "    return b.wrap(b.add(op_class('Add').make([x.ssa, b.constant([1]).ssa], [x.ssa.type])).result)"
    )
    module = torchdown.load(save(torch.sin, [f32(2)]), ["f32[2]"], plugins=[plugin])
    for passes in STAGES:
        torchdown.run_passes(module, passes)
        with pytest.raises(InternalError, match="kernel is not valid ONNX.*int64"):
            torchdown.run(module, [[1.0, 2.0]])


def test_an_invalid_op_in_a_users_file_is_refused():
    model = onnx.parser.parse_model("""
        <ir_version: 9, opset_import: ["" : 20]>
        main (float[2] x, int64[2] i) => (float[2] y) { y = Add(x, i) }
    """)
    with pytest.raises(CompileError, match="ONNX Runtime cannot run it"):
        torchdown.run(torchdown.load(model.SerializeToString()), [[1.0, 2.0], [1, 2]])


def test_a_kernel_that_the_runtime_lacks_is_no_rejection_of_the_inputs():
    model = onnx.parser.parse_model("""
        <ir_version: 9, opset_import: ["" : 20]>
        main (float16[2] x, int64[2] i) => (float16[2] y) { y = ScatterElements<reduction = "add">(x, i, x) }
    """)
    with pytest.raises(CompileError, match="ONNX Runtime cannot run it") as refusal:
        torchdown.run(torchdown.load(model.SerializeToString()), [np.float16([1, 2]), [0, 0]])
    assert not isinstance(refusal.value, RunFailure)


def guarded(x, i):
    assert x.size(0) > 1, "needs a pair"
    return x.index_select(0, i)


def test_a_failure_is_told_from_a_refusal_at_each_stage():
    module = torchdown.load(save(guarded, via="script"), ["f32[n]", "i64[1]"])
    for passes in STAGES:
        torchdown.run_passes(module, passes)
        with pytest.raises(RunFailure, match="needs a pair") as failure:
            torchdown.run(module, [[1.0], [0]])
        assert failure.value.is_check
        with pytest.raises(RunFailure) as failure:
            torchdown.run(module, [[1.0, 2.0], [2]])
        assert not failure.value.is_check


def racing(x):
    y = x.clone()
    y[:, 1:] += y[:, :-1]
    return y


def perhaps_a_view(x):
    y = x.clone()
    z = torch.einsum("ij->ji", y)
    y.zero_()
    return z


@pytest.mark.parametrize(
    ("function", "why"), [(racing, "order in which"), (perhaps_a_view, "may or may not")]
)
def test_what_memory_leaves_open_is_refused(function, why):
    with pytest.raises(CompileError, match=why):
        torchdown.run(torchdown.load(save(function, via="script"), ["f32[3,4]"]), leaves(f32(3, 4)))


def noisy(x):
    return x + torch.randn_like(x), torch.randn_like(x)


def test_draws_follow_the_seed_and_not_the_stage():
    module, x = torchdown.load(save(noisy, via="script"), ["f32[n]"]), [np.zeros(9)]
    first, second = torchdown.run(module, x).values()
    assert not np.allclose(first, second)
    assert not np.allclose(first, torchdown.run(module, x, seed=1)["output_0"])
    assert_same(list(torchdown.run(torchdown.run_passes(module), x).values()), [first, second])


def test_generated_inputs_are_valid_and_of_unlike_sizes():
    table = nn.Embedding(50, 1)
    table.weight.data = torch.arange(50.0)[:, None]
    module = torchdown.load(save(table.eval(), [i64(2, 3, low=0)]), ["i64[b,s]"])
    ids = torchdown.run(module)["output"]
    assert ids.shape == (2, 6, 1) and len(np.unique(ids)) > 5
    assert_same([torchdown.run(module)["output"]], [ids])
    assert torchdown.run(module, sizes={"s": 0})["output"].shape == (2, 0, 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"inputs": {"x": 1}}, "holds 'x', but the inputs are: image"),
        ({"inputs": [np.zeros(3)]}, r"is float64\[3\], but the model takes f32\[1,1,8,8\]"),
        ({"inputs": []}, "has no array for: image"),
        ({"inputs": [[[1], [1, 2]]]}, "is no array"),
        ({"inputs": np.zeros((1, 1, 8, 8))}, "a dict or a list"),
        ({"sizes": {"n": 2}}, "no size called n"),
        ({"seed": -1}, "whole numbers"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(CompileError, match=message):
        torchdown.run(torchdown.load(TINY), **arguments)


@pytest.mark.parametrize("data", ["x.npy", "image=x.npy", "x.npz"])
def test_the_command_reads_and_saves_arrays(data, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    x = f32(1, 1, 8, 8)
    np.save("x.npy", x.numpy())
    np.savez("x.npz", image=x.numpy())
    assert opt.main([TINY, "--run", "--data", data, "-o", "y.npz"]) == 0
    with np.load("y.npz") as saved:
        assert_same([saved["output"]], leaves(torch.jit.load(TINY)(x)))
    assert opt.main([TINY, "--run", "--data", data, "-o", data.removeprefix("image=")]) == 1
    Path(data.removeprefix("image=")).write_text("no numbers")
    assert opt.main([TINY, "--run", "--data", data]) == 1
    assert "cannot read x.np" in capsys.readouterr().err


@pytest.mark.parametrize(("blocked", "status"), [("torch", 0), ("onnxruntime", 1)])
def test_it_needs_onnx_runtime_and_no_pytorch(blocked, status):
    code = f"import sys; sys.modules['{blocked}'] = None; from torchdown.tools import opt; exit(opt.main())"
    command = [sys.executable, "-c", code, TINY, "-p", "to-onnx", "--check", "--run"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=Path(TINY).parent)
    assert done.returncode == status, done.stderr
    assert "pip install onnxruntime" in done.stderr if status else "float32[1,10]" in done.stdout


def picky(x):
    assert x.size(0) % 2 == 0 and x.size(1) % 3 == 1 and x.size(0) > x.size(1)
    return x


def test_sizes_are_found_that_differ_as_checks_want():
    rows, columns = torchdown.run(torchdown.load(save(picky, via="script"), ["f32[h,w]"]))["output"].shape
    assert (rows % 2, columns % 3) == (0, 1)
