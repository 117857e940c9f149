import pytest
import torch
import torch.nn.functional as F

from support.harness import case, convert, f32, i64, save, table
from torchdown import CompileError

MODES = ["sum", "mean", "max"]
IDS = torch.tensor([1, 4, 1, 0, 2, 2])

test_embedding = table(
    rows=case(lambda w, i: (F.embedding(i, w), F.embedding(i.int(), w, 1)), f32(5, 3), IDS.view(2, 3)),
    max_norm=case(lambda w, i: F.embedding(i, w.clone(), max_norm=1.2), f32(5, 3), IDS),
    bags_some_empty=case(
        lambda w, i, o: [F.embedding_bag(i, w, o, mode=m, padding_idx=p) for m in MODES for p in (None, -3)],
        f32(5, 3),
        IDS,
        torch.tensor([0, 0, 3, 4, 6]),
    ),
    weighted=case(
        lambda w, i, o, s: F.embedding_bag(
            i, w, o, mode="sum", per_sample_weights=s, include_last_offset=True
        ),
        f32(5, 3),
        IDS.int(),
        torch.tensor([0, 2, 6]).int(),
        f32(6),
    ),
    equal_bags=case(lambda w, i: F.embedding_bag(i, w), f32(5, 3).half(), i64(2, 4, low=0, high=5)),
)


def test_float_indices_are_refused():
    archive = save(torch.nn.Embedding(5, 3), [IDS])
    with pytest.raises(CompileError, match="takes indices of i64 or i32, and gets f32"):
        convert(archive, ["f32[n]"])
