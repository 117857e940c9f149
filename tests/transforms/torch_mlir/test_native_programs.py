"""Whole programs through IREE: symbolic sizes, control flow, checks, state and what crosses the boundary."""

import io
import math
import tracemalloc

import pytest
import torch
import torch.nn.functional as F
from torch import Tensor, nn

import torchdown
from support.harness import assert_same, bools, f32, i64, leaves, save
from support.native import KEEP_F64, call, check, compiled, written


def test_a_transformer_layer_of_any_size():
    layer = nn.TransformerEncoderLayer(8, 2, 16, batch_first=True).eval()
    check(layer, (f32(2, 5, 8),), (f32(1, 3, 8),), inputs=["f32[b,s,8]"], via="script")


def broadcasting(x: Tensor, y: Tensor):
    return x + y, x.expand(3, 4), x.unsqueeze(1) @ y.unsqueeze(2), y.reshape(y.size(1), -1)


def test_a_symbolic_size_of_one_is_broadcast():
    runs = [(f32(rows, 4), f32(others, 4)) for rows, others in [(3, 3), (1, 3), (3, 1)]]
    native = check(broadcasting, *runs, inputs=["f32[n,4]", "f32[m,4]"], via="script")
    with pytest.raises(Exception, match="do not broadcast"):
        call(native.main, f32(3, 4), f32(2, 4))


def test_symbolic_sizes_that_do_not_fit_fail():
    def model(left, signal, features, index):
        normed, filtered = F.layer_norm(features, [4]), F.conv1d(signal, weight)
        return left @ signal[0], filtered, normed, features.gather(1, index)

    weight, args = f32(2, 4, 3), (f32(2, 4), f32(1, 4, 5), f32(3, 4), i64(2, 1, low=0, high=4))
    native = check(model, args, inputs=["f32[2,k]", "f32[1,c,5]", "f32[n,f]", "i64[m,1]"])
    misfits = {
        "cannot be multiplied": f32(2, 5),
        "other channels": f32(1, 2, 5),
        "normalized shape": f32(3, 5),
        "index is larger": i64(5, 1, low=0, high=4),
    }
    for i, (message, misfit) in enumerate(misfits.items()):
        with pytest.raises(Exception, match=message):
            call(native.main, *args[:i], misfit, *args[i + 1 :])


@pytest.mark.parametrize("layer", [nn.Conv2d(1, 1, 2, padding=1, dilation=4), nn.MaxPool2d(3)])
def test_a_window_that_is_larger_than_a_symbolic_size_fails(layer):
    native = check(layer, (f32(1, 1, 3, 3),), inputs=["f32[1,1,h,w]"])
    with pytest.raises(Exception, match="window is larger"):
        call(native.main, f32(1, 1, 3, 2))


def flow(x: Tensor, limit: int, flag: bool):
    assert limit != 13, 'no "luck" ☹'
    y = x[:1] if bool(x.sum() > 0) else x * 2
    for i in range(limit):
        y = y + i
    count = 0
    for i in range(limit):
        x = x * 2 + i
        count += 1
        if float(x.abs().max()) > 20.0:
            break
    return x, y, count, -limit % 4, [count, y.size(0)], not flag


def test_branches_loops_numbers_and_assertions():
    runs = [(torch.ones(3), 9, True), (-torch.ones(3), 2, False), (torch.ones(3), 0, True)]
    native = check(flow, *runs, via="script")
    with pytest.raises(Exception, match='no "luck" ☹'):
        call(native.main, torch.ones(3), 13, True)


class Meter(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("total", torch.tensor([1.0, 2.0]))

    def forward(self, x: Tensor):
        self.total += x
        x.mul_(2)
        return self.total * x


def test_state_and_written_inputs_are_further_results():
    text = written(save(Meter().eval(), via="script"), ["x:f32[2]"])
    assert b'torchdown.outputs = ["output", "x.next", "total.next"]' in text
    native, reference = compiled(text), Meter()
    (total,) = call(native.defaults)
    for x in (f32(2), f32(2)):
        got = call(native.main, x, total)
        assert_same(got, leaves([reference(x), x, reference.total]))
        total = got[2]


def scaled(x: Tensor, factor: float):
    return x * factor + 1e-12, int(factor * 10), math.floor(-factor)


def test_f64_is_kept_or_the_run_fails():
    args = f32(3).double(), 0.7
    inputs = ["f64[3]", "f64[]"]
    check(scaled, args, inputs=inputs, via="script", flags=[KEEP_F64])
    demoted = compiled(written(save(scaled, via="script"), inputs))
    with pytest.raises(Exception, match=KEEP_F64):
        call(demoted.main, *args)


class Literals(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("special", torch.tensor([[math.inf, -0.0], [math.nan, 1e-40]]).t())
        self.register_buffer("mask", bools(9, 11))
        self.register_buffer("counts", i64(100) * 2**40)

    def forward(self, x):
        low = x.masked_fill(x < 0, -math.inf)
        return low, x * math.nan, (x > 0) & torch.tensor(True), *self.buffers(), x, x


def test_literals():
    check(Literals().eval(), (f32(4),))


def test_weights_are_streamed(tmp_path):
    torch.jit.trace(nn.Linear(2048, 2048).eval(), f32(1, 2048)).save(tmp_path / "large.pt")
    module = torchdown.run_passes(torchdown.load(tmp_path / "large.pt", ["f32[1,2048]"]), "to-torch-mlir")
    torchdown.save(module, tmp_path / "first.mlir", format="torch-mlir")
    tracemalloc.start()
    torchdown.save(module, tmp_path / "large.mlir", format="torch-mlir")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 << 20 < 32 << 20 < (tmp_path / "large.mlir").stat().st_size


def test_text_printed_after_any_step_resumes_to_the_same_file():
    archive, inputs, texts = save(flow, via="script"), ["f32[n]", "i64[]", "bool[]"], {}

    def keep(step):
        texts[step.name] = io.BytesIO()
        torchdown.save(module, texts[step.name], format="mlir")

    module = torchdown.load(io.BytesIO(archive), inputs)
    torchdown.run_passes(module, "to-torch-mlir", after=keep)
    assert {"specialize", "functionalize", "torch-mlir-legalize"} <= texts.keys()
    assert {written(text.getvalue(), None) for text in texts.values()} == {written(archive, inputs)}


def test_added_passes_run():
    archive, seen = save(lambda x: x.relu(), (f32(2),)), []
    module = torchdown.load(io.BytesIO(archive), ["f32[2]"], after={"functionalize": "cse"})
    torchdown.run_passes(module, "to-torch-mlir", after=lambda step: seen.append(step.name))
    assert seen.index("functionalize") < seen.index("cse") < seen.index("torch-mlir-legalize")
