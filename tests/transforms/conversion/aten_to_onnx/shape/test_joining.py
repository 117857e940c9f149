import pytest
import torch

from support.harness import bools, case, check, f32, i64, table


def gathered_in_a_loop(x):
    rows = [x[i] * i for i in range(x.size(0))]
    return torch.cat(rows), torch.stack(rows, -1)


test_joining = table(
    promoted=case(
        lambda x, y, z: (torch.cat([x, y, z], -1), torch.stack([y, z], 1), torch.concat([z, z])),
        f32(2, 3),
        i64(2, 3),
        bools(2, 3),
    ),
    legacy_empty=case(
        lambda x, e: (torch.cat([e, x, x], 1), torch.cat([e, e]), torch.cat([x, x[:, :0]], 1)),
        i64(2, 3),
        f32(0),
    ),
    stacks=case(
        lambda x, v: (
            *(torch.hstack([x, x]), torch.hstack([v, v[0]]), torch.vstack([x, x[0]]), torch.dstack([x, x])),
            *(torch.column_stack([x, v]), torch.stack([v[0], v[1]]), torch.block_diag(x, v, v[0], x[:0])),
        ),
        f32(2, 3),
        f32(2),
    ),
    products=case(
        lambda x, y: (
            *(torch.cartesian_prod(x, y), torch.cartesian_prod(x), torch.combinations(x, 3)),
            *(torch.combinations(x, 2, with_replacement=True), torch.combinations(y, 3)),
        ),
        i64(4),
        i64(2),
    ),
    chunk_cat=case(lambda x, y: torch._chunk_cat([x, y], 1, 2), f32(2, 3), f32(2, 4, 3)),
)


def test_lists_of_any_length():
    check(gathered_in_a_loop, [f32(3, 2)], [f32(1, 2)], inputs=["f32[n,2]"], via="script")


def onto_an_empty_tensor(x):
    parts = [torch.empty(0)]
    for i in range(x.size(0)):
        parts.append(x[: i + 1])
    return torch.cat(parts).view(-1, 2)


@pytest.mark.parametrize("opset", [13, 20])
def test_empty_tensors_are_skipped_in_lists_of_any_length(opset):
    check(onto_an_empty_tensor, [f32(3, 2)], [f32(0, 2)], inputs=["f32[n,2]"], via="script", opset=opset)
