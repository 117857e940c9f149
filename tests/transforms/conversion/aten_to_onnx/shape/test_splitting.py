import pytest
import torch

from support.harness import case, check, f32, i64, op_types, run, table


def any_number_of_pieces(x):
    return x.chunk(4), x.split(2), x.unbind(0), x.tensor_split(x.size(0) + 1)


test_splitting = table(
    even_and_uneven=case(
        lambda x: (x.split(2, 1), x.split([1, 0, 4], -1), x.split(9), x.chunk(2), x.chunk(4, 1), x.unbind(1)),
        f32(4, 5),
    ),
    sections=case(
        lambda x: (
            *(x.tensor_split(3), x.tensor_split(6), x.tensor_split([3, 1, -1, 9], 1)),
            *(x.vsplit(2), x.hsplit([2]), x.dsplit(2), x[0, :, 0].hsplit([1])),
        ),
        i64(4, 5, 2),
    ),
    empty=case(lambda x: (x.chunk(3), x.split(2), x.chunk(2, 1)), f32(0, 4)),
    by_tensor=case(
        lambda x: (x.tensor_split(torch.tensor(2)), x.tensor_split(torch.tensor([1, 3]))),
        f32(5),
        dims=["static"],
    ),
)


def test_the_number_of_pieces_follows_the_size():
    check(any_number_of_pieces, *([f32(n, 2)] for n in (8, 6, 5, 1, 0)), inputs=["f32[n,2]"], via="script")


def test_chunks_of_a_multiple_are_one_split():
    model = check(lambda x: torch.cat([x, -x, x]).chunk(3), [f32(2)], [f32(1)], [f32(0)], inputs=["f32[n]"])
    assert "SplitToSequence" not in op_types(model)


def unpacked(x):
    first, second = x.clone().chunk(2)
    first += 1
    head, rest = x.split(3)
    left, right = x.unbind(1)
    return first, second, head, rest, left, right


@pytest.mark.parametrize("via", ["trace", "script"])
def test_unpacking_tells_the_number_of_pieces(via):
    model = check(unpacked, [f32(4, 2)], [f32(5, 2)], [f32(6, 2)], inputs=["f32[n,m]"], via=via)
    assert "SplitToSequence" not in op_types(model)
    for too_many in (f32(7, 2), f32(4, 3)):
        with pytest.raises(Exception, match="Cannot split"):
            run(model, [too_many])


def test_any_number_of_pieces_of_bytes():
    check(any_number_of_pieces, [i64(5, 2).byte()], [i64(0, 2).byte()], inputs=["u8[n,2]"], via="script")
