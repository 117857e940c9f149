import numpy as np
import torch
import torch.nn.functional as F

from support.harness import case, convert, f32, leaves, run, save, table

DROPOUTS = F.dropout, F.dropout1d, F.alpha_dropout, F.feature_alpha_dropout

test_dropout = table(
    inference=case(lambda x: [drop(x, 0.5, training=False) for drop in DROPOUTS], f32(2, 3, 4)),
    certain=case(
        lambda x: [drop(x, p, training=True) for drop in DROPOUTS for p in (0.0, 1.0)], f32(2, 3, 4)
    ),
    native=case(lambda x: torch.native_dropout(x, 0.5, False), f32(2, 3)),
)


def test_dropout_asked_for_at_inference_has_pytorchs_distribution():
    def drop_all(x):
        return [drop(x, 0.25, training=True) for drop in DROPOUTS] + [torch.native_dropout(x, 0.25, True)[0]]

    x = torch.ones(100, 100, 2)
    results = run(convert(save(drop_all, [x]), ["f32[100,100,2]"]), [x])
    for got, want in zip(results, leaves(drop_all(x)), strict=True):
        np.testing.assert_allclose(np.unique(got), np.unique(want), rtol=1e-5)
        assert abs((got == got.min()).mean() - 0.25) < 0.04  # Nine standard deviations.
        assert (got[..., 0] == got[..., 1]).all() == (want[..., 0] == want[..., 1]).all()
