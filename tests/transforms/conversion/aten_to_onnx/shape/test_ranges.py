import torch

from support.harness import case, check, f32, table


def ranges(x):
    n = x.size(0)
    return (
        *(torch.arange(n), torch.arange(2, n + 2, dtype=torch.float16), torch.arange(n, -1, -2)),
        *(torch.arange(0, n, 0.3), torch.arange(-1.5, n, 1.5, dtype=torch.int32), torch._dim_arange(x, 0)),
        *(torch.arange(0.5, n + 0.7, 1.5, dtype=torch.int64), torch.range(0, n)),
        *(torch.linspace(-1, 1, n), torch.linspace(0.5, 9.5, n, dtype=torch.int64)),
        *(torch.logspace(0, 2, n), torch.logspace(-1, 2, n, base=2.0, dtype=torch.float64)),
    )


def windows(x):
    n = x.size(0)
    return (
        *(torch.hann_window(n), torch.hann_window(n, False), torch.hamming_window(n, True, 0.6, 0.3)),
        *(torch.hamming_window(n), torch.blackman_window(n, False), torch.bartlett_window(n)),
        *(torch.kaiser_window(n), torch.kaiser_window(n, False, 3.0)),
    )


test_ranges = table(
    known=case(ranges, f32(7), via="script", dims=["static"]),
    no_drift=case(lambda x: x + torch.arange(0, 1000, 0.1), f32(1), dims=["static"]),
    tensor_bounds=case(lambda a, c: (torch.linspace(a, c, 5), torch.logspace(a, 1, 1)), f32(), f32()),
)


def test_ranges_of_any_length():
    check(ranges, [f32(7)], [f32(2)], [f32(1)], [f32(0)], inputs=["f32[n]"], via="script")


def test_windows_of_any_length():
    check(windows, [f32(8)], [f32(5)], [f32(1)], [f32(0)], inputs=["f32[n]"], via="script")


def test_ranges_as_indices():
    def picked(x):
        n = x.size(0)
        return x[torch.arange(n - 1, -1, -1)], x[torch.arange(-2, n)], x[torch.arange(n - 4, n)]

    check(picked, [f32(5)], [f32(2)], inputs=["f32[n]"])
