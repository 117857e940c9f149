import torch

from support.harness import case, f32, i64, table

EDGES = torch.tensor([-1, -0.2, 0, 1.5])


def histograms(x, weight, edges):
    return (
        *torch.histogram(x, 4),
        *torch.histogram(x, 3, range=(-1.0, 1.0), weight=weight),
        *torch.histogram(x, edges, density=True),
    )


def in_two_dimensions(x, edges):
    even, uneven = torch.histogramdd(x, [2, 3], density=True), torch.histogramdd(x, [edges, edges])
    return even.hist, *even.bin_edges, uneven.hist


test_histograms = table(
    bincount=case(lambda i, w: (i.bincount(), i.bincount(w, 20), i.bincount(i)), i64(9, low=0), f32(9)),
    bincount_of_nothing=case(lambda i: (i.bincount(), i.bincount(minlength=2)), i64(0)),
    histc=case(lambda x: (x.histc(5), x.histc(4, -1, 1)), f32(5, 6)),
    histc_of_one_value=case(lambda x: x.histc(5), torch.ones(3)),
    histogram=case(histograms, f32(5, 6), f32(5, 6), EDGES),
    values_on_edges=case(histograms, EDGES.clone(), f32(4), EDGES),
    histogramdd=case(in_two_dimensions, f32(20, 2), EDGES),
)
