import math

import torch
import torch.nn.functional as F

from support.harness import case, f32, i64, table

ORDERS = 0, 0.5, 1, 2, 3, math.inf


def similarities(x, y):
    return (
        F.cosine_similarity(x, y),
        F.cosine_similarity(x, y[0, :, :1], -1),
        F.cosine_similarity(x * 0, y, 0),
        F.cosine_similarity(x, y, 2, eps=2.0),
    )


test_distances = table(
    pairwise=case(
        lambda x, y: [F.pairwise_distance(x, y, p, keepdim=p == 1) for p in ORDERS], f32(3, 4), f32(4)
    ),
    pairwise_integers=case(F.pairwise_distance, i64(3, 4), i64(3, 4)),
    cosine=case(similarities, f32(2, 3, 4), f32(2, 3, 4)),
    cdist=case(lambda x, y: [torch.cdist(x, y, p) for p in ORDERS], f32(2, 1, 3, 4), f32(3, 5, 4)),
    cdist_of_many=case(torch.cdist, f32(30, 4), f32(2, 5, 4)),
    pdist=case(lambda x: [F.pdist(x, p) for p in ORDERS], f32(5, 3)),
    pdist_of_one=case(F.pdist, f32(1, 3)),
)
