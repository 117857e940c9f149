"""`is` on tensors. Some operators return their operand itself."""

import pytest
import torch
from torch import nn

from support.harness import check, check_archive, convert, f32
from torchdown import CompileError

VIEWS = """
    as_strided([2,2],[2,1]) chunk(1)[0] detach() expand(2,2) expand_as(x) narrow(0,0,2) permute(0,1)
    reshape(2,2) split(2)[0] split([2])[0] squeeze() squeeze(0) tensor_split(1)[0] transpose(0,0)
    unflatten(0,[2]) view(2,2) view_as(x)
"""


def asking(question):
    body = ["a, b = x.chunk(2)", "xs = [x * i for i in range(10)]", f"return x * int({question})\n"]
    source = "\n    ".join(["def forward(x: Tensor, k: int):", *body])
    return torch.jit.CompilationUnit(source).forward.save_to_buffer()


@pytest.mark.parametrize(
    "question",
    [
        "torch.dropout(x, 0.5, False) is x",
        "torch.dropout(x, 0.0, True) is torch.alpha_dropout(x, 0.5, False)",
        "torch.feature_dropout(x, 0.5, False) is not torch.feature_alpha_dropout(x, 0.5, False)",
        "x.to(torch.float32) is x",
        "x.to(torch.float64) is x",
        "x.t().contiguous() is x",
        "a is b",
        *(f"x.{view} is x" for view in VIEWS.split()),
    ],
)
def test_what_is_certain(question):
    check_archive(asking(question), (f32(2, 2), 0))


@pytest.mark.parametrize(
    "question",
    ["x.contiguous() is x", "x is x.type_as(x)", "x.flatten(1) is x.contiguous()", "xs[k] is xs[0]"],
)
def test_what_may_be_the_same_is_refused(question):
    with pytest.raises(CompileError, match="whether two tensors are the same object"):
        convert(asking(question), ["f32[2,2]", "i64[]"])


def test_attention_asks_whether_its_arguments_are_one_tensor():
    class Attending(nn.Module):
        def __init__(self):
            super().__init__()
            self.drop, self.attention = nn.Dropout(), nn.MultiheadAttention(4, 2)

        def forward(self, x):
            return self.attention(self.drop(x), x, self.drop(x))[0]

    check(Attending().eval(), (f32(3, 2, 4),), via="script")
