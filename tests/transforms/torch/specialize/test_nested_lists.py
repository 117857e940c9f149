"""Lists of varying length that hold tuples, dicts, objects or other lists."""

import pytest
import torch
from torch import Tensor

from support.harness import check, convert, f32, save
from torchdown import CompileError

SPECS = ["f32[n,4]"]
RUNS = [(f32(rows, 4),) for rows in (5, 1, 0, 8)]


def tuples(x):
    kept: list[tuple[Tensor, int, str]] = []
    for i in range(x.size(0)):
        if bool(x[i, 0] > -0.5):
            kept.append((x[i], i, "row"))
    total = torch.zeros(4)
    for row, i, name in kept:
        total = total + row * i + len(name)
    return total, len(kept)


def dicts(x):
    found: list[dict[str, Tensor]] = []
    for row in x:
        entry = {"sum": row.sum(), "top": row.argmax()}
        entry["positive"] = row[row > 0]
        if bool(row[0] < 1):
            found.append(entry)
    return torch.cat([torch.zeros(1)] + [each["positive"] * each["top"] + each["sum"] for each in found])


def lists_of_numbers(x):
    rows: list[list[int]] = []
    for row in x:
        places: list[int] = []
        for i in range(int(row.argmax())):
            places.append(i * 2)
        rows.append(places)
    rows.append([7, 8])
    rows.append(torch.jit.annotate(list[int], []))
    return torch.tensor([len(each) * 100 + sum(each) for each in rows]), rows[-2][1]


def tolist(x):
    y = x.clone()
    rows: list[list[float]] = y.tolist()
    y.zero_()
    total = 0.0
    for row in rows:
        total += row[0] * row[3]
    return total, y


def rearranging(x):
    pairs = [(x.sum(0), -1), (x.sum(0) * 2, -2)]
    for i in range(x.size(0)):
        pairs.append((x[i], i))
    pairs.reverse()
    pairs.insert(1, (torch.ones(4), 9))
    last = pairs.pop()
    pairs[0] = (pairs[0][0] + last[0], 5)
    pairs = [last] + pairs[:3] + pairs[1:] * 2
    a, b = pairs[:2]
    return torch.stack([row * i for row, i in pairs]), a, b


class Track:
    def __init__(self, start: int, state: tuple[Tensor, Tensor]):
        self.start = start
        self.state = state


def objects(x):
    tracks = [Track(0, (torch.zeros(4), torch.ones(4)))]
    for i in range(x.size(0)):
        h, c = tracks[-1].state
        tracks.append(Track(i, (h + x[i], c * x[i])))
    return torch.stack([each.state[0] + each.state[1] * each.start for each in tracks])


def one_of_two_lists_leaves_a_branch(x):
    found = [2, 3]
    if x.size(0) < 6:
        found = [1]
        for i in range(x.size(0)):
            found = [i + 7]
    return len(found), found[-1]


@pytest.mark.parametrize(
    "model", [one_of_two_lists_leaves_a_branch, tuples, dicts, lists_of_numbers, tolist, rearranging, objects]
)
def test_agrees_with_pytorch(model):
    check(model, *RUNS, inputs=SPECS, via="script")


def changed_after_it_was_added(x):
    found: list[dict[str, Tensor]] = []
    for row in x:
        entry = {"a": row}
        found.append(entry)
        entry["a"] = -row
    return found[0]["a"]


def changed_on_a_later_trip(x):
    found: list[list[int]] = []
    shared = [0]
    for i in range(x.size(0)):
        shared[0] = i
        found.append(shared)
    return found[0][0]


def changed_in_the_branch_that_adds_it(x):
    found: list[list[int]] = []
    shared = [0]
    if x.size(0) > 1:
        shared[0] = 5
        found.append(shared)
    return found[0][0]


def changed_after_the_branch(x):
    found: list[list[int]] = []
    shared = [0]
    if x.size(0) > 1:
        found.append(shared)
    shared[0] = 5
    return found[0][0]


def changed_through_the_list(x):
    found = [[i] for i in range(x.size(0))]
    found[0].append(3)
    return len(found[0])


def written_through_the_list(x):
    y = x.clone()
    found = [(y, i) for i in range(x.size(0))]
    found[0][0].add_(1)
    return y


def compared_by_identity(x):
    found = [Track(i, (x, x)) for i in range(x.size(0))]
    return found[0] is found[0]


def unlike(x):
    found: list[dict[str, Tensor]] = []
    for row in x:
        found.append({"a": row})
        found.append({"b": row})
    return found[0]["a"]


def mixed_numbers(x):
    found = [row.long().sum().item() for row in x]
    found.append(x.sum().item())
    return float(found[-1])


def three_levels(x):
    cube: list[list[list[float]]] = x[:, None].tolist()
    return cube[0][0][1]


def returned(x):
    return [(row, row) for row in x]


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (changed_after_it_was_added, "copy it first"),
        (changed_on_a_later_trip, "copy it first"),
        (changed_in_the_branch_that_adds_it, "must be built alike"),
        (changed_after_the_branch, "copy it first"),
        (changed_through_the_list, "copy it first"),
        (written_through_the_list, "aten.add_"),
        (compared_by_identity, "the same object"),
        (unlike, "must be built alike"),
        (mixed_numbers, "cannot hold both i64 and f64"),
        (three_levels, "nested lists"),
        (returned, "one list for each part"),
    ],
)
def test_refused(model, message):
    with pytest.raises(CompileError, match=message):
        convert(save(model, via="script"), SPECS)
