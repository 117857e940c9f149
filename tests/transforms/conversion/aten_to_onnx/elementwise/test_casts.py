import pytest
import torch

from support.harness import bools, case, convert, f32, i64, save, table
from torchdown import CompileError

aten = torch.ops.aten


def scripted_casts(x, other):
    return (
        x.to(other),
        x.to("cpu"),
        x.to("cpu", torch.int32),
        x.to(dtype=torch.float64, copy=True),
        x.cpu().data,
        torch.as_tensor(x, dtype=torch.int16),
        torch._cast_Long(x),
        torch._cast_Half(x),
    )


test_casts = table(
    from_float=case(
        lambda x: (x.long(), x.int(), x.short(), x.char(), x.bool(), x.half(), x.double()), f32(2, 3) * 5
    ),
    special_values=case(lambda x: (x.bool(), x.half()), torch.tensor([float("nan"), -0.0, 1e-30, 1e30])),
    wrapping=case(lambda x: (x.byte(), x.char(), x.bool(), x.int()), torch.tensor([-1, 256, 200, 2**32])),
    from_bool=case(lambda x, y: (x.float(), x.type_as(y)), bools(4), i64()),
    through_bf16=case(lambda x: x.bfloat16().float(), f32(5)),
    scripted=case(scripted_casts, f32(3) * 5, i64(1), via="script"),
    copies=case(
        lambda x: (
            x.clone(),
            x.t().contiguous(),
            x.detach(),
            aten.alias(x),
            aten._to_copy(x, dtype=torch.int32),
        ),
        f32(2, 3),
    ),
    writes=case(
        lambda x, y: (aten.copy(x, y), x.clone().fill_(2.5), y.clone().fill_(x[0, 0]), x.clone().zero_()),
        f32(2, 3),
        i64(3),
    ),
)


def copied_to_nothing(x):
    return x.to(False, True)


def test_a_scripted_copy_without_a_dtype_or_a_device_is_refused():
    """PyTorch reads the dtype from an empty optional."""
    with pytest.raises(CompileError, match="use clone"):
        convert(save(copied_to_nothing, via="script"), ["f32[2]"])
