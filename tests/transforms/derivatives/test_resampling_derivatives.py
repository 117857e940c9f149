from functools import partial

import torch
import torch.nn.functional as F

from support.gradients import Fixed, differentiated
from support.harness import f32, i64

IMAGE = f32(1, 2, 5, 7)


def resized(x, *ways, **options):
    return lambda x: [F.interpolate(x, **way, **options) for way in ways], x


BARELY, MIXED = {"scale_factor": 1.1}, {"scale_factor": (1.1, 0.6)}

test_resizing = differentiated(
    nearest=resized(IMAGE, {"scale_factor": 2}, {"size": (8, 3)}),
    nearest_line=resized(IMAGE[0], BARELY),
    exact=resized(IMAGE, MIXED, mode="nearest-exact"),
    bilinear=resized(IMAGE, MIXED, mode="bilinear"),
    trilinear=resized(IMAGE[None], {"size": (3, 1, 9)}, mode="trilinear", align_corners=True),
    bicubic=resized(IMAGE, BARELY, MIXED, mode="bicubic"),
    antialiased=resized(IMAGE, MIXED, mode="bicubic", antialias=True),
)


def sampled(mode, padding, align_corners, *spatial):
    """The points include the pixels' centres and the borders, where there are kinks."""
    grid = i64(5, *[2] * (len(spatial) - 1), 3, len(spatial), low=-20, high=21) / 8
    sample = partial(F.grid_sample, mode=mode, padding_mode=padding, align_corners=align_corners)
    return sample, f32(5, 2, *spatial), grid


test_grids = differentiated(
    zeros=sampled("bilinear", "zeros", False, 4, 7),
    border=sampled("bilinear", "border", True, 5, 3),
    reflection=sampled("bilinear", "reflection", False, 2, 4, 1),
    nearest=sampled("nearest", "zeros", True, 3, 5),
    bicubic=sampled("bicubic", "reflection", True, 3, 5),
    affine=(lambda theta: F.affine_grid(theta, (theta.size(0), 1, 3, 4), False), f32(5, 2, 3)),
)

LEVELS = Fixed(torch.tensor([0.125, 0.25])), torch.tensor([3, 1], dtype=torch.int32)

test_fake_quantization = differentiated(
    numbers=(lambda x: torch.fake_quantize_per_tensor_affine(x, 0.25, 2, 0, 7), f32(5, 7)),
    tensors=(
        lambda x, step, zero: torch.fake_quantize_per_tensor_affine(x, step[0], zero[0], 0, 7),
        f32(7),
        *LEVELS,
    ),
    channels=(
        lambda x, *levels: torch.fake_quantize_per_channel_affine(x, *levels, 1, 0, 7),
        f32(7, 2),
        *LEVELS,
    ),
)
