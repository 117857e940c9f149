import pytest
import torch
import torch.nn.functional as F

from support.harness import bools, case, check, f32, i64, run, table
from torchdown import CompileError


def reshaped(x):
    n = x.size(0)
    return (
        *(x.view(n, 12), x.reshape(-1, 6), x.flatten(), x.flatten(1), x.flatten(0, 1), x.ravel()),
        *(x.unflatten(2, (2, -1)), x.transpose(1, 2).reshape_as(x), x.unsqueeze(-1), x[:, :1].squeeze(1)),
        *(x[:, :1].expand(2, -1, 5, -1), x.sum(0).expand(n, 3, 4), x.sum(0).expand_as(x)),
    )


def expand_by_value(x, size):
    return x.expand(int(size), 3)


test_views = table(
    permuted=case(
        lambda x: (
            *(
                x.permute(2, 0, -2),
                x.transpose(0, -1),
                x.swapaxes(1, 1),
                x.mT,
                x.mH,
                x[0].t(),
                x[0].T,
                x[0].H,
            ),
            *(x.movedim(0, -1), x.movedim((0, 2), (1, 0))),
        ),
        f32(2, 3, 4),
    ),
    scalar=case(
        lambda x: (x.flatten(), x.flatten(0, 0), x.t(), x.transpose(0, -1), x.squeeze(0), x.expand(2, 0)),
        f32(),
    ),
    rank_regained=case(lambda x: x.squeeze(0).unsqueeze(0).flatten(1), f32(2, 3)),
    to_nothing=case(lambda x: x[:1].expand(0, -1) + x[:1], f32(2, 3)),
    squeezed=case(
        lambda x: (x.squeeze(), x.squeeze(1), x.squeeze((0, 1, -1))), bools(1, 3, 1), dims=["static"]
    ),
    at_least=case(
        lambda x: (torch.atleast_1d(x[0, 0]), torch.atleast_2d(x[0], x), torch.atleast_3d(x, x[0], x[0, 0])),
        i64(2, 3),
    ),
    grids=case(
        lambda x, y: (torch.meshgrid(x, y, x[0], indexing="ij"), torch.meshgrid(x, y, indexing="xy")),
        f32(2),
        f32(3),
    ),
    shuffled=case(
        lambda x: (
            *(F.pixel_shuffle(x, 2), F.pixel_shuffle(x[0], 2), F.pixel_shuffle(x.long(), 2)),
            *(F.pixel_unshuffle(x, 2), F.channel_shuffle(x, 2)),
        ),
        f32(2, 8, 4, 6) * 9,
    ),
)


def heads(x):
    results = [x[:1].squeeze(0), x[:, -1:].squeeze(-1) * 2, x[:1, :1].squeeze(), x[:1, :1].squeeze((0, 1))]
    return [torch._shape_as_tensor(y) for y in results], [y.flatten() for y in results]


def last_step_by_dim(x):
    return x[:, -1:].squeeze(-2).transpose(0, 1)


def last_step_by_dims(x):
    return x[:, -1:].squeeze((0, 1)).transpose(0, 1)


def last_step_in_place(x):
    return (x[:, -1:] * 2).squeeze_(1).transpose(0, 1)


def last_step_written(x):
    y = x[:, -1:].squeeze(1) * 2
    y[:, 0] = 1
    return y


def last_step_by_default(x):
    return x[:, -1:].squeeze().transpose(0, 1)


def test_reshaping_at_any_size():
    check(reshaped, *([f32(n, 3, 4)] for n in (2, 1, 0)), inputs=["f32[n,3,4]"])


def test_symbolic_sizes_reach_the_outputs():
    model = check(reshaped, [f32(2, 3, 4)], inputs=["f32[n,3,4]"])
    for output in model.graph.output:
        assert all(dim.dim_value or "n" in dim.dim_param for dim in output.type.tensor_type.shape.dim)
    assert "Equal" not in [node.op_type for node in model.graph.node]  # No size is asked whether it is 1.


def test_squeeze_decides_at_run_time():
    def squeezed(x):
        results = (x.squeeze(0), x.squeeze(), x.squeeze((0, 1)), x.unsqueeze(2).squeeze(0).squeeze(-1))
        return tuple((torch._shape_as_tensor(y), y.flatten()) for y in results)

    check(
        squeezed, *([f32(*shape)] for shape in [(2, 3), (1, 3), (2, 1), (1, 1), (0, 1)]), inputs=["f32[n,m]"]
    )


@pytest.mark.parametrize("via", ["trace", "script"])
def test_squeeze_keeps_a_slice_of_nothing(via):
    model = check(
        heads, *([f32(*shape)] for shape in [(2, 3), (0, 3), (2, 0), (0, 0)]), inputs=["f32[n,m]"], via=via
    )
    assert not any("check" in node.name for node in model.graph.node)


@pytest.mark.parametrize("via", ["trace", "script"])
@pytest.mark.parametrize(
    "function",
    [last_step_by_dim, last_step_by_dims, last_step_by_default, last_step_in_place, last_step_written],
)
def test_a_squeezed_slice_is_checked_if_its_rank_is_needed(function, via):
    model = check(function, [f32(2, 3, 4)], [f32(2, 1, 4)], inputs=["f32[2,t,4]"], via=via)
    with pytest.raises(Exception, match="squeeze would keep an empty axis"):
        run(model, [f32(2, 0, 4)])


def test_a_squeezed_slice_is_checked_if_an_output_must_declare_its_rank():
    model = check(lambda x: x[:1].squeeze(0), [f32(3)], inputs=["f32[n]"], opset=13)
    with pytest.raises(Exception, match="squeeze would keep an empty axis"):
        run(model, [f32(0)])


def test_either_side_may_broadcast():
    runs = [[f32(n, 1), i64(m, 3)] for n, m in [(2, 2), (1, 2), (2, 1), (0, 1), (1, 0)]]
    check(torch.broadcast_tensors, *runs, inputs=["f32[n,1]", "i64[m,3]"])


def test_expand_keeps_a_size_for_a_run_time_minus_one():
    check(expand_by_value, [f32(2, 1), torch.tensor(2)], [f32(2, 1), torch.tensor(-1)], via="script")


def test_impossible_expand_is_refused():
    with pytest.raises(CompileError, match="cannot expand"):
        check(lambda x: x.expand(1, 3), [f32(1, 3)], inputs=["f32[2,3]"])


def implicitly_expanded(x):
    return x.expand([4, 3], implicit=True), x.expand([4, 3], implicit=False)


def perhaps_implicitly_expanded(x):
    return x.expand([4, 3], implicit=bool(x.sum() > 0))


def test_only_torchscript_leaves_out_an_implicit_expand():
    for via in ("script", "trace", "export"):
        check(implicitly_expanded, [f32(1, 3)], via=via)
    with pytest.raises(CompileError, match="`implicit` of expand"):
        check(perhaps_implicitly_expanded, [f32(1, 3)], via="script")
