import numpy as np
import onnx
import pytest
import torch

from support.harness import bools, case, check, convert, f32, i64, op_types, run, save, table
from torchdown import CompileError

INTEGERS = torch.uint8, torch.int8, torch.int16, torch.uint16, torch.int32, torch.uint32, torch.int64
FLOATS = torch.float16, torch.float32, torch.float64


def octets(*shape):
    return i64(*shape, low=0, high=256).byte()


@pytest.mark.parametrize("opset", [13, 20, 26])
def test_between_all_integer_widths(opset):
    def views(*tensors):
        return [x.view(dtype) for x in tensors for dtype in INTEGERS]

    check(views, [octets(3, 16).view(dtype) for dtype in INTEGERS], via="export", opset=opset)


@pytest.mark.parametrize("opset", [13, 20, 26])
def test_integers_give_every_float_exactly(opset):
    halves = torch.arange(-(2**15), 2**15).short()
    edges = torch.tensor([0.0, -0.0, np.inf, -np.inf, np.nan, 1e-45, 3e38])
    doubles = torch.tensor([-0.0, -np.inf, np.nan, 5e-324, 1.7e308], dtype=torch.float64)
    args = [halves, *(torch.cat([octets(4096), x.view(torch.uint8)]) for x in (edges, doubles))]

    def floats(a, b, c):
        return a.view(torch.float16), a.view(torch.bfloat16).float(), b.view(FLOATS[1]), c.view(FLOATS[2])

    for got, want in zip(run(convert(save(floats, args, "export"), opset=opset), args), floats(*args)):
        np.testing.assert_array_equal(got, want)
        assert (np.signbit(got) == want.signbit().numpy())[~np.isnan(got)].all()


def test_the_bits_of_floats_need_opset_26():
    def views(*tensors):
        return [x.view(dtype) for x in tensors for dtype in (torch.uint8, torch.int32, torch.int64)]

    args = [octets(40, 16).view(dtype) for dtype in FLOATS]
    check(views, args, via="export", opset=26)
    with pytest.raises(CompileError, match="reading the bits of f32 as .* pass --opset 26"):
        check(views, args, via="export")


def written_through_its_own_dtype(x):
    y = x.clone()
    y.view(torch.float32).expand(2, 2, 3)[:, 0].fill_(2.0)
    return y


def written_where_nothing_else_reads(x):
    return (x + 1).view(torch.uint8).add_(1)


EXPORTED = {"via": "export", "dims": ["static"]}
test_views = table(
    bools=case(
        lambda x, y: (x.view(torch.int32), y.view(torch.bool)), bools(2, 8), bools(3).int(), **EXPORTED
    ),
    empty=case(lambda x: (x.view(torch.int8), x.view(torch.int64)), i64(0, 4).int(), **EXPORTED),
    scalar=case(lambda x: x.view(torch.float64), i64(low=2**61, high=2**62), **EXPORTED),
    strided=case(lambda x: x.transpose(0, 1)[..., 2:].view(torch.int16), octets(2, 3, 6), **EXPORTED),
    copy=case(lambda x: torch.view_copy(x, torch.int8), i64(2, 3), **EXPORTED),
    own_dtype=case(written_through_its_own_dtype, f32(2, 3), **EXPORTED),
    unshared=case(written_where_nothing_else_reads, i64(2, 3), **EXPORTED),
)


def test_sizes_may_vary():
    auto = torch.export.Dim.AUTO
    archive = save(
        lambda x: x.view(torch.int8).view(torch.int32), [i64(3, 4)], "export", (({0: auto, 1: auto},),)
    )
    x = i64(5, 7)
    np.testing.assert_array_equal(run(convert(archive), [x])[0], x.view(torch.int32))


def writes_the_view(x):
    y = x.clone()
    y.view(torch.uint8)[0] = 1
    return y


def writes_the_base(x):
    y = x.clone()
    view = y.view(torch.float64)
    y += 1
    return view


def writes_the_input(x):
    x.view(torch.int32).add_(1)
    return x.sum()


@pytest.mark.parametrize("program", [writes_the_view, writes_the_base, writes_the_input])
def test_a_write_that_is_read_under_another_dtype_is_refused(program):
    with pytest.raises(CompileError, match="under another dtype.*view that again"):
        check(program, [i64(3)], via="export")


def test_what_that_refusal_advises_converts():
    check(lambda y: (y.view(torch.int32) & 5).view(y.dtype), [i64(3)], via="export")


class Viewed(torch.nn.Module):
    def __init__(self, weight, view):
        super().__init__()
        self.view = view
        self.register_buffer("weight", weight)

    def forward(self, index):
        return self.view(self.weight)[index]


@pytest.mark.parametrize("rows", [2, 40, 3000], ids=["inline", "small", "large"])
@pytest.mark.parametrize(
    ("stored", "view"),
    [
        (torch.int32, lambda w: w.view(torch.uint8)),
        (torch.int8, lambda w: w.view(torch.int64)),
        (torch.float32, lambda w: w.view(torch.int16)),
        (torch.uint8, lambda w: w[:, 4:].view(torch.int32)),
        (torch.int16, lambda w: w.t().contiguous().view(torch.int8)),
    ],
    ids=["cut", "joined", "float", "sliced", "transposed"],
)
def test_a_weight_is_viewed_when_converting(rows, stored, view):
    model = check(Viewed(octets(rows, 96).view(stored), view).eval(), [torch.tensor([1, 0])], via="export")
    assert op_types(model) == ["Gather"]


class Unpacking(torch.nn.Module):
    """Eight levels to an int32, as GPTQ keeps them."""

    def __init__(self, size, unpack):
        super().__init__()
        self.unpack = unpack
        self.register_buffer("packed", octets(size // 8, 4 * size).view(torch.int32))
        self.register_buffer("step", f32(size) / size)

    def forward(self, x):
        levels = self.unpack(self.packed[:, None], torch.arange(0, 32, 4, dtype=torch.int32)[:, None])
        return x @ ((levels.flatten(0, 1).float() - 8) * self.step)


@pytest.mark.parametrize(("size", "opset"), [(64, 20), (768, 13)])
@pytest.mark.parametrize(
    "unpack", [lambda w, at: (w >> at) & 15, lambda w, at: (w >> at) % 16], ids=["mask", "remainder"]
)
def test_packed_weights_stay_packed(size, opset, unpack):
    model = check(Unpacking(size, unpack).eval(), [f32(2, size)], via="export", opset=opset)
    largest = max(model.graph.initializer, key=lambda tensor: len(tensor.raw_data))
    assert (largest.data_type, len(largest.raw_data)) == (onnx.TensorProto.INT32, size * size // 2)
