import pytest
import torch
import torch.nn.functional as F

from support.harness import bools, case, check, f32, i64, op_types, run, table
from torchdown import CompileError

MODES = ["constant", "reflect", "replicate", "circular"]


def by_run_time_amounts(x, amounts):
    pad = [int(amounts[0]), int(amounts[1])]
    return (
        F.pad(x, pad, value=1.5),
        F.pad(x, pad, "reflect"),
        F.pad(x, pad, "replicate"),
        F.pad(x, pad, "circular"),
    )


test_padding = table(
    two_axes=case(lambda x: [F.pad(x, (1, 2, 2, 0), mode) for mode in MODES], f32(2, 3, 4)),
    three_axes=case(lambda x: [F.pad(x, (1, 0, 0, 1, 1, 1), mode) for mode in MODES], i64(2, 2, 3, 4)),
    cropped=case(lambda x: [F.pad(x, (-2, 3, 1, -1), mode) for mode in MODES], f32(1, 2, 3, 5)),
    empty_batch=case(lambda x: [F.pad(x, (1, 2), mode) for mode in MODES], f32(0, 2, 3)),
    constants=case(
        lambda x, m: (
            *(
                F.pad(x, (1, 1), value=-torch.inf),
                F.pad(m, (0, 1), value=1),
                F.pad(x, (-3, 0)),
                F.pad(x, (-3, 2)),
            ),
            F.pad(x[:0], (0, 0, 1, 1), value=2),
        ),
        f32(2, 3),
        bools(3),
    ),
    negative_zero=case(lambda x: 1 / F.pad(x, (1, 0), value=-0.0), f32(2)),
    zeros_count_in_a_maximum=case(lambda x: F.max_pool2d(F.pad(x, (1, 1, 1, 1)), 2), -f32(1, 1, 4, 4).abs()),
)


def test_amounts_of_either_sign():
    pairs = [(1, 2), (-1, 2), (2, -2), (0, 0), (-1, -1)]
    check(by_run_time_amounts, *([f32(1, 2, 5), torch.tensor(pair)] for pair in pairs), via="script")


def test_padding_is_one_node():
    assert op_types(check(lambda x: F.pad(x, (1, 2), "reflect"), [f32(2, 4)], inputs=["f32[n,m]"])) == ["Pad"]


def test_reflecting_too_far_is_refused():
    with pytest.raises(CompileError, match="too short to reflect"):
        check(lambda x: F.pad(x, (2, 0), "reflect"), [f32(1, 4)], inputs=["f32[1,2]"])


@pytest.mark.parametrize("pad", [(-2, 3), (3, -2), (2, -4)])
def test_wrapping_more_than_a_crop_has_left_is_refused(pad):
    def padded(x):
        return F.pad(x, pad, "circular")

    long = f32(1, 2, 6)
    with pytest.raises(CompileError, match="wraps around at most once"):
        check(padded, [long], inputs=["f32[1,2,4]"])
    model = check(padded, [long], inputs=["f32[1,2,n]"])
    with pytest.raises(Exception, match="wraps around at most once"):
        run(model, [f32(1, 2, 4)])
