"""`vmap`, `scan` and `associative_scan` in exported programs, against PyTorch."""

import pytest
import torch
import torch.nn.functional as F
from torch import nn, vmap
from torch._higher_order_ops import scan
from torch._higher_order_ops.associative_scan import associative_scan

from support.harness import (
    Function,
    assert_same,
    check,
    check_archive,
    convert,
    f32,
    leaves,
    op_types,
    run,
    save,
)
from support.zips import written_by
from torchdown import CompileError

pytestmark = pytest.mark.filterwarnings("ignore")
AUTO = torch.export.Dim.AUTO


def check_lengths(function, *shape, lengths=(4, 7, 0)):
    archive = save(function, [f32(4, *shape)], "export", (({0: AUTO},),))
    spec = f"f32[{','.join(map(str, ['n', *shape]))}]"
    return check_archive(archive, *([f32(n, *shape)] for n in lengths), inputs=[spec], via="export")


def decomposed(function, *args):
    return written_by(torch.export.save, torch.export.export(Function(function), args).run_decompositions())


def test_common_operators_take_all_samples_at_once():
    def one(m, w):
        v, total = m[0], m.sum()
        return [
            (m * v + total).relu(),
            torch.where(m > 0, m, w[0]).clone().add_(v),
            *(m.mean(0), m.amax(), m.norm(), m.var(1, keepdim=True), m.softmax(-1), m.max(), *m.max(0)),
            *(m.t(), m.permute(1, 0), m[:, 1:], m.reshape(3, 2), m.flatten(), v[None, :, None], total[None]),
            *(total.expand(2, 3), torch.cat([m, w[:1]]), torch.stack([w[0], v], -1), *m.unbind(1)),
            *(m @ w, m @ v, v @ w, v @ v, m @ m.T, w.expand(5, 3, 3) @ v, F.linear(v, w, w[0])),
            *(F.layer_norm(m, [3]), F.embedding((v > 0).long(), w), w * 2),
        ]

    model = check(vmap(one, (0, None)), [f32(4, 2, 3), f32(3, 3)], via="export")
    assert "Loop" not in op_types(model)


def test_other_operators_take_one_sample_after_the_other():
    def one(m):
        picked, mixed = m[:, (m[0] > 0).long()], m[0, 0] * torch.ones(3, dtype=torch.float16)
        return m.roll(1), m.diagonal(), torch.outer(m[0], m[1]), picked, m.argmax(), m.sum().sum(), mixed

    check_lengths(vmap(one), 2, 3, lengths=(4, 7))


def test_no_samples():
    check_lengths(vmap(lambda m: (m.sum(0) * m, m.diagonal(), torch.outer(m[0], m[1]))), 2, 3)


def test_nested_calls_and_other_axes():
    def pairs(x):
        def outer(a):
            def inner(b):
                return {"gap": (a["row"] - b).norm(), "own": a["row"], "table": torch.outer(b, a["row"])}

            return vmap(inner, 1)(x[:, :2]), a["row"].sum()

        moved = vmap(vmap(lambda row: row * 2), out_dims=-1)(x)
        return vmap(outer, ({"row": -1},), (1, 0))({"row": x}), moved, vmap(lambda row: x @ row)(x)

    # Only the strict mode exports a vmap that moves the axes of its results.
    program = torch.export.export(Function(pairs), (f32(4, 3),), dynamic_shapes=(({0: AUTO},),), strict=True)
    model = convert(written_by(torch.export.save, program))
    for x in (f32(4, 3), f32(7, 3)):  # At symbolic sizes, PyTorch cannot load that file again.
        assert_same(run(model, [x]), leaves(pairs(x)))


class Ensemble(nn.Module):
    def __init__(self):
        super().__init__()
        self.weight, self.bias = nn.Parameter(f32(4, 2, 3)), nn.Parameter(f32(4, 2))

    def forward(self, x):
        return vmap(F.linear, (None, 0, 0), chunk_size=3)(x, self.weight, self.bias)


def test_weights_in_chunks():
    check(Ensemble(), [f32(5, 3)], via="export")


def test_a_write_reaches_what_a_view_is_of():
    def written(x):
        y = x.clone()
        vmap(lambda row: row[1:].mul_(2))(y).add_(1)
        return y

    check(written, [f32(2, 3)], via="export")


def through_a_diagonal(x):
    y = x.clone()
    vmap(torch.diagonal)(y).add_(1)
    return y


def under_autocast(x):
    with torch.autocast("cpu", dtype=torch.float16):
        return vmap(lambda m: m @ torch.eye(2))(x)


@pytest.mark.parametrize(
    "function",
    [
        through_a_diagonal,
        under_autocast,
        lambda x: vmap(lambda m: m.clone().tril_())(x),
        lambda x: vmap(torch.sin, randomness="same")(x),
    ],
)
def test_refusals_and_their_advice(function):
    x = f32(3, 2, 2)
    with pytest.raises(CompileError, match=r"vmap.*run_decompositions\(\)"):
        convert(save(function, [x], "export"))
    check_archive(decomposed(function, x), [x], via="export")


def affine(earlier, later):
    """It is associative, and does not commute."""
    return earlier[0] * later[0], later[0] * earlier[1] + later[1]


def test_associative_scan_as_it_is_saved_on_the_cpu():
    def scans(x):
        backwards = associative_scan(affine, (x.tanh(), x), 1, reverse=True, combine_mode="generic")
        return backwards, associative_scan(torch.matmul, x.tanh(), 0, combine_mode="generic")

    x = f32(5, 3, 3)
    assert "Loop" not in op_types(check(scans, [x], via="export"))


def test_associative_scan_as_one_operator():
    """That is what a program exported on a GPU holds."""

    def scans(x):
        return torch.ops.higher_order.associative_scan(
            lambda a, b, c, d: affine((a, b), (c, d)), [x.tanh(), x], ()
        )

    check_lengths(scans, 3, lengths=(4, 2, 1, 9, 16))


def test_scan_with_several_carries_and_trees():
    def scanned(x):
        def step(carry, row):
            total = carry["total"] + (row["a"] * x[0]).sum(1)
            return {"total": total, "count": carry["count"] + 1}, (total * row["b"], carry["count"] * 2)

        start = {"total": torch.zeros(2), "count": torch.tensor(3)}
        return scan(step, start, {"a": x, "b": x.sum(2)}, reverse=True)

    check_lengths(scanned, 2, 3, lengths=(4, 7, 2))


def test_complex_rows():
    def spectra(x):
        rows = vmap(lambda row: torch.fft.fft(row))(x)
        _, states = scan(lambda state, row: (state * row + 1, state * 2), rows[0].clone(), rows.clone())
        return torch.view_as_real(states), vmap(torch.angle)(rows + 9)

    check_lengths(spectra, 3, lengths=(4, 2))


def test_an_index_without_axes_is_refused():
    def picked(m):
        return m.index_select(0, m[:, 0].argmax())

    x = f32(2, 3, 4)
    assert vmap(picked)(x)[0].shape != picked(x[0]).shape
    with pytest.raises(CompileError, match="give the index an axis"):
        check(vmap(picked), [x], via="export")
    check(vmap(lambda m: m.index_select(0, m[:, 0].argmax()[None])), [x], via="export")
