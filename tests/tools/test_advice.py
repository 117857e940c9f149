"""A refusal names an option if following that helps, and not otherwise."""

import pytest
import torch
from torch import Tensor, nn

from support.harness import convert, f32, save
from torchdown import CompileError

pytestmark = pytest.mark.filterwarnings("ignore")

LIBRARY = torch.library.Library("advice", "DEF")
for schema, function in {
    "twice(Tensor x) -> Tensor": lambda x: x * 2,
    "pair(Tensor x) -> Tensor[]": lambda x: [x * 2, x * 3],
    "cells(Tensor x, int[][] places) -> Tensor": lambda x, places: x * 2,
    "bump_(Tensor(a!) x) -> Tensor(a!)": lambda x: x.add_(1),
}.items():
    LIBRARY.define(schema)
    LIBRARY.impl(schema.partition("(")[0], function, "CompositeExplicitAutograd")

X, SPECS = f32(3, 4), ["f32[3,4]"]
OPTIONS = {
    "--keep-custom-ops": {"keep_custom_ops": True},
    "--no-checks": {"checks": False},
    "--outputs output_0": {"outputs": ["output_0"]},
}


def plain(x):
    return torch.ops.advice.twice(x)


def gives_a_list(x):
    return torch.ops.advice.pair(x)[1]


def takes_nested_lists(x):
    return torch.ops.advice.cells(x, [[1], [2, 3]])


def writes(x):
    y = x.sin()
    return torch.ops.advice.bump_(y) + y


def in_an_assertion(x):
    assert bool(torch.ops.advice.twice(x).sum() > 0)
    return x + 1


def missing_in_an_assertion(x):
    assert bool(torch.linalg.eigvals(x[:, :3]).abs().sum() > 0)
    return x + 1


def beside_another_output(x) -> tuple[Tensor, Tensor]:
    return x + 1, torch.ops.advice.twice(x.sin())


def on_the_input_of_another_output(x) -> tuple[Tensor, Tensor]:
    return x + 1, torch.ops.advice.twice(x)


def refusal_of(archive, **options):
    """Empty if it converts."""
    try:
        convert(archive, SPECS, **options)
    except CompileError as error:
        return str(error)
    return ""


@pytest.mark.parametrize(
    ("function", "helping"),
    [
        (plain, ["--keep-custom-ops"]),
        (gives_a_list, []),
        (takes_nested_lists, []),
        (writes, []),
        (in_an_assertion, ["--keep-custom-ops"]),
        (missing_in_an_assertion, ["--no-checks"]),
        (beside_another_output, ["--keep-custom-ops", "--outputs output_0"]),
        (on_the_input_of_another_output, ["--keep-custom-ops"]),
    ],
)
def test_the_options_that_are_named_are_those_that_help(function, helping):
    refusal = refusal_of(archive := save(function, via="script"))
    assert "has no lowering" in refusal
    assert [flag for flag in OPTIONS if flag in refusal] == helping
    assert [flag for flag, options in OPTIONS.items() if not refusal_of(archive, **options)] == helping


def quantized_inside(x):
    scale, zero = torch.tensor(0.1), torch.tensor(0)
    return torch.ops._quantized.wrapped_quantized_linear(
        x, scale, zero, x, scale, zero, x[:, 0], scale, zero, 3
    )


@pytest.mark.parametrize(
    ("function", "via"),
    [
        (lambda x: torch.vmap(torch.ops.advice.twice)(x), "export"),
        (lambda x: torch.vmap(torch.rand_like, randomness="different")(x), "export"),
        (lambda x: torch.sparse.softmax(x.to_sparse(), 1).to_dense(), "trace"),
        (lambda x: torch.ops.advice.twice(torch.eye(3).to_sparse()) @ x, "trace"),
        (quantized_inside, "export"),
    ],
    ids=["custom in vmap", "random in vmap", "sparse", "custom on sparse", "quantized"],
)
def test_no_custom_node_is_offered_for_the_machinery_of_pytorch(function, via):
    refusal = refusal_of(save(function, [X], via))
    assert refusal and "--keep-custom-ops" not in refusal


class Sampler(nn.Module):
    def forward(self, x):
        return nn.functional.dropout(x, training=self.training) + torch.randn_like(x)


def test_eval_mode_is_not_offered_where_the_file_cannot_be_put_in_it():
    refusal = refusal_of(archive := save(Sampler(), [X]))
    assert "saved in training mode" in refusal and "--mode eval" not in refusal and "--mode saved" in refusal
    assert refusal_of(archive, mode="eval") and not refusal_of(archive, mode="saved")
