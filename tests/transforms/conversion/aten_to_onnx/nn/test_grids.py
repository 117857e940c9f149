import itertools

import torch
import torch.nn.functional as F

from support.harness import case, f32, table


def sampled(x, grid):
    modes = ("bilinear", "nearest", "bicubic")[: 7 - x.dim()]
    ways = itertools.product(modes, ("zeros", "border", "reflection"), (False, True))
    return [F.grid_sample(x, grid, *way) for way in ways]


def grids(flat, solid):
    sizes = (flat, (2, 1, 3, 4)), (flat, (2, 1, 1, 5)), (solid, (2, 1, 2, 3, 4))
    return [F.affine_grid(theta, size, aligned) for theta, size in sizes for aligned in (False, True)]


def wild(count):
    """Points with one coordinate that is not finite, and an ordinary one."""
    rows = [
        torch.full((count,), 0.1).index_fill(0, torch.tensor(axis), value)
        for axis in range(count)
        for value in (torch.nan, torch.inf, -torch.inf, 0.7)
    ]
    return torch.stack(rows).reshape(*[1] * count, -1, count)


test_grids = table(
    images=case(sampled, f32(2, 3, 4, 5), f32(2, 6, 7, 2) * 2),
    one_row=case(sampled, f32(2, 3, 1, 5), f32(2, 6, 7, 2), dims=["static"]),
    volumes=case(sampled, f32(2, 3, 4, 5, 3), f32(2, 3, 4, 5, 3) * 2, dims=["static"]),
    far_outside=case(
        lambda x, grid: [F.grid_sample(x, grid, padding_mode=way) for way in ("zeros", "border")],
        f32(1, 2, 4, 5),
        f32(1, 3, 3, 2) * 1e12,
        dims=["static"],
    ),
    overflowing=case(F.grid_sample, f32(1, 2, 4, 5), f32(1, 3, 3, 2) * 1e30),
    not_finite=case(sampled, f32(1, 2, 4, 5), wild(2), dims=["static"]),
    not_finite_in_volumes=case(sampled, f32(1, 2, 4, 5, 3), wild(3), dims=["static"]),
    not_finite_as_gathers=case(sampled, f32(1, 2, 4, 5), wild(2), dims=["static"], opset=13),
    affine=case(grids, f32(2, 2, 3), f32(2, 3, 4)),
    affine_like_an_input=case(lambda theta, x: F.affine_grid(theta, x.shape), f32(2, 2, 3), f32(2, 1, 4, 3)),
)
