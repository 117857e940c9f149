import math
from functools import partial

import torch
import torch.nn.functional as F

from support.harness import bools, case, check, f32, i64, table


def reductions(*losses):
    """Each loss under each reduction."""
    return lambda *args: [loss(*args, reduction=how) for loss in losses for how in ("none", "mean", "sum")]


def with_options(loss, *each):
    return reductions(*(partial(loss, **options) for options in each))


REGRESSION = reductions(
    F.l1_loss,
    F.mse_loss,
    F.soft_margin_loss,
    partial(F.smooth_l1_loss, beta=0.7),
    partial(F.smooth_l1_loss, beta=0.0),
    partial(F.huber_loss, delta=0.6),
)
WEIGHT = f32(4).abs()
PROBABILITIES = reductions(
    partial(F.binary_cross_entropy, weight=WEIGHT),
    partial(F.binary_cross_entropy_with_logits, weight=WEIGHT, pos_weight=WEIGHT + 1),
    F.kl_div,
    partial(F.kl_div, log_target=True),
)
CLASSES = reductions(
    F.nll_loss,
    partial(F.nll_loss, weight=WEIGHT, ignore_index=1),
    F.cross_entropy,
    partial(F.cross_entropy, weight=WEIGHT, ignore_index=1, label_smoothing=0.2),
)
CTC = with_options(F.ctc_loss, {}, {"zero_infinity": True})
EDGES = torch.tensor([[0.0, 1.0, 0.3, 1e-9], [1.0, 0.0, 0.5, 0.9]])
SIGNS = bools(5).float() * 2 - 1
LOGS = f32(6, 3, 4).log_softmax(2)
STEPS, LENGTHS = torch.tensor([6, 2, 4]), torch.tensor([3, 2, 0])
ONCE = {"dims": ["unknown"]}

test_losses = table(
    regression=case(REGRESSION, f32(3, 4), f32(3, 4)),
    regression_half=case(REGRESSION, f32(3, 4).half(), f32(3, 4).half(), **ONCE),
    empty=case(REGRESSION, f32(0, 4), f32(0, 4)),
    probabilities=case(PROBABILITIES, EDGES, EDGES.flip(1), **ONCE),
    poisson=case(
        with_options(F.poisson_nll_loss, {"full": True}, {"log_input": False}),
        f32(5).abs(),
        i64(5, low=0),
        **ONCE,
    ),
    ranking=case(with_options(F.margin_ranking_loss, {"margin": 0.3}), f32(5), f32(5), SIGNS, **ONCE),
    hinge=case(with_options(F.hinge_embedding_loss, {"margin": 0.3}), f32(5), SIGNS.long(), **ONCE),
    cosine=case(with_options(F.cosine_embedding_loss, {"margin": -0.2}), f32(5, 3), f32(5, 3), SIGNS, **ONCE),
    triplet=case(with_options(F.triplet_margin_loss, {}, {"p": 1, "swap": True}), *f32(3, 5, 4), **ONCE),
    classes=case(CLASSES, f32(6, 4), i64(6, low=0, high=4)),
    classes_of_pixels=case(CLASSES, f32(2, 4, 3, 2), i64(2, 3, 2, low=0, high=4), **ONCE),
    one_class=case(CLASSES, f32(4), torch.tensor(2), **ONCE),
    ignored_infinity=case(F.nll_loss, torch.tensor([[-math.inf, 0.0], [1.0, 2.0]]), torch.tensor([-100, 1])),
    soft_classes=case(
        with_options(F.cross_entropy, {}, {"weight": WEIGHT, "label_smoothing": 0.2}),
        *f32(2, 3, 4, 2),
        **ONCE,
    ),
    multi_margin=case(
        with_options(F.multi_margin_loss, {}, {"p": 2, "weight": WEIGHT}),
        f32(5, 4),
        i64(5, low=0, high=4),
        **ONCE,
    ),
    multilabel=case(reductions(F.multilabel_margin_loss), f32(6, 4), i64(6, 4, low=-1, high=4), **ONCE),
    ctc_padded=case(CTC, LOGS, torch.tensor([[1, 1, 2], [3, 3, -7], [9, 9, 9]]), STEPS, LENGTHS, **ONCE),
    ctc_joined=case(CTC, LOGS, torch.tensor([1, 2, 1, 3, 2]), STEPS, LENGTHS, dims=["static"]),
)


def test_cross_entropy_over_no_classes():
    check(F.cross_entropy, *([f32(2, c), f32(2, c)] for c in (3, 0)), inputs=["f32[n,c]"] * 2)
