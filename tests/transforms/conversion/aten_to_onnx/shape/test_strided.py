import pytest
import torch

from support.harness import case, check, f32, table
from torchdown import CompileError

test_strided = table(
    windows=case(
        lambda x: (x.unfold(0, 2, 1), x.unfold(-1, 3, 2), x.unfold(1, 0, 4), x[0, 0].unfold(0, 1, 1)),
        f32(3, 6),
    ),
    strides=case(
        lambda x: (
            x.as_strided((2, 3), (1, 2), 1),
            (x.relu() * 2).view(-1).as_strided((3, 2), (0, 5)),
            x.t().contiguous().as_strided((4,), (2,)),
            x.as_strided_scatter(-x[:2, :2], (2, 2), (1, 3), 2),
        ),
        f32(3, 4),
    ),
)


def written_through_a_view(x):
    column = x.clone()[:, 1]
    column += 1
    return column


@pytest.mark.parametrize(
    "view",
    [
        lambda x: x.t(),
        lambda x: x.t() * 2,
        lambda x: x.t().clone(),
        lambda x: x[1:].contiguous(),
        lambda x: x.view(1, 2, 2, 3).contiguous(memory_format=torch.channels_last),
        lambda x: torch.arange(6).view(2, 3).t(),
        lambda x: torch.arange(6)[4:5],
        written_through_a_view,
    ],
)
def test_strides_count_in_the_memory_behind_a_view(view):
    check(lambda x: (view(x).as_strided((3,), (1,), 1), view(x).as_strided((2,), (1,))), [f32(3, 4)])


def test_strides_into_unknown_memory_are_refused():
    with pytest.raises(CompileError, match="lies in memory"):
        check(lambda x: x.t().cumsum(0).as_strided((2,), (1,), 1), [f32(3, 4)])


def test_strides_past_the_end_are_refused():
    with pytest.raises(CompileError, match="beyond the end"):
        check(lambda x: x.as_strided((3,), (2,)), [f32(5)], inputs=["f32[4]"])
