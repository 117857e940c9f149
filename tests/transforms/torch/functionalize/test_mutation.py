"""Writes to tensors, beyond what the random programs reach."""

import pytest
import torch

from support.harness import case, check, convert, f32, i64, save, table
from torchdown import CompileError


def keeps_its_dtype(x, wide):
    x = x.clone()
    x *= wide
    x.lt_(3)
    return x


def through_chunks_and_moved_axes(x):
    x = x.clone()
    left, right = x.chunk(2, 1)
    left.neg_()
    x.movedim(0, 2)[0, 1].zero_()
    x.mT[0].exp_()
    return x, right + 0


def changes_shape(x):
    y = x * 2
    z = y.unsqueeze_(0)
    y.transpose_(1, 2)
    return y, z


def fills_an_empty_out(x):
    out = torch.empty(0)
    torch.add(x, x, out=out)
    return out


def writes_a_size(x):
    size = torch.tensor([2, 3])
    size[0].add_(1)
    return x[: int(size[0])]


def writes_a_copy(x):
    y = x + 1
    y.t().reshape(-1).zero_()
    y.t().contiguous().zero_()
    y.double().zero_()
    return y


test_writes = table(
    keeps_its_dtype=case(keeps_its_dtype, i64(5).int(), i64(5)),
    through_views=case(through_chunks_and_moved_axes, f32(2, 4, 3), dims=["static"]),
    changes_shape=case(changes_shape, f32(2, 3), via="script"),
    fills_an_empty_out=case(fills_an_empty_out, f32(2, 3), via="script"),
    writes_a_size=case(writes_a_size, f32(5), via="script"),
    writes_a_copy=case(writes_a_copy, f32(2, 3), via="script"),
)


def test_a_write_late_in_a_loop_changes_a_size_read_early():
    def model(x, trips: int):
        count = torch.tensor(1)
        for _ in range(trips):
            x = x + int(count)
            count += 1
        return x

    check(model, (f32(2), 3), inputs=["f32[2]", "i64[]"], via="script")


def test_an_undecidable_alias_is_refused_with_the_write():
    def model(x):
        y = torch.rot90(x)
        y.contiguous().zero_()
        return y

    with pytest.raises(CompileError, match=r"aten.zero_: this write may or may not(.|\n)*test_mutation.py"):
        convert(save(model, via="script"), ["f32[n,m]"])


def test_a_write_through_eval_mode_dropout_reaches_its_input():
    def model(x):
        y = x + 1
        kept = torch.dropout(y, 0.5, False)
        kept.mul_(2)
        return y, kept

    check(model, (f32(3),), via="script")


def writes_list_elements(x):
    rows = [x[i].clone() for i in range(x.size(0))]
    first = rows[0]
    for i in range(len(rows)):
        rows[i] += 1.0
    for row in rows:
        row[1:].neg_()
    return torch.stack(rows), first + 0


def writes_unbound_rows(x):
    y = x.clone()
    for row in y.unbind(0):
        row.add_(2.0)
    return y


def swaps_two_buffers(x):
    a, b = x.clone(), x * 2
    for _ in range(x.size(0)):
        a += b
        a, b = b, a
    return a, b


test_writes_in_loops = table(
    **{
        model.__name__: case(model, f32(3, 4), via="script")
        for model in (writes_list_elements, writes_unbound_rows, swaps_two_buffers)
    }
)


def holds_one_tensor_twice(x):
    y = x + 1
    rows = [y for _ in range(x.size(0))]
    rows[0].neg_()
    return torch.stack(rows)


def test_a_write_to_a_list_whose_elements_may_overlap_is_refused():
    with pytest.raises(CompileError, match="may or may not change"):
        convert(save(holds_one_tensor_twice, via="script"), ["f32[n]"])


def writes_after_taking_other_memory(x):
    y, z = x + 1, x * 2
    z.set_(y)
    z.add_(1)
    return y, z.size(0)


def reads_the_size_after_resizing(x):
    y = x + 1
    y.resize_(2)
    return x + y.size(0)


@pytest.mark.parametrize("model", [writes_after_taking_other_memory, reads_the_size_after_resizing])
def test_a_change_of_storage_is_refused_though_only_a_size_is_read(model):
    with pytest.raises(CompileError, match="changes the size or the memory"):
        convert(save(model, via="script"), ["f32[3]"])
