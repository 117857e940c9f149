import pytest
import torch

from support.harness import bools, case, check, f32, i64, table
from torchdown import CompileError


def slices(x, bounds):
    start, end = int(bounds[0]), int(bounds[1])
    return (
        *(x[start:end], x[:, start:], x[:, :end:2], x[:, 1:-1], x[-2:]),
        torch.slice_scatter(x, -x[start:end], 0, start, end),
        torch.slice_scatter(x, -x[:, 1:-1], 1, 1, -1),
        torch.slice_scatter(x, -x[:, -3:-1], 1, -3, -1),
        torch.slice_scatter(x, -x[:, start:end:2], 1, start, end, 2),
    )


def rows(x, position):
    i = int(position)
    return (
        *(x[i], x[:, i], x.narrow(1, i, 1), x.narrow(0, position, 1)),
        *(x.select_scatter(-x[0], 0, i), x.select_scatter(-x[:, 0], 1, i)),
    )


test_slicing = table(
    known=case(lambda x: (x[1], x[:, -1], x[1:], x[..., ::2], x[5:], x.narrow(1, -2, 2)), bools(3, 4)),
    written=case(
        lambda x, v: (
            *(x.select_scatter(v, 0, 0), x.select_scatter(v, 1, -1), x.select_scatter(v, 1, -2)),
            *(x.slice_scatter(x[:2], 0, 1), x.slice_scatter(x[:0], 0, 2, 1), x.slice_scatter(-x)),
        ),
        f32(3, 3),
        i64(3),
    ),
)


def test_any_bounds_at_any_size():
    bounds = [(1, 3), (-2, 9), (3, 1), (-9, -1), (0, 0)]
    runs = [[f32(n, n + 1), torch.tensor(pair)] for n in (4, 0) for pair in bounds] + [[f32(1, 1), i64(2)]]
    check(slices, *runs, inputs=["f32[n,m]", "i64[2]"], via="script")


def test_any_position():
    check(rows, *([f32(3, 4), torch.tensor(i)] for i in (0, 2, -1, -3)), via="script")


def test_position_out_of_range_is_refused():
    with pytest.raises(CompileError, match="index 2 is out of range"):
        check(lambda x: x[2], [f32(3)], inputs=["f32[2]"])
