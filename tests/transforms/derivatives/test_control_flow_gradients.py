"""Gradients through branches, loops and lists of scripted models, against PyTorch's autograd."""

import pytest
import torch
from torch import Tensor

from support import harness
from support.gradients import check_scripted
from support.harness import f32


def branch_on_data(x: Tensor, w: Tensor, n: int):
    y = x * w
    if float(x.sum()) > 0:
        y = y * y + x
    elif n > 2:
        y = x * x
    return y


def slope_that_is_infinite_where_unused(x: Tensor, w: Tensor, n: int):
    root = (x * 0).sqrt()
    last, roots = x, [x]
    for _ in range(n):
        w = w + last
        last = x * w if n > 5 else x
        roots.append((x * 0).sqrt())
    return w + roots[0] + root if n > 5 else w + roots[0]


def last_trip_computes_in_vain(x: Tensor, w: Tensor, n: int):
    ahead = x
    for i in range(n):
        w = w * ahead
        ahead = (x * x * (n - 1 - i)).sqrt()
    return w


def recurrence(x: Tensor, w: Tensor, n: int):
    h, other, count = x, w, 1.0
    for i in range(n):
        h, other = (h * other + i).tanh(), h * count
        count += 0.5
    return h


def until_small(x: Tensor, w: Tensor, n: int):
    while float((x * x).sum()) > 0.05:
        x = x * w.tanh() * 0.7
        if float(x.sum()) > 0.3:
            continue
        w = w + x
    return x * w


def nested_loops(x: Tensor, w: Tensor, n: int):
    for i in range(n):
        for _ in range(i):
            x = (x * w).tanh()
        w = w + x
    return w


def growing_tensor(x: Tensor, w: Tensor, n: int):
    for _ in range(n):
        x = torch.cat([x * w, x[:1] * x[-1:]])
    return x * x


def collected(x: Tensor, w: Tensor, n: int):
    steps = [x]
    for i in range(n):
        if i != 1:
            steps.append((steps[-1] * w + steps[0]).tanh())
    return torch.stack(steps, 1).sum(1) * torch.cat(steps).tanh().sum(0)


def rows(x: Tensor, w: Tensor, n: int):
    parts: list[Tensor] = []
    for row in x.unbind(0):
        w = (w * row).tanh()
        parts.append(w)
    for piece in x.split(2):
        w = w + (piece * piece).sum(0)
    return torch.cat(parts[::-2] + parts[:n] * 2).tanh().sum() * w


def edited_list(x: Tensor, w: Tensor, n: int):
    items = x.unbind(0)
    for i in range(n):
        items[i % len(items)] = items[i % len(items)] * items[-1] * w
        items.insert(-i, items.pop() * w)
    return torch.stack(items).tanh()


def written_in_place(x: Tensor, w: Tensor, n: int):
    out = torch.zeros(n + 1, 3)
    out[0] = w
    for i in range(n):
        out[i + 1] += out[i].tanh() * x[i % x.size(0)]
    return out.tanh()


@pytest.mark.parametrize(
    "function",
    [
        *(branch_on_data, slope_that_is_infinite_where_unused, last_trip_computes_in_vain, recurrence),
        *(until_small, nested_loops, growing_tensor, collected, rows, edited_list, written_in_place),
    ],
)
def test_gradients_are_those_of_autograd(function):
    runs = [
        (f32(rows, 3) + shift, f32(3), n) for rows, shift, n in [(2, 1, 0), (1, -1, 1), (5, -1, 4), (3, 1, 3)]
    ]
    check_scripted(harness.save(function, via="script"), ["x:f32[rows,3]", "w:f32[3]", "n:i64[]"], runs)
