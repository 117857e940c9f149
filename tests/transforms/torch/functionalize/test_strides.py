"""Programs that ask for strides and address memory by them, against PyTorch.

PROGRAMS=300 runs more of the random ones.
"""

import os
import random

import pytest
import torch
from onnxruntime.capi.onnxruntime_pybind11_state import InvalidArgument
from torch import Tensor, nn

from support.harness import assert_same, check, check_archive, convert, f32, leaves, run, save
from torchdown import CompileError

PROGRAMS = int(os.environ.get("PROGRAMS", "16"))


class FilterBank(nn.Module):
    """Kaldi's way: frames of one channel, of a mirrored signal if the edges are kept."""

    def __init__(self, snip_edges: bool):
        super().__init__()
        self.snip_edges, self.window, self.mel = snip_edges, torch.hann_window(16), torch.rand(9, 4)

    def forward(self, waves):
        wave = waves[1, :]
        strides = (5 * wave.stride(0), wave.stride(0))
        if self.snip_edges:
            if wave.size(0) < 16:
                return torch.empty(0, 4)
            count = 1 + (wave.size(0) - 16) // 5
        else:
            count, mirrored = (wave.size(0) + 2) // 5, wave.flip(0)
            wave = torch.cat([mirrored[-6:], wave, mirrored])
        frames = wave.as_strided((count, 16), strides)
        frames = frames - frames.mean(1, keepdim=True)
        return (torch.fft.rfft(frames * self.window).abs().pow(2) @ self.mel).clamp_min(1e-3).log()


@pytest.mark.parametrize("snip_edges", [True, False])
def test_filter_banks(snip_edges):
    runs = [f32(2, 50)], [f32(3, 16)], [f32(2, 13)]
    check(FilterBank(snip_edges), *runs, inputs=["f32[channels,t]"], via="script")


def overlapping_chunks(x: Tensor) -> Tensor:
    """Longformer's way: chunks of 4 positions, every 2, of the heads of a `[t, batch, 6]`."""
    t, batch = x.size(0), x.size(1)
    heads = (x * 2).view(t, batch, 2, 3).permute(1, 2, 0, 3).reshape(batch * 2, t, 3)
    chunks = heads.view(batch * 2, t // 4, 4, 3)
    size, stride = list(chunks.size()), list(chunks.stride())
    size[1], stride[1] = size[1] * 2 - 1, stride[1] // 2
    windows = chunks.as_strided(size, stride)
    return windows @ windows.transpose(2, 3)


def test_overlapping_chunks():
    runs = [f32(8, 3, 6)], [f32(4, 1, 6)], [f32(12, 1, 6)]
    check(overlapping_chunks, *runs, inputs=["f32[t,n,6]"], via="script")


class RelativeScores(nn.Module):
    """Conformer's and Zipformer's way from relative positions to absolute ones."""

    def forward(self, x, positions):
        n, t = x.size(0), x.size(1)
        scores = x.view(n, t, 2, 3).permute(2, 0, 1, 3) @ positions.view(-1, 2, 3).permute(1, 2, 0).unsqueeze(
            1
        )
        strides = (scores.stride(0), scores.stride(1), scores.stride(2) - scores.stride(3), scores.stride(3))
        return scores.as_strided((2, n, t, t), strides, scores.stride(3) * (t - 1)).softmax(-1)


@pytest.mark.parametrize("via", ["script", "export"])
def test_relative_positions(via):
    runs = [[f32(n, t, 6), f32(2 * t - 1, 6)] for n, t in [(3, 4), (2, 6), (1, 5), (2, 1), (0, 3)]]
    free = torch.export.Dim.DYNAMIC
    archive = save(RelativeScores(), runs[0], via, ({0: free, 1: free}, {0: free}))
    check_archive(archive, *runs[: 5 if via == "script" else 2], inputs=["f32[n,t,6]", "f32[p,6]"], via=via)


def beyond_the_view(x: Tensor):
    y, turned = x * 2, x.t() + 1
    y[1].as_strided([2], [x.size(1)]).add_(10)
    row = (x + 3)[1]
    row.as_strided_([2, 2], [1, 2])
    return (
        y,
        row,
        y[1:, 1].as_strided([2, 3], [1, 2]),
        y[2].as_strided([3], [2], 1),
        torch.as_strided_copy(turned[1], [4], [1]),
        y.t()[1:].as_strided_scatter(-x[0, :3], [3], [2]),
        y.view(1, x.size(0), 2, -1).contiguous(memory_format=torch.channels_last).as_strided([5], [2], 1),
    )


@pytest.mark.parametrize("via", ["script", "trace"])
def test_memory_beyond_the_view(via):
    check(beyond_the_view, [f32(3, 4)], [f32(5, 6)], inputs=["f32[n,m]"], via=via)


def differentiated(x: Tensor):
    y = x * x
    parts = y.t().as_strided([3], [2]), y[1].as_strided([3], [1]), y.detach()[1].as_strided([3], [1])
    return parts[0] + parts[1] * parts[2]


def test_gradients_pass_through_the_views_that_pytorch_takes():
    model = convert(save(differentiated, via="script"), ["f32[n,4]"], grad=["output:x"])
    y = differentiated(x := f32(3, 4).requires_grad_())
    assert_same(run(model, [x]), leaves([y, *torch.autograd.grad(y.sum(), x)]))


def addressed(x: Tensor, stride: int, offset: int):
    return x[1:].as_strided([3], [stride], offset)


def test_out_of_bounds_fails():
    model, x = convert(save(addressed, via="script"), ["f32[n]", "i64[]", "i64[]"]), f32(7)
    assert_same(run(model, [x, 3, 0]), leaves(x[::3]))
    for stride, offset in [(3, 1), (-1, 4), (1, -1)]:
        with pytest.raises(RuntimeError):
            addressed(x, stride, offset)
        with pytest.raises(Exception, match="Gather"):
            run(model, [x, stride, offset])


def frames(x: Tensor):
    return x.as_strided([x.size(0) - 3, 4], [1, 1])


def test_a_negative_size_fails():
    model = check(frames, [f32(6)], [f32(3)], inputs=["f32[n]"], via="script")
    with pytest.raises(RuntimeError):
        frames(f32(2))
    with pytest.raises(Exception, match="no negative size"):
        run(model, [f32(2)])
    with pytest.raises(CompileError, match="no negative size"):
        convert(save(frames, via="script"), ["f32[2]"])


def power_of_a_number(x: Tensor):
    y = torch.pow(2, x.t())
    y.reshape(-1)[1:].zero_()
    return y, y.stride(), y.is_contiguous(), y.as_strided([2], [1])


def test_the_power_of_a_number_is_contiguous():
    check(power_of_a_number, [f32(3, 4)], via="script")


def plain_strides(x: Tensor):
    return x.stride(), x.storage_offset()


def test_an_input_has_its_strides_at_all_sizes():
    runs = [f32(2, 3, 4)], [f32(1, 3, 1)], [f32(2, 0, 4)]
    check(plain_strides, *runs, inputs=["f32[a,b,c]"], via="script")


def turned_stride(x: Tensor):
    return (x.t() * 2).stride(1)


def test_a_stride_that_may_be_any_is_checked_or_refused():
    model = check(turned_stride, [f32(3, 4)], inputs=["f32[n,4]"], via="script")
    with pytest.raises(Exception, match="Gather"):
        run(model, [f32(1, 4)])
    with pytest.raises(CompileError, match="more than one along an axis"):
        convert(save(turned_stride, via="script"), ["f32[1,4]"])


def offset_of_a_copy(x: Tensor):
    return x[:, 1:, 1:].contiguous().storage_offset()


def test_an_empty_tensor_is_not_copied_so_its_offset_is_checked():
    model = check(offset_of_a_copy, [f32(2, 3, 4)], inputs=["f32[n,3,4]"], via="script")
    assert offset_of_a_copy(f32(0, 3, 4)) == 5
    with pytest.raises(Exception, match="Gather"):
        run(model, [f32(0, 3, 4)])


STEPS = """
    y.transpose(0, -1) | y.movedim(0, -1) | y[1:] | y[..., 1:] | y[..., ::2] | y[:-1] | y[-2:] | y[0]
    y[..., -1] | y * 2 | y + y[:1]
    y.unsqueeze(0) | y.unsqueeze(-1) | y[:1] | y.narrow(0, 1, y.size(0) - 1) | y.diagonal(1, 0, -1)
    y.unfold(-1, 2, 1) | y.unsqueeze(0).expand([2] + y.shape) | y.flatten() | y.contiguous() | y.clone()
    y.sum(0, True) | y.as_strided([2, 2], [y.stride(0), 1]) | y.softmax(-1) | y.relu()
    y.unsqueeze(0).contiguous(memory_format=torch.channels_last) | y.view(-1, y.size(-1))
    y.chunk(2, -1)[0] | y.split([1, y.size(0) - 1])[1]
"""
ENDS = """
    y.stride() | y.stride(-1) | y.storage_offset() | y.is_contiguous()
    y.is_contiguous(memory_format=torch.channels_last) | y.as_strided([2, 2], [1, 3])
    y.as_strided([3], [2], 1)
    y.as_strided(y.size(), y.stride(), y.storage_offset()) | y.stride(0)
    y.as_strided([y.size(0), 2], [y.stride(0), 1])
    [y.as_strided([2], [2]).add_(1), base] | y.as_strided_scatter(x.flatten()[:2], [2], [3])
"""
SHAPES = [(3, 4, 5), (4, 3, 2), (1, 4, 3), (3, 1, 4), (2, 3, 1), (1, 1, 1), (0, 3, 2), (2, 0, 3), (3, 2, 0)]


def random_program(draw):
    steps, ends = ([x.strip() for x in text.strip().replace("\n", "|").split("|")] for text in (STEPS, ENDS))
    while True:
        end = draw.choice(ends)
        start = "base = x + 1" if "add_" in end else draw.choice(["base = x + 1", "base = x"])
        lines = [start, "y = base", *(f"y = {x}" for x in draw.choices(steps, k=draw.randint(1, 4)))]
        source = "\n    ".join(["def forward(x):", *lines, f"return {end}\n"])
        module = torch.jit.CompilationUnit(source).forward
        if outcome(module, f32(*SHAPES[0])) is not None:
            return source, module


def outcome(module, x):
    try:
        with torch.jit.optimized_execution(False):
            return leaves(module(x))
    except (RuntimeError, IndexError):
        return None


def test_random_chains_of_views():
    """Each is refused, fails a check, or is right. Most must be right at the usual sizes."""
    draw, right = random.Random(0), 0
    for number in range(PROGRAMS):
        source, module = random_program(draw)
        print(source)
        shapes = [draw.choice(SHAPES[:5])] if number % 4 == 3 else SHAPES
        spec = "f32[a,b,c]" if len(shapes) > 1 else f"f32{list(shapes[0])}"
        try:
            model = convert(save(module, via="script"), [spec])
        except CompileError:
            continue
        for x in (f32(*shape) for shape in shapes):
            if (want := outcome(module, x)) is None:
                continue
            try:
                got = run(model, [x])
            except InvalidArgument:  # What a check gives.
                continue
            assert_same(got, want)
            right += x.shape == shapes[0]
    assert right >= 0.6 * PROGRAMS
