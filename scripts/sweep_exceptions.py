"""What has no single right answer among the OpInfo samples, and why. `sweep_operators.py` compares the rest.

Random results are not listed: the sweep sees for itself whether PyTorch draws a number.
"""

import math
import re

import numpy as np

# Where `dim` stands among the arguments of the ops that may pick any of several equal elements.
DIM_POSITIONS = {"sort": 0, "argsort": 0, "mode": 0, "topk": 1, "kthvalue": 1}
LONGEST_STABLE_ROW = 1000  # On the CPU, only longer rows take the unstable algorithm.


def is_uninitialised(name, sample, results):
    """Whether the results hold memory that nothing has written."""
    size = sum(math.prod(x.shape) for x in results)
    if name in ("resize_", "resize_as_"):
        return size > sample.input.numel()
    return size > 0 and bool(re.fullmatch(r"(new_)?empty.*", name))


def without_ties(name, sample, source, results):
    """The results, with the elements of `source` in place of indices that could point at any equal one."""
    if name not in DIM_POSITIONS or source.ndim == 0 or source.size == 0:
        return results
    dim = sample.kwargs.get("dim", (*sample.args, -1, -1)[DIM_POSITIONS[name]])
    if "sort" in name and (sample.kwargs.get("stable") or source.shape[dim] <= LONGEST_STABLE_ROW):
        return results
    *values, indices = results
    kept = indices if indices.ndim == source.ndim else np.expand_dims(indices, dim)
    repeats = (np.diff(np.sort(kept, dim), axis=dim) == 0).sum(dim)
    return [*values, np.take_along_axis(source, kept % source.shape[dim], dim), np.asarray(repeats)]


def without_signs(name, results):
    """In place of singular vectors or eigenvectors: the matrix that they give, and their inner products."""
    if name == "linalg.eigh":
        values, left = results
        right = left
    elif name in ("svd", "linalg.svd"):
        left, values, right = results
        right = right if name == "svd" else right.swapaxes(-1, -2)
    else:
        return results
    count = values.shape[-1]
    matrix = left[..., :count] * values[..., None, :] @ right[..., :count].swapaxes(-1, -2)
    return [values, matrix, *(x.swapaxes(-1, -2) @ x for x in (left, right))]
