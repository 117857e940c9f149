"""Operators in old TorchScript archives keep the meaning that they had."""

import pickle

import pytest
import torch

from support.harness import assert_same, check_archive, convert, leaves, run, specs_of
from support.script_archives import evaluate, forward, read, records_of
from support.zips import zipped

pytestmark = pytest.mark.filterwarnings("ignore")

UPGRADERS = torch._C._get_operator_version_map()
COPY, FLOATS = "torch.clone(x)", "torch.to(x, 6, False, True)"
# Calls of each operator that PyTorch upgrades when it loads a file.
CALLS = {
    "div.Tensor": ["torch.div(x, y)"],
    "div.Scalar": ["torch.div(x, 2)", "torch.div(x, 2.)", "torch.div(x, torch.item(torch.sum(y)))"],
    "div.out": [f"torch.div(x, y, out={FLOATS})", "torch.div(x, y, out=torch.add(x, y))"],
    "div.Tensor_mode": ['torch.div(x, y, rounding_mode="floor")', "torch.div(x, y, rounding_mode=None)"],
    "div.Scalar_mode": ['torch.div(x, 2, rounding_mode="floor")', "torch.div(x, 2, rounding_mode=None)"],
    "div.out_mode": ['torch.div(x, y, rounding_mode="floor", out=torch.add(x, y))'],
    "div_.Tensor": ["torch.div_(torch.add(x, y), y)"],
    "div_.Scalar": [f"torch.div_({COPY}, 2)"],
    "div_.Tensor_mode": ['torch.div_(torch.add(x, y), y, rounding_mode="floor")'],
    "div_.Scalar_mode": [f'torch.div_({COPY}, 2, rounding_mode="floor")'],
    "full": ["torch.full([2], 7)", "torch.full([2], True)", "torch.full([2], 7, dtype=ops.prim.dtype(x))"],
    "full.out": [f"torch.full([2], 7, out={COPY})"],
    "linspace": ["torch.linspace(0, 1, None)", "torch.linspace(0, 1, 5)"],
    "linspace.out": [f"torch.linspace(0, 1, None, out={FLOATS})"],
    "logspace": ["torch.logspace(0, 1, None, 2.)"],
    "logspace.out": [f"torch.logspace(0, 1, None, 2., out={FLOATS})"],
    "gelu": [f"torch.gelu({FLOATS})"],
    "gelu.out": [f"torch.gelu({FLOATS}, out={FLOATS})"],
}
X, Y = torch.tensor([-7, 7]), torch.tensor([2, 2])


def archive_of(call, version):
    return zipped(records_of(forward("x: Tensor, y: Tensor", "Tensor", f"return {call}"), version))


def test_every_upgrader_of_pytorch_has_a_call():
    assert {f"aten::{name}" for name in CALLS} == set(UPGRADERS)


@pytest.mark.parametrize(("name", "call"), [(name, call) for name in CALLS for call in CALLS[name]])
def test_an_operator_means_what_its_upgrader_computes(name, call):
    for upgrader in UPGRADERS[f"aten::{name}"]:
        for args in [(X, Y), (X.float(), Y), (X, Y.float())]:
            check_archive(archive_of(call, upgrader.bumped_at_version - 1), args)


@pytest.mark.parametrize("call", ["torch.div(x, y)", "torch.full([2], 7)"])
def test_the_old_meaning_ends_with_its_version(call):
    for version in range(3, 7):
        check_archive(archive_of(call, version), (X, Y))


# Today's PyTorch rejects these, so the old meaning is written out.
@pytest.mark.parametrize(
    ("call", "meaning"),
    [
        ("torch.__lshift__(x, y)", lambda x, y: x * 2**y),
        ("torch.__rshift__(x, y)", lambda x, y: x / 2**y),
        ("torch.__lshift__(x, -2)", lambda x, y: x / 4),
        ("torch.__rshift__(x, 1.5)", lambda x, y: x / 2**1.5),
        (f"torch.__ilshift__({COPY}, y)", lambda x, y: x * 2**y),
        (f"torch.__irshift__({COPY}, 1)", lambda x, y: x / 2),
        ("torch.bitwise_left_shift(3, y)", lambda x, y: 3 * 2**y),
        ("torch.bitwise_right_shift(x, torch.to(y, 4))", lambda x, y: x / 2 ** y.trunc()),
        ("torch.__rshift__(torch.to(x, 4), 1.5)", lambda x, y: x.long() >> 1),
    ],
)
@pytest.mark.parametrize("dtype", [torch.float16, torch.float32, torch.float64])
def test_shifting_floats_scales_them(call, meaning, dtype):
    args = torch.tensor([-7.5, 0.3, 5], dtype=dtype), torch.tensor([1, -2, 0.5], dtype=dtype)
    assert_same(run(convert(archive_of(call, 3), specs_of(args)), args), leaves(meaning(*args)))


@pytest.mark.parametrize(
    ("version", "debug_record", "quotient"),
    [
        (2, None, -3),
        (5, ((0, (("", "", 0), 0, 0)),), -3),
        (5, ("FORMAT_WITH_STRING_TABLE", ("",), ((0, (([], 0, 0), 0, 0), 0),)), -4),
        (5, None, -4),
    ],
)
def test_floor_divide_truncates_in_files_that_show_their_age(version, debug_record, quotient):
    records = records_of(forward("x: Tensor", "Tensor", "return torch.floor_divide(x, 2)"), version)
    if debug_record:
        records["code/__torch__.py.debug_pkl"] = pickle.dumps(debug_record, 2)
    assert evaluate(read(records), torch.tensor(-7)) == quotient
