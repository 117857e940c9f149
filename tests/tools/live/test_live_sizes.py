"""At sizes 0 and 1, the file of a live model is right or fails a check."""

import io

import pytest
import torch
from onnxruntime.capi.onnxruntime_pybind11_state import Fail, InvalidArgument
from torch import nn

from support.harness import f32
from support.live import Converted, assert_close
from torchdown import CompileError
from torchdown.ir.specs import parse_spec
from torchdown.tools import live


class Calls(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x):
        return self.function(x)


def sizes_that_run(function, example, shapes):
    file = Converted(Calls(function), ["x:f32[n,m]"], f32(*example))
    for shape in shapes:
        try:
            got = file(x := f32(*shape))["output"]
        except (Fail, InvalidArgument) as error:
            assert "was exported for" in str(error)
        else:
            assert_close(got, function(x))
            yield shape


SHAPES = [(n, m) for n in (0, 1, 2, 9) for m in (0, 1, 3)]
BRANCHES = {
    "none": (lambda x: x.t().contiguous() * 2, lambda n, m: True),
    "one": (lambda x: x + 1 if x.size(0) == 1 else x - 1, lambda n, m: n != 1),
    "many": (lambda x: x + 1 if x.size(1) > 1 else x - 1, lambda n, m: m > 1),
    "empty": (lambda x: x.sum() if x.numel() else x.sum() + 1, lambda n, m: n * m > 0),
    "constant": (lambda x: x + torch.tensor([1.0 if x.size(0) == 1 else 2.0]), lambda n, m: n != 1),
    "size": (lambda x: x + (5 if x.size(0) == 1 else x.size(0)), lambda n, m: n != 1),
    "idle": (lambda x: x * (2 if x.size(0) > 1 and x.dim() == 5 else x.size(0)), lambda n, m: True),
    "shortcut": (lambda x: x + (x.size(0) if x.numel() else 0), lambda n, m: m > 0 or n == 0),
    "zero": (lambda x: x + 1 if x.size(0) == 0 or x.size(1) == 0 else x[:1], lambda n, m: n * m > 0),
    "further": (lambda x: x - 1 if x.size(0) > 1 or x.size(1) > 2 else x[:, :1], lambda n, m: n > 1 or m > 2),
    "squeeze": (lambda x: x.squeeze().exp(), lambda n, m: True),
    "rank": (lambda x: x * x.squeeze(0).dim(), lambda n, m: n != 1),
    "nested": (lambda x: x + 1 if x.size(0) == 1 and x.size(1) > 2 else x - 1, lambda n, m: n != 1),
    "both": (lambda x: x + 1 if x.size(0) == 1 and x.size(1) == 1 else x - 1, lambda n, m: (n, m) != (1, 1)),
}


@pytest.mark.parametrize(("function", "runs"), BRANCHES.values(), ids=list(BRANCHES))
def test_a_branch_is_never_baked_in(function, runs):
    assert list(sizes_that_run(function, (1, 3), SHAPES)) == [shape for shape in SHAPES if runs(*shape)]


def test_a_model_without_a_branch_runs_once_and_has_no_check():
    calls, layer = [], nn.Conv2d(3, 4, 3)
    model = Calls(lambda x: calls.append(1) or model.layer(x).flatten(1))
    model.layer = layer
    file = Converted(model, ["x:f32[n,3,5,5]"], f32(1, 3, 5, 5))
    assert (len(calls), file.summary.checks) == (1, ())


def test_a_size_that_the_code_fixes_is_refused():
    with pytest.raises(CompileError, match=r"fixes the size n, .* so does len\(x\)"):
        Converted(Calls(lambda x: x.view(len(x), -1)), ["x:f32[n,3]"], f32(1, 3))


def test_an_empty_example():
    assert list(sizes_that_run(lambda x: x.sum(0), (0, 1), SHAPES)) == SHAPES


def test_pytorch_knows_the_formulas_of_the_specs():
    class Attends(nn.Module):
        def forward(self, x, past, mask):
            query = (x + mask[past.size(0) :, None])[None]
            is_causal = query.size(1) > 1 and query.dim() == 5
            return nn.functional.scaled_dot_product_attention(query, query, query, is_causal=is_causal)

    file = Converted(Attends(), ["x:f32[seq,2]", "past:f32[past]", "mask:f32[past+seq]"])
    for args in ((f32(1, 2), f32(4), f32(5)), (f32(2, 2), f32(0), f32(2))):
        assert_close(file(*args)["output"], Attends()(*args))


def test_sizes_stay_related_as_in_the_example():
    class Masked(nn.Module):
        def forward(self, x, past, mask):
            missing = x.size(0) + past.size(0) - mask.size(0)
            if missing > 0 or missing < 0:
                mask = nn.functional.pad(mask, (0, missing))
            return torch.cat([past, x]) * mask * (2 if x.size(0) > 1 and x.dim() == 5 else 1)

    specs = ["x:f32[seq]", "past:f32[past]", "mask:f32[total]"]
    file = Converted(Masked(), specs, f32(3), f32(0), f32(3))
    for args in ((f32(1), f32(4), f32(5)), (f32(2), f32(0), f32(2))):
        assert_close(file(*args)["output"], Masked()(*args))
    with pytest.raises((Fail, InvalidArgument), match="was exported for"):
        file(f32(2), f32(2), f32(1))


def test_pytorch_runs_the_archive_under_the_same_guards():
    model = Calls(lambda x: x["a.b"] + x["c"][0] if x["c"][0].size(0) > 1 else x["a.b"])
    example = {"a.b": f32(1), "c": [f32(2)]}
    source, _ = live.save_live(model, (example,), None, [parse_spec("x.c.0:f32[n]")], None, None)
    saved = torch.export.load(io.BytesIO(source.content)).module()
    assert_close(saved({"a.b": example["a.b"], "c.0": example["c"][0]})["output"], model(example))
    with pytest.raises(AssertionError, match="Guard failed"):
        saved({"a.b": f32(1), "c.0": f32(1)})
