import torch.nn.functional as F

from support.harness import bools, case, f32, table


def unfolded(x):
    return F.unfold(x, 2), F.unfold(x, (2, 3), (2, 1), (1, 2), (1, 3)), F.unfold(x[0], 3, stride=2)


def folded(x):
    return F.fold(x, (4, 6), (2, 3)), F.fold(x[0], (5, 6), (2, 3), (2, 1), (1, 0), (2, 1))


test_patches = table(
    unfold=case(unfolded, f32(2, 3, 5, 6)),
    unfold_bools=case(unfolded, bools(2, 3, 5, 6), dims=["static"]),
    fold=case(folded, f32(2, 12, 12)),
    fold_bools=case(folded, bools(2, 12, 12), dims=["static"]),
    round_trip=case(lambda x: F.fold(F.unfold(x, 3, padding=1), x.shape[2:], 3, padding=1), f32(2, 3, 5, 6)),
)
