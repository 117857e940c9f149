"""Custom operators, whose schemas are not in the file."""

import onnx
import pytest
import torch

import torchdown
from support.harness import assert_same, check, convert, f32, leaves, load, op_types, run, save

LIBRARY = torch.library.Library("custom_test", "DEF")
OPS = torch.ops.custom_test


def define(schema, function):
    LIBRARY.define(schema)
    LIBRARY.impl(schema.partition("(")[0], function, "CompositeExplicitAutograd")


for name in ("affine", "renamed", "kept"):
    define(
        f"{name}(Tensor x, *, float scale=1., float shift=0.) -> Tensor",
        lambda x, scale=1, shift=0: x * scale + shift,
    )
define("total(Tensor x) -> Tensor", lambda x: x.sum())
define("negate(Tensor x) -> Tensor", lambda x: -x)
define("bump(Tensor(a!) x) -> ()", lambda x: x.add_(1) is None or None)
define("fill(Tensor x, Tensor(a!) y) -> Tensor", lambda x, y: y.copy_(x).sum())
define("twice_(Tensor(a!) x) -> Tensor(a!)", lambda x: x.mul_(2))

torchdown.lowers("custom_test::affine")(lambda b, x, scale=1.0, shift=0.0: x * scale + shift)
torchdown.lowers("custom_test::renamed")(lambda b, x, gain=1.0, offset=0.0: x * gain + offset)
torchdown.lowers("custom_test::twice_")(lambda b, x: x * 2)
X = f32(2, 3)


def implemented(model):
    """The model, with standard nodes for the custom ones."""
    for node in model.graph.node:
        if node.domain:
            node.domain, node.op_type = "", {"total": "ReduceSum", "negate": "Neg"}[node.op_type]
            node.attribute.extend([onnx.helper.make_attribute("keepdims", 0)] * (node.op_type == "ReduceSum"))
    return model


@pytest.mark.parametrize("via", ["trace", "export"])
def test_a_keyword_argument_reaches_its_parameter(via):
    check(lambda x: OPS.affine(x, shift=5.0), (X,), via=via)
    check(lambda x: OPS.renamed(x, scale=2.0, shift=5.0), (X,), via=via)


def test_a_keyword_that_the_lowering_lacks_is_refused():
    with pytest.raises(torchdown.CompileError, match="shift"):
        convert(save(lambda x: OPS.renamed(x, shift=5.0), [X], "export"))


def test_a_kept_node_names_its_keywords():
    (node,) = convert(save(lambda x: OPS.kept(x, shift=5.0), [X], "export"), keep_custom_ops=True).graph.node
    assert [(each.name, each.f) for each in node.attribute] == [("shift", 5.0)]


def bumped(x):
    y = x * 2
    torch.ops.custom_test.bump(y)
    return y


def doubled(x):
    y = x + 1
    return torch.ops.custom_test.twice_(y[0]) + y


def filled(x):
    y = torch.zeros_like(x)
    torch.ops.custom_test.fill(x, y)
    return y


def filled_and_used(x):
    y = torch.empty_like(x)
    return torch.ops.custom_test.fill(x, y) + y


@pytest.mark.parametrize("via", ["script", "export"])
@pytest.mark.parametrize("model", [bumped, doubled, filled, filled_and_used])
def test_a_write_is_refused(model, via):
    with pytest.raises(torchdown.CompileError, match="seems to write"):
        convert(save(model, [X], via), ["f32[2,3]"], keep_custom_ops=True)


def test_a_write_that_shows_only_in_the_result_converts():
    check(lambda x: OPS.twice_(x + 1), (X,))


def test_no_rank_is_guessed_for_ops_that_need_none():
    def model(x):
        y = torch.ops.custom_test.total(x)
        return y.tanh() + y.dim()

    archive = save(model, via="script")
    converted = convert(archive, ["f32[n,3]"], keep_custom_ops=True)
    assert_same(run(implemented(converted), [X]), leaves(load(archive)(X)))


def test_a_guessed_rank_is_checked():
    def right(x):
        return torch.ops.custom_test.negate(x).transpose(-1, 0)

    def wrong(x):
        return torch.ops.custom_test.total(x).transpose(-1, 0)

    converted = [convert(save(f, via="script"), ["f32[n,3]"], keep_custom_ops=True) for f in (right, wrong)]
    assert_same(run(implemented(converted[0]), [X]), leaves(-X.t()))
    with pytest.raises(Exception, match="rank of its first tensor|Gather"):
        run(implemented(converted[1]), [X])


def test_an_exported_program_records_the_rank():
    converted = convert(save(lambda x: OPS.total(x).unsqueeze(-1), [X], "export"), keep_custom_ops=True)
    assert op_types(converted) == ["total", "Unsqueeze"]
