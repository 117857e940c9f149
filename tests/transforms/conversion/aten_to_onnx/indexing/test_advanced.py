import pytest
import torch

from support.harness import bools, case, check, f32, i64, op_types, table
from torchdown import CompileError

aten = torch.ops.aten
ROWS, COLUMNS = torch.tensor([[1], [-2]]), torch.tensor([2, 0, -3])


def reads(x, i, j, mask):
    return (
        *(x[i], x[:, j.int()], x[i, j], x[:, i, j], x[i, :, j], x[:, i, :, j], x[..., i, j]),
        *(x[mask], x[:, :, mask[0].repeat(2)[:4]], x[mask, j[:1]], x.movedim(2, 0)[:, mask], x.take(j)),
    )


def writes(x, i, j, mask):
    forms = [[i], [i, j], [None, i, j], [i, None, j], [None, i, None, j], [mask], [None, mask[0]]]
    return [
        aten.index_put(x, form, values, accumulate)
        for form in forms
        for values, accumulate in [(x[0, 0, 0, 0], False), (aten.index(x, form) * 2, True)]
    ]


def masked(x, mask):
    return (
        *(x[mask], x.masked_select(mask[:, None]), x.masked_scatter(mask[:, None], x * 2)),
        *(x.index_put([mask], -x[mask]), x.index_put([mask], x.sum(0)), x.index_put([mask], x[mask], True)),
        *(mask.nonzero(), torch.where(x > 0), torch.nonzero_static(x > 0, size=3, fill_value=7)),
    )


MASK = torch.tensor([[True, False, True], [False, False, True]])

test_indexing = table(
    reads=case(reads, f32(2, 3, 4, 5), ROWS, COLUMNS[:2], MASK),
    writes=case(writes, f32(2, 3, 4, 5), ROWS, COLUMNS[:2], MASK),
    repeats_add_up=case(
        lambda x, i, v: (x.index_put([i, i], v, True), x.put(i, v, True), x.put(i[:2], v[:2])),
        i64(3, 3),
        torch.tensor([1, -1, 1, 2]),
        i64(4),
    ),
    bools=case(
        lambda x, i: (x[i, i], x.index_put([i], ~x[i]), x.index_put([i], x[0], True)),
        bools(3, 3),
        COLUMNS[:2],
    ),
    scalar=case(
        lambda x: (x.nonzero(), (x * 0).nonzero(), x.masked_select(x == x), x.take(x.long() * 0)), f32()
    ),
    nan_is_not_zero=case(torch.argwhere, torch.tensor([[0.0, torch.nan], [-0.0, 0.5]])),
    masked_out_of_range=case(
        lambda x, mask, i: (
            aten._unsafe_masked_index(x, mask, [i], 7),
            aten._unsafe_masked_index_put_accumulate(x, mask, [i], x),
        ),
        f32(3),
        torch.tensor([True, False, True]),
        torch.tensor([1, 9, 1]),
    ),
)


def test_masks_that_select_any_number():
    masks = [[True, False, True], [False, False], [True], []]
    runs = [[f32(len(mask), 2), torch.tensor(mask, dtype=torch.bool)] for mask in masks]
    check(masked, *runs, inputs=["f32[n,2]", "bool[n]"])


def test_common_forms_are_one_node():
    assert op_types(check(lambda x, i: x[:, i], [f32(2, 3), COLUMNS])) == ["Gather"]
    assert op_types(check(lambda x, m, v: x.index_put([m], v), [f32(2, 3), MASK, f32()])) == ["Where"]


def test_mask_of_another_shape_is_refused():
    with pytest.raises(CompileError, match="does not fit"):
        check(lambda x, mask: x[mask], [f32(2, 3), MASK], inputs=["f32[2,3]", "bool[2,1]"])


def test_masked_indexing_of_nothing():
    def both(x, mask, at):
        aten = torch.ops.aten
        added = aten._unsafe_masked_index_put_accumulate(x, mask, [at], mask.float())
        return aten._unsafe_masked_index(x, mask, [at], 2.0), added

    runs = ([f32(n), torch.tensor([True, False]), torch.tensor([1, 0])] for n in (3, 0))
    check(both, *runs, inputs=["f32[n]", "bool[2]", "i64[2]"])
