import torch
import torch.nn.functional as F

from support.harness import case, check, f32, i64, table


def from_numbers(x):
    n, total = x.size(0), float(x[0, 0])
    return (
        torch.tensor(n),
        torch.tensor(total),
        torch.tensor(n > 1),
        torch.tensor([[n, 2], [3, n + 1]]),
        torch.tensor([total, 0.1], dtype=torch.float64),
        torch.tensor([[1.5], [-2.5]], dtype=torch.int32),
        torch.tensor([True, False]),
        torch.as_tensor([n, 1]),
        torch.as_tensor(0.1),
        torch.scalar_tensor(n),
        torch.full([n], total),
        torch.full([2], n),
        torch._shape_as_tensor(x),
    )


def filled(x):
    n = x.size(0)
    return (
        *(torch.zeros(n, 2), torch.ones(n, dtype=torch.bool), torch.ones([]), torch.empty(n, 0)),
        *(torch.full((n,), 2), torch.full((n,), True), torch.full((n,), -torch.inf, dtype=torch.float16)),
        *(torch.zeros_like(x), torch.ones_like(x, dtype=torch.float64), torch.full_like(x, 2.7)),
        *(x.new_zeros([n]), x.new_ones([2, n]), x.new_full((n,), 3.5, dtype=torch.float32)),
        *(
            torch.empty_like(x).fill_(1),
            x.new_empty([n]).fill_(2),
            torch.empty_strided((2, 3), (1, 2)).fill_(3),
        ),
    )


test_factories = table(
    from_numbers=case(from_numbers, f32(3, 2), via="script"),
    one_hot=case(lambda x: (F.one_hot(x, 6), F.one_hot(x), F.one_hot(x[0, 0], 5)), i64(2, 3, low=0, high=5)),
)


def test_filled_at_any_size():
    check(filled, [i64(3, 2)], [i64(1, 2)], [i64(0, 2)], inputs=["i64[n,2]"], via="script")
