"""Sparse tensors dissolve into their indices and values."""

import math

import pytest
import torch
import torch.nn.functional as F
from torch import Tensor, sparse

from support.harness import assert_same, check, check_archive, convert, f32, i64, leaves, run, save
from torchdown import CompileError

pytestmark = pytest.mark.filterwarnings("ignore")


def unsorted(rows=4, columns=5):
    """It has a repeated place, a stored zero, an empty row and an empty column."""
    places = [[3, 0, 3, 1, 0, 3], [4, 1, 4, 0, 3, 1]]
    return torch.sparse_coo_tensor(places, [2.0, 0.0, -1.0, 0.5, 3.0, -4.0], (rows, columns))


def with_specials(x):
    x[2, 0], x[4, -1], x[1, 0] = math.nan, math.inf, -math.inf
    return x


class Products(torch.nn.Module):
    def __init__(self, a):
        super().__init__()
        self.register_buffer("a", a)

    def forward(self, x):
        a, nans = self.a.to(x.device), torch.full([x.size(1)], math.nan)
        return [
            torch.mm(a, x),
            sparse.mm(a, x),
            a @ x.sum(1),
            torch.mv(a, x.sum(1)),
            a.t() @ x[:4],
            x.t() @ a.transpose(0, 1),
            x.t()[None, :, :4] @ a,
            torch.addmm(x[:4], a, x, beta=0.5, alpha=2),
            sparse.addmm(nans, a, x, beta=0.0),
            F.linear(x.t(), a),
            F.linear(x.t()[None], a, x[:4].sum(1)) if a.is_sparse_csr else x,
            F.linear(a, x.t(), x[0]),
            a.double() @ x.double(),
            a.to_dense(),
        ]


MATRICES = {
    "coo": unsorted,
    "csr": lambda: unsorted().to_sparse_csr(),
    "empty": lambda: torch.zeros(4, 5).to_sparse(),
}


@pytest.mark.parametrize(
    ("kind", "via", "opset"),
    [("coo", "script", 13), ("coo", "trace", 18), ("csr", "script", 18), ("empty", "script", 18)],
)
def test_products(kind, via, opset):
    runs = [f32(5, 3)], [with_specials(f32(5, 2))]
    check(Products(MATRICES[kind]()), *runs, inputs=["f32[5,c]"], via=via, opset=opset)


class Layer(torch.nn.Module):
    def __init__(self, a):
        super().__init__()
        self.a = torch.nn.Parameter(a)

    def forward(self, x):
        return torch.mm(self.a, x)


@pytest.mark.parametrize("frozen", [False, True])
def test_a_large_matrix_stays_sparse(frozen, tmp_path):
    size, count = 100_000, 3000
    layer = Layer(torch.sparse_coo_tensor(i64(2, count, low=0, high=size), f32(count), (size, size)))
    model = check(
        torch.jit.freeze(torch.jit.script(layer.eval())) if frozen else layer, [f32(size, 2)], via="script"
    )
    assert model.ByteSize() < 40 * count


class Scaled(torch.nn.Module):
    def __init__(self, a):
        super().__init__()
        self.register_buffer("a", a)

    def forward(self, x):
        a, factor = self.a, x.sum().double()
        copies = [(1 - 0.1) * a, factor * a, a * factor, -a, a.clone()]
        if a.is_sparse:
            copies += [a / 4, a / factor]
        return [each @ x for each in copies], [each._nnz() for each in copies]


@pytest.mark.parametrize("layout", [torch.sparse_coo, torch.sparse_csr])
def test_scaled_copies(layout):
    a = unsorted() if layout == torch.sparse_coo else unsorted().to_sparse_csr()
    check(Scaled(a), [f32(5, 2)], via="script")


def test_a_wrong_size_fails():
    archive = save(Layer(unsorted()), via="script")
    with pytest.raises(CompileError, match="sizes of the factors must match"):
        convert(archive, ["f32[6,2]"])
    with pytest.raises(Exception, match="sizes of the factors must match"):
        run(check_archive(archive, [f32(5, 2)], inputs=["f32[n,2]"]), [f32(6, 2)])


def test_gradients_reach_the_values():
    a, x = unsorted().coalesce(), f32(5, 3).requires_grad_()
    values = a.values().clone().requires_grad_()
    y = torch.sparse_coo_tensor(a.indices(), values, a.shape).to_dense() @ x
    model = convert(save(Layer(a), via="script"), ["f32[5,3]"], grad=["output:x", "output:a.values"])
    assert_same(run(model, [x]), leaves([y, torch.autograd.grad(y.sum(), [x, values])]))


def edges(nodes, count):
    return f32(nodes, 3), i64(2, count, low=0, high=nodes), f32(count)


def propagate(x, places, weights):
    a = torch.sparse_coo_tensor(places, weights, (x.size(0), x.size(0)))
    return a @ x, sparse.mm(a.t(), x)


@pytest.mark.parametrize("via", ["script", "trace", "export"])
def test_built_from_run_time_indices(via):
    runs = [edges(4, 9), edges(6, 2), edges(3, 0)]
    if via != "script":  # These fix the size of the matrix.
        check(propagate, runs[0], edges(4, 9), via=via)
    else:
        check(propagate, *runs, inputs=["f32[n,3]", "i64[2,e]", "f32[e]"], via=via)


def taken_apart(x, places, weights):
    a = torch.sparse_coo_tensor(places, weights)
    merged = a if a.is_coalesced() else a.coalesce()
    rows = torch.sparse_coo_tensor(places[:1], weights[:, None] * x[0], [x.size(0), 3])
    cube = torch.sparse_coo_tensor(torch.cat([places[:1] % 2, places]), weights, [2, x.size(0), x.size(0)])
    facts = [a.is_sparse, x.is_sparse, a.is_sparse_csr, a.t().is_coalesced(), isinstance(a, Tensor)]
    sizes = [a._nnz(), merged._nnz(), a.numel(), rows.dense_dim(), rows.sparse_dim(), a.size(1), a.dim()]
    dense = a.to_dense(), rows.to_dense(), x.to_dense(), torch.bmm(cube, torch.stack([x, -x]))
    return merged.indices(), merged.values(), a._values(), dense, facts, sizes


def test_parts_and_questions():
    runs = edges(3, 12), edges(6, 1), edges(2, 0)
    check(taken_apart, *runs, inputs=["f32[n,3]", "i64[2,e]", "f32[e]"], via="script")


def test_compressed_tensors_that_are_built():
    def products(x, values):
        offsets, places = torch.tensor([0, 0, 2, 3, 3]).int(), torch.tensor([0, 2, 1]).int()
        by_row = torch.sparse_csr_tensor(offsets, places, values, (4, 3))
        by_column = torch.sparse_csc_tensor(offsets, places, values)
        return by_row @ x[:3], by_column @ x, torch.addmv(x[:, 0], by_row, values), by_column.to_dense()

    check(products, [f32(4, 2), f32(3)], opset=13)


def shared_and_chosen(x, places, weights):
    values = weights.clone()
    a = torch.sparse_coo_tensor(places, values, [4, 4])
    before = a.t()
    values.mul_(2)  # The tensor shares them, and its transpose does not.
    for _ in range(x.size(1)):
        a = a.t() if bool(x.sum() > 0) else a
        x = a @ x
    return x, before @ x


def test_writes_branches_and_loops():
    _, places, weights = edges(4, 7)
    runs = [(x, places, weights) for x in (f32(4, 3).abs(), -f32(4, 2).abs())]
    check(shared_and_chosen, *runs, inputs=["f32[4,c]", "i64[2,7]", "f32[7]"], via="script")


def test_refusals_and_their_advice():
    def built(x):
        return torch.sparse_coo_tensor(torch.tensor([[0, 1], [1, 0]]), x[0], (2, 2))

    for function, message in [
        (
            lambda x: built(x).relu() @ x,
            r"aten.relu: is not supported on a sparse tensor.*to_dense\(\) first",
        ),
        (lambda x: (built(x) @ built(x)).to_dense(), "two sparse tensors"),
        (lambda x: (built(x) * x[0]) @ x, "aten.mul.Tensor: is not supported on a sparse tensor"),
        (lambda x: x.add_(built(x)), "aten.add_.Tensor: is not supported on a sparse tensor"),
    ]:
        with pytest.raises(CompileError, match=message):
            check(function, [f32(2, 2)])
    check(lambda x: (built(x).to_dense().relu() @ x, built(x) @ (built(x) @ x)), [f32(2, 2)])

    def returned(x):
        return torch.sparse_coo_tensor(torch.tensor([[0, 1]]), x)

    with pytest.raises(CompileError, match="returns a sparse tensor"):
        check(returned, [f32(2)], via="script")
