import torch

from support.harness import bools, case, check, f32, table


def reordered(x):
    n = x.size(0)
    return (
        *(x.roll(1, 0), x.roll([-7, n], [0, 1]), x.roll(2), x.flip(0, -1), x.fliplr(), x.flipud()),
        *(x.rot90(), x.rot90(2), x.rot90(-1, [1, 0]), x.repeat(2, 1, n), x.tile([2]), x.repeat(0, 1)),
        *(x.repeat_interleave(2), x.repeat_interleave(n, 1)),
    )


def by_counts(x, counts):
    return (
        x.repeat_interleave(counts, 0),
        torch.repeat_interleave(counts.int()),
        x.repeat_interleave(counts.sum(), 1),
    )


test_repeating = table(
    known=case(reordered, bools(2, 3), dims=["static"]),
    scalar=case(lambda x: (x.roll(1), x.flip(0), x.repeat(2), x.tile(()), x.repeat_interleave(3)), f32()),
    one_count=case(lambda x, counts: x.repeat_interleave(counts, 1), f32(2, 3), torch.tensor([2])),
)


def test_at_any_size():
    check(reordered, *([f32(n, 3)] for n in (4, 1, 0)), inputs=["f32[n,3]"], via="script")


def test_any_counts():
    runs = [
        [f32(len(c), 2), torch.tensor(c, dtype=torch.int64)]
        for c in ([2, 0, 3], [0, 0, 1, 0], [0, 0], [2], [])
    ]
    check(by_counts, *runs, inputs=["f32[n,2]", "i64[n]"])
