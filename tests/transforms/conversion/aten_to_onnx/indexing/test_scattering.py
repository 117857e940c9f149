import torch

from support.harness import bools, case, check, f32, i64, table

INDEX = torch.tensor([[2, 0], [2, 1], [0, 1]])
REDUCTIONS = ["sum", "prod", "mean", "amax", "amin"]


def reductions(x, index, src):
    return [
        x.scatter_reduce(0, index, src, r, include_self=keep) for r in REDUCTIONS for keep in (True, False)
    ]


def with_nan(x):
    x[0, 0] = x[2, 1] = torch.nan
    return x


def along_rows(x, index, source):
    return (
        *(x.index_select(0, index), x.index_add(0, index, source, alpha=2), x.index_copy(0, index, source)),
        *(x.index_fill(0, index, 1.5), x.index_fill(0, index, x[0, 0])),
        x.index_reduce(0, index, source, "mean", include_self=False),
    )


test_scattering = table(
    gathers=case(
        lambda x, i: (x.gather(0, i), x.gather(-1, i), x.take_along_dim(i[:1], 1), x.take_along_dim(i)),
        bools(4, 3),
        INDEX,
    ),
    empty_index=case(lambda x, i: x.gather(0, i), f32(3), i64(2, 0)),
    scatters=case(
        lambda x, i, src: (
            *(x.scatter(1, i, src), x.scatter(1, i, 2.5), x.scatter_add(0, i, src), x.scatter(0, i[:0], src)),
            x.scatter(0, i, 3, reduce="multiply"),
        ),
        f32(4, 3),
        INDEX,
        f32(4, 5),
    ),
    floats=case(reductions, with_nan(f32(4, 3)), INDEX, with_nan(f32(3, 2)).flip(0), dims=["static"]),
    halves=case(reductions, f32(4, 3).half(), INDEX, f32(3, 2).half(), dims=["static"]),
    integers=case(reductions, i64(4, 3), INDEX, i64(3, 2), dims=["unknown"]),
    scalar=case(
        lambda x, i: (
            x.gather(0, i),
            x.scatter(0, i, -x),
            x.index_select(0, i),
            x.index_add(0, i, x),
            x.index_fill(0, i, 2),
        ),
        f32(),
        torch.tensor(0),
    ),
)


def test_any_number_of_indices():
    runs = [
        [f32(4, 2), torch.tensor(index, dtype=torch.int64), f32(len(index), 2)] for index in ([3, 0], [1], [])
    ]
    check(along_rows, *runs, inputs=["f32[4,2]", "i64[n]", "f32[n,2]"])


test_empty = table(index_fill=case(lambda x, index: x.index_fill(0, index, 2), f32(0, 0), torch.tensor([1])))
