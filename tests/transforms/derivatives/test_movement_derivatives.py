import torch
import torch.nn.functional as F

from support.gradients import Fixed, differentiated
from support.harness import bools, f32, i64


def ties(*shape):
    return i64(*shape, low=-1, high=3).float()


def written(x, y):
    z = x * 2
    z[1:, ::2] = y
    z[-1].mul_(3)
    z.diagonal(1).zero_()
    z[:, 1].fill_(y[0])
    return z.fill_diagonal_(2)


def written_with_strides(x, y):
    z = x.clone()
    z.as_strided((2, 2), (4, 1), 1).copy_(y)
    return z


test_views = differentiated(
    reshaped=(lambda x: (x.reshape(-1, 2), x.flatten(1), x.unflatten(1, (2, 2)), x[:, None]), f32(5, 4, 7)),
    squeezed=(lambda x, y: (x.squeeze(1), y.squeeze(), y.view_as(y)), f32(5, 1), f32(1, 1)),
    permuted=(lambda x: (x.permute(-1, 0, 1), x.transpose(0, 2), x[0].t(), x.movedim(0, 2)), f32(5, 2, 7)),
    expanded=(lambda x, y: (x.expand(2, -1, 3), x.expand_as(y)), f32(5, 1), f32(5, 7)),
    repeated=(lambda x: (x.repeat(2, 1, 3), x.tile(2), x.repeat_interleave(2, 0)), f32(5, 7)),
    reordered=(lambda x: (x.flip(0), x.roll((2, -8), (0, 1)), x.roll(3), x.rot90()), f32(5, 7)),
    triangles=(lambda x: (x.tril(1), x.triu(-1), x.diagonal(-1), x.trace(), x[0].diag(1)), f32(5, 7)),
    shuffled=(lambda x: (F.pixel_shuffle(x, 2), F.channel_shuffle(x, 2)), f32(5, 4, 2, 7)),
    strided=(lambda x: x.as_strided((3, 4), (2, 1), 1), f32(3, 4)),
    converted=(lambda x: x.double().clone().contiguous(), f32(5)),
)

test_slices = differentiated(
    sliced=(lambda x: (x[1:-1], x[-9:2, 3:], x[:, 1::3], x[9:], x[3:1], x.narrow(1, -3, 2)), f32(5, 7)),
    selected=(lambda x: (x[2], x[:, -2], x[-1, 0]), f32(5, 7)),
    cut=(lambda x, at: x.tensor_split(at, 1)[1:], f32(5, 4), torch.tensor([1, 3])),
    stacked=(lambda x, y: torch.stack([x, y, x], -1), f32(5, 2), f32(5, 2)),
    windows=(lambda x: (x.unfold(0, 3, 2), x.unfold(1, 2, 2), x.unfold(1, 2, 3)), f32(5, 7)),
    written=(written, f32(5, 4), f32(2)),
    written_with_strides=(written_with_strides, f32(3, 4), f32(2)),
    scattered=(lambda x, y: torch.as_strided_scatter(x, y, (2, 2), (1, 4), 1), Fixed(f32(3, 4)), f32(2, 2)),
    constant=(lambda x: F.pad(x, (2, -1, 0, 3), value=4), f32(5, 7)),
    reflect=(lambda x: (F.pad(x, (2, 3, 4, -1), "reflect"), F.pad(x, (1, 1), "reflect")), f32(2, 5, 7)),
    replicate=(lambda x: F.pad(x, (2, 0, 6, -1, 0, 1), "replicate"), f32(1, 2, 5, 7)),
    circular=(lambda x: F.pad(x, (2, 3), "circular"), f32(2, 5, 7)),
)

REPEATED = torch.tensor([2, 0, 2, 3, 2])
NEGATIVE = torch.tensor([[-1, 2], [2, 4], [0, -3]])


def masked_read_and_write(x, mask, index, values):
    added = torch._unsafe_masked_index_put_accumulate(x, mask, [index], values)
    return torch._unsafe_masked_index(added, ~mask, [index], 3), added


test_indexing = differentiated(
    index=(lambda x, i: (x[i], x[:, i], x[i, :, i[0]], x.take(i)), f32(5, 7, 5), NEGATIVE),
    mask=(lambda x, m: (x[m], x[m[:, 0]], x.masked_select(m[0])), f32(5, 7), bools(5, 7)),
    put=(lambda x, i, v: x.index_put((i,), v), f32(7, 3), torch.tensor([-1, 2]), f32(3)),
    accumulate=(lambda x, i, v: x.index_put((i,), v, True), f32(7, 3), NEGATIVE, f32(3, 1, 3)),
    put_by_mask=(lambda x, m, v: x.index_put((m,), v), f32(5, 3), bools(5), f32(3)),
    clamped=(masked_read_and_write, f32(7), bools(5), torch.tensor([-9, 2, 2, 8, 0]), f32(5)),
    select=(lambda x, i: x.index_select(-1, i), f32(2, 7), REPEATED),
    add=(lambda x, i, v: x.index_add(1, i, v, alpha=2), f32(2, 7), REPEATED, f32(2, 5)),
    copy=(lambda x, i, v: x.index_copy(0, i, v), f32(5, 2), torch.tensor([3, 1]), f32(2, 2)),
    fill=(lambda x, i, v: (x.index_fill(0, i, v), x.index_fill(0, i, 2)), f32(7, 2), REPEATED, f32()),
    masked_scatter=(torch.masked_scatter, f32(2, 5), bools(5), f32(7, 2)),
    counts=(lambda x, n: x.repeat_interleave(n, 1), f32(7, 5), REPEATED),
    combinations=(torch.combinations, f32(5)),
    sorted=(lambda x: (x.sort(stable=True, descending=True)[0], x.msort()), ties(5, 7)),
    topk=(lambda x: x.topk(2, 0)[0], f32(5, 7)),
    embedding=(lambda w, i: F.embedding(i.abs(), w, 2), f32(7, 3), NEGATIVE),
    by_frequency=(lambda w, i: F.embedding(i, w, scale_grad_by_freq=True), f32(7, 3), REPEATED),
)


def scattered(reduce):
    def both(x, index, src):
        return [x.scatter_reduce(1, index, src, reduce, include_self=each) for each in (True, False)]

    return both, ties(7, 4), i64(7, 5, low=0, high=3), ties(7, 5)


test_scattering = differentiated(
    gather_nothing=(lambda x, i: (x, x.gather(0, i[:, : i.size(0) - 5])), f32(7), i64(5, 2)),
    gather=(lambda x, i: x.gather(1, i), f32(7, 4), i64(3, 5, low=0, high=4)),
    scatter=(
        lambda x, i, v: (x.scatter(1, i, v), x.scatter(1, i, 2)),
        f32(2, 7),
        i64(2, 1).abs() % 7,
        f32(2, 1),
    ),
    add=(lambda x, i, v: x.scatter_add(0, i, v), f32(7, 2), i64(5, 2, low=0, high=3), f32(5, 2)),
    rows=(lambda x, i, v: x.index_reduce(0, i, v, "amax"), ties(7, 2), REPEATED, ties(5, 2)),
    **{reduce: scattered(reduce) for reduce in ("sum", "mean", "prod", "amax", "amin")},
)


def bagged(mode, **options):
    def bags(weight, indices, offsets, *samples):
        weighted = {"per_sample_weights": samples[0]} if samples else {}
        return F.embedding_bag(indices, weight, offsets, mode=mode, **weighted, **options)

    return bags, ties(7, 3), REPEATED, torch.tensor([0, 3, 3, 5])


test_bags = differentiated(
    weighted=(*bagged("sum", padding_idx=0), f32(5)),
    mean=bagged("mean", padding_idx=3, include_last_offset=True),
    max=bagged("max"),
    fixed=(lambda w, i: F.embedding_bag(i.abs(), w), f32(7, 3), NEGATIVE),
)
