"""The OpInfo samples that have no single right answer, and why. `sweep_operators.py` leaves them out."""

import re
from collections.abc import Callable
from typing import NamedTuple


class Exemption(NamedTuple):
    """`ops` must match an op's whole name, and `when` the sample. The first `checked` results still count."""

    ops: str
    reason: str
    when: Callable = lambda sample: True
    checked: int = 0


def has_ties(sample):
    return sample.input.unique().numel() < sample.input.numel()


def sorts_unstably(sample):
    """On the CPU, only long rows take the unstable algorithm."""
    return not sample.kwargs.get("stable") and max(sample.input.shape, default=0) > 1000 and has_ties(sample)


EXEMPTIONS = [
    Exemption("sort", "equal elements may come in any order", when=sorts_unstably, checked=1),
    Exemption("argsort", "equal elements may come in any order", when=sorts_unstably),
    Exemption(
        r"rand.*|bernoulli|multinomial|uniform|cauchy|geometric|exponential|log_normal|normal.*"
        r"|nn\.functional\.(.*dropout.*|rrelu|fractional_max_pool.d)",
        "the result is random",
    ),
    Exemption(
        r"nn\.functional\.(scaled_dot_product_attention|multi_head_attention_forward)",
        "dropout makes the result random",
        when=lambda sample: sample.kwargs.get("dropout_p", sample.args[9] if len(sample.args) > 9 else 0) > 0,
    ),
    Exemption(r"(new_)?empty.*|resize_(as_)?", "the result is uninitialised memory"),
    Exemption(r".*partial_views", "the result is read from memory outside the input"),
    Exemption(
        r"(linalg\.)?(svd|svd_lowrank|pca_lowrank|lstsq.*|eig.*|qr|geqrf|ormqr|lu|lu_.*|ldl_.*)",
        "factors are unique only up to sign, order or pivoting",
    ),
    Exemption(r".*(jiterator|sparse|backward|hash_tensor|chalf).*", "not for inference on dense tensors"),
    Exemption(
        r"special\.zeta",
        "where the first term underflows, PyTorch gives NaN for a sum that is 0",
        when=lambda sample: (sample.args[0].double() ** -sample.input.double() == 0).any(),
    ),
    Exemption(
        r"topk|kthvalue|mode",
        "PyTorch does not say which of several equal elements gives the index",
        when=has_ties,
        checked=1,
    ),
]


def exemption_for(name, sample):
    return next((row for row in EXEMPTIONS if re.fullmatch(row.ops, name) and row.when(sample)), None)
