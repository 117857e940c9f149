"""Slices of lists whose length is known only at run time."""

import torch

from support.harness import check


def backwards(x, start):
    numbers: list[int] = x.tolist()
    tensors, first = x.unbind(), int(start)
    picked = numbers[first::-1] + numbers[-3::-2] + numbers[first:0:-1]
    return torch.tensor(picked, dtype=torch.int64), torch.stack(tensors[first::-1] + [start])  # noqa: RUF005


def test_a_backward_slice_from_before_the_start_is_empty():
    calls = [[torch.arange(size) + 5, torch.tensor(start)] for size in (3, 2) for start in (-9, -3, -1, 1, 9)]
    check(backwards, *calls, inputs=["i64[n]", "i64[]"], via="script")
