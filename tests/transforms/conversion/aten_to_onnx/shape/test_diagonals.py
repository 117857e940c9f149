import torch

from support.harness import bools, case, check, f32, i64, table


def of_a_matrix(x):
    rows, columns = x.size(0), x.size(1)
    return (
        *(x.diagonal(), x.diagonal(2), x.diag(-1), x.trace(), x.tril(), x.triu(1), x.tril(rows - columns)),
        *(x.diagonal_scatter(-x.diagonal(1), 1), x.diagonal_scatter(-x.diagonal(-2), -2), x.diagflat(-1)),
        *(x.clone().fill_diagonal_(7), x.clone().fill_diagonal_(7, wrap=True)),
        *(torch.eye(rows), torch.eye(rows, columns, dtype=torch.bool)),
        *(torch.tril_indices(rows, columns, -1), torch.triu_indices(rows, columns)),
    )


test_diagonals = table(
    batched=case(
        lambda x: (
            *(
                x.diagonal(1, 2, 0),
                torch.linalg.diagonal(x),
                x.diag_embed(-1, 2, 0),
                x[0, 0].diag(1),
                x.triu(-1),
            ),
            x.diagonal_scatter(~x.diagonal(-1, 2, 0), -1, 2, 0),
        ),
        bools(2, 3, 4),
    ),
    cube=case(lambda x: (x.clone().fill_diagonal_(2.5), x[0].trace()), i64(3, 3, 3).int()),
    nan_is_cut_off=case(lambda x: (x.tril(), x[0].diag()), torch.full((2, 2), torch.nan)),
)


def test_matrices_of_any_size():
    shapes = [(3, 4), (7, 2), (1, 1), (0, 3), (2, 0)]
    check(of_a_matrix, *([f32(*shape)] for shape in shapes), inputs=["f32[n,m]"], via="script")


def at_offset(x, k: int):
    placed = x.diagonal_scatter(-x.diagonal(k), k)
    indices = torch.tril_indices(x.size(0), 4, k), torch.triu_indices(3, x.size(1), k)
    return x.diag(k), x[0].diag(k), x.diag_embed(k, 0, 2), x[:2, :2].diagflat(k), placed, indices


def test_an_offset_that_only_the_run_knows():
    runs = ([f32(3, 4), k] for k in (0, 1, -2, 5, -4))
    check(at_offset, *runs, inputs=["f32[n,m]", "i64[]"], via="script")
