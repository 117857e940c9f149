"""What `verify` takes for rounding."""

import numpy as np
import pytest
import torch
from torch import nn

import torchdown
from support.harness import Function, convert, f32, save
from support.planted import altered, as_file
from support.scoped_models import VIAS, made
from torchdown.tools.tolerance import Tolerance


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
    assert status == 0 and "since it is rounding: against f64" in report, report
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


def test_a_small_fault_does_not_hide_in_rounding():
    """Rounding moves single elements by more than this fault moves its column."""
    converted = convert(archive := save(made(Cancelling), [f32(256, 64)]))
    bias = next(each.name for each in converted.graph.initializer if list(each.dims) == [64])
    found = torchdown.verify(archive, as_file(altered(converted, bias, by=4e-3)))
    assert not found and "against f64, the file is off by" in str(found), str(found)


class Offset(nn.Module):
    """In f32, this loses all but two digits of x. Its ids keep the last bits of the inputs from mattering."""

    def __init__(self, offset):
        super().__init__()
        self.embed, self.offset = nn.Embedding(50, 16), offset
        self.register_buffer("calls", torch.zeros(1))

    def forward(self, ids):
        self.calls.add_(1)
        x = self.embed(ids).float()
        return (x + self.offset) - self.offset if self.offset else x


@pytest.mark.parametrize("via", VIAS)
def test_a_file_that_is_nearer_to_f64_than_pytorch_is_right(via):
    ids = [torch.arange(40)]
    lossy, exact = (save(made(lambda x=x: Offset(x)), ids, via) for x in (1e5, 0.0))
    converted = convert(exact, ["i64[40]"])
    found = torchdown.verify(lossy, as_file(converted), calls=3)
    assert found and "the file is off by 0.0e+00 and PyTorch by 3.9e-03" in str(found), str(found)
    assert not torchdown.verify(exact, as_file(convert(lossy, ["i64[40]"])), calls=3)
    assert not torchdown.verify(lossy, as_file(altered(converted, "embed.weight", by=0.1)), calls=3)


def test_random_numbers_are_not_taken_for_rounding():
    noisy = save(lambda x: x + 0.01 * torch.randn_like(x), [f32(9)])
    plain = save(lambda x: x + 0, [f32(9)])
    assert not torchdown.verify(noisy, as_file(convert(plain, ["f32[999]"])))


def test_the_f64_run_enters_the_branches_of_an_exported_program():
    def lossy(x):
        return torch.cond(x.sum() < 1e9, lambda x: x.float() + 1e5 - 1e5, lambda x: x * 2, [x])

    archive, plain = save(lossy, [f32(64)], "export"), save(lambda x: x * 1, [f32(64)])
    assert torchdown.verify(archive, as_file(convert(plain)))
    assert torch.get_default_dtype() == torch.float32


def test_without_f64_the_last_bits_of_the_inputs_tell_what_is_rounding():
    class Unwidened(Cancelling):
        def forward(self, x):
            if not torch.jit.is_tracing():
                x.view(torch.int32)  # This has no meaning in f64.
            return super().forward(x)

    converted = convert(save(model := made(Unwidened), [f32(256, 64)]))
    found = torchdown.verify(model, as_file(converted))
    assert found and "since rounding moves PyTorch as far" in str(found), str(found)
    bias = next(each.name for each in converted.graph.initializer if list(each.dims) == [64])
    assert not torchdown.verify(model, as_file(altered(converted, bias, by=0.02)))


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        (lambda x: torch.rms_norm(x * 1e-4, [64]), lambda x: torch.rms_norm(x * 1e-4, [64], eps=1e-20)),
        (lambda x: x / (x.abs() + 1e7 * torch.finfo(x.dtype).eps), lambda x: x.sign()),
        (lambda x: x + 3e5 - 3e5, lambda x: (x + 3e5 - 3e5) * 1.02),
    ],
    ids=["default epsilon", "finfo", "a factor as small as the rounding"],
)
def test_the_f64_run_excuses_only_rounding(right, wrong):
    converted = as_file(convert(save(wrong, [f32(40, 64)]), ["f32[40,64]"]))
    found = torchdown.verify(Function(right), converted, example_args=(f32(40, 64),))
    assert found.wrong == ["output"] and "against f64" in str(found), str(found)
