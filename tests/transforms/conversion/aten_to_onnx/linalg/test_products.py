import pytest
import torch
import torch.nn.functional as F

from support.harness import bools, case, check, convert, f32, i64, op_types, save, table
from torchdown import CompileError

NAN = float("nan")


def einsums(*equations):
    return lambda *xs: tuple(torch.einsum(equation, *xs) for equation in equations)


def products(m, v, batch):
    return m @ v, v @ m.t(), v @ v, batch @ v, v @ batch.mT, batch @ m.t(), m @ batch.mT, m.mv(v), v.vdot(v)


test_products = table(
    matmul=case(products, f32(3, 4), f32(4), f32(2, 5, 4)),
    integers=case(products, i64(3, 4), i64(4), i64(2, 5, 4)),
    nothing_to_sum=case(products, f32(3, 0), f32(0), f32(2, 5, 0)),
    no_rows=case(products, f32(0, 4), f32(4), f32(0, 5, 4)),
    of_bytes=case(
        torch._int_mm, i64(5, 64, low=-128, high=128).char(), i64(64, 8, low=-128, high=128).char()
    ),
    of_extreme_bytes=case(torch._int_mm, torch.full([2, 64], 127).char(), torch.full([64, 8], -128).char()),
    of_no_bytes=case(torch._int_mm, i64(2, 0).char(), i64(0, 8).char()),
    byte_weights=case(
        torch._weight_int8pack_mm, f32(3, 32), i64(8, 32, low=-128, high=128).char(), f32(8) / 99
    ),
    named=case(
        lambda x, y: (x.bmm(y), x[0].mm(y[0]), torch.linalg.multi_dot([x[0, 0], y[0], x[1], y[1, :, 0]])),
        f32(2, 3, 4),
        f32(2, 4, 3),
    ),
    linear=case(
        lambda x, w, c: (F.linear(x, w, c), F.linear(x[0], w, c), F.linear(x[0, 0], w), F.linear(x, w[0])),
        f32(2, 3, 4),
        f32(5, 4),
        f32(5),
    ),
    linear_without_features=case(F.linear, f32(2, 0), f32(5, 0), f32(5)),
    bilinear=case(F.bilinear, f32(2, 6, 3), f32(2, 6, 4), f32(5, 3, 4), f32(5)),
    outer=case(lambda x, y: (x.outer(y), torch.addr(x[:, None], x, y, beta=2, alpha=3)), f32(3), i64(4)),
    outer_of_bools=case(lambda x, y: torch.addr(y, x, y), bools(3), bools(4)),
    inner=case(
        lambda x, y: (x.inner(y), x.inner(y[0, 0]), torch.linalg.vecdot(x, y)), f32(2, 5, 3), f32(5, 3)
    ),
    tensordot=case(
        lambda x, y: (torch.tensordot(x, y, ([2, 0], [0, -1])), torch.tensordot(x, y, 0)),
        f32(2, 3, 4),
        f32(4, 5, 2),
    ),
    kron=case(lambda x, y: (x.kron(y), y.kron(x), x.kron(x[0, 0])), f32(2, 3), f32(4, 2, 5)),
    cross=case(lambda x, y: (torch.linalg.cross(x, y), x.cross(y, dim=1)), f32(2, 3, 3), f32(1, 3, 3)),
    cross_finds_its_axis=case(torch.cross, f32(2, 3, 3), f32(2, 3, 3), dims=["static"]),
)


def accumulations(c, x, y, **factors):
    return (
        torch.addmm(c, x[0], y[0], **factors),
        torch.baddbmm(c, x, y, **factors),
        torch.addbmm(c, x, y, **factors),
        torch.addmv(c[:3], x[0], y[0, :, 0], **factors),
    )


OPERANDS = f32(5), f32(2, 3, 4), f32(2, 4, 5)
test_accumulations = table(
    plain=case(accumulations, *OPERANDS),
    scaled=case(lambda *xs: accumulations(*xs, beta=0.3, alpha=-2), *OPERANDS),
    doubles=case(lambda *xs: accumulations(*xs, beta=0.3, alpha=0.1), *(x.double() for x in OPERANDS)),
    integers=case(lambda *xs: accumulations(*xs, beta=2, alpha=3), i64(5), i64(2, 3, 4), i64(2, 4, 5)),
    zero_beta_hides_nan=case(lambda *xs: accumulations(*xs, beta=0), torch.full([5], NAN), *OPERANDS[1:]),
    nothing_to_sum=case(lambda *xs: accumulations(*xs, beta=2), f32(5), f32(2, 3, 0), f32(2, 0, 5)),
)

test_einsum = table(
    one_operand=case(einsums("iij->ji", "iij", "...j->", "Aba", "i...i->i..."), f32(3, 3, 3)),
    two_operands=case(einsums("bij,bkj->bik", "bij,bkj", "b i j, c k l -> l b"), f32(2, 3, 4), f32(2, 5, 4)),
    unequal_ellipses=case(
        einsums("...ij,...j->...i", "...ij,...j->i", "...j,...j"), f32(2, 1, 5, 4), f32(5, 4)
    ),
    broadcast_label=case(einsums("ij,ij->ij", "ij,ij->"), f32(1, 3), f32(2, 1)),
    three_operands=case(einsums("ij,jk,k->i"), i64(2, 3), i64(3, 4), i64(4)),
    narrow_integers=case(einsums("ii", "ij->j", "ii->i"), i64(3, 3).int()),
    scalars=case(einsums(",i->i", ",i"), f32(), f32(3)),
    empty=case(einsums("ij,jk->ik", "ij,jk->j"), f32(2, 0), f32(0, 3)),
)


def test_einsum_broadcasts_a_size_that_turns_out_to_be_one():
    runs = [(f32(2, m), f32(n, 4)) for m, n in [(3, 3), (1, 3), (3, 1)]]
    check(einsums("ij,jk->ik"), *runs, inputs=["f32[2,m]", "f32[n,4]"])


def test_common_products_are_one_node():
    layer = torch.nn.Linear(4, 5)
    assert op_types(check(layer, (f32(2, 4),), inputs=["f32[n,4]"])) == ["Gemm"]
    assert op_types(check(layer, (f32(2, 3, 4),), inputs=["f32[n,t,4]"])) == ["MatMul", "Add"]
    assert op_types(check(einsums("bid,bjd->bij"), (f32(2, 3, 4), f32(2, 5, 4)))) == ["Einsum"]
    scores = check(einsums("bid,bjd->bij"), (f32(2, 3, 4), f32(2, 5, 4)), inputs=["f32[b,i,d]", "f32[b,j,d]"])
    assert op_types(scores).count("Einsum") == 1  # In an If, which keeps empty operands from it.
    assert [dim.dim_param for dim in scores.graph.output[0].type.tensor_type.shape.dim] == ["b", "i", "j"]


def test_cross_refuses_to_guess_its_axis():
    with pytest.raises(CompileError, match="pass dim"):
        convert(save(torch.cross, (f32(2, 3), f32(2, 3))), ["f32[n,3]", "f32[n,3]"])


test_grouped = table(
    experts=case(
        lambda x, experts, ends: torch._grouped_mm(x, experts, ends),
        f32(7, 8),
        f32(3, 8, 4),
        torch.tensor([2, 2, 7], dtype=torch.int32),
        dims=["static"],
    ),
    batches=case(lambda x, experts: torch._grouped_mm(x, experts), f32(3, 2, 8), f32(3, 8, 4)),
)
