import pytest
import torch
from torch import fft

from support.harness import case, check, f32, i64, table


def reals(*results):
    return tuple(torch.view_as_real(z.resolve_conj()) if z.is_complex() else z for z in results)


def family(suffix, **options):
    """All six transforms of a real input, and the four that take a complex one."""

    def model(x):
        z = torch.complex(x, x.flip(0))
        pairs = [(name, x) for name in ("fft", "ifft", "rfft", "irfft", "hfft", "ihfft")]
        pairs += [(name, z) for name in ("fft", "ifft", "irfft", "hfft")]
        return reals(*(getattr(fft, name + suffix)(signal, **options) for name, signal in pairs))

    return model


test_transforms = table(
    power_of_two=case(family(""), f32(8), dims=["static"]),
    odd=case(family("", dim=0, norm="ortho"), f32(7, 2)),
    cut=case(family("", n=5, norm="forward"), f32(2, 9)),
    padded=case(family("", n=8, dim=1), f32(2, 3, 2, 3), dims=["static"]),
    two_axes=case(family("2", s=(4, -1)), f32(2, 3, 5), dims=["static"]),
    any_axes=case(family("n", dim=(2, 0), norm="ortho"), f32(5, 2, 4), dims=["unknown"]),
    doubles=case(family("n"), f32(3, 4).double(), dims=["static"]),
    long=case(lambda x: reals(fft.rfft(x, norm="ortho")), f32(3000)),
    integers=case(lambda x: reals(fft.fft(x)), i64(2, 6)),
    one_point=case(lambda x: reals(fft.rfft(x), fft.irfft(x, 1)), f32(2, 1)),
    shifts=case(lambda x: (fft.fftshift(x), fft.ifftshift(x), fft.fftshift(x, 1)), f32(4, 5, 1)),
    frequencies=case(
        lambda x: (fft.fftfreq(x.size(0), 0.5), fft.fftfreq(4), fft.rfftfreq(x.size(0))), f32(5)
    ),
    core_ops=case(
        lambda x: torch.ops.aten._fft_c2r(
            torch.ops.aten._fft_c2c(torch.ops.aten._fft_r2c(x, [0, 1], 1, True), [0], 2, False), [0, 1], 2, 5
        ),
        f32(3, 5),
    ),
)


def test_a_round_trip_at_even_and_odd_sizes():
    def blur(x):
        return fft.irfft2(fft.rfft2(x) * 0.5j, s=(x.size(1), x.size(2)))

    check(blur, (f32(2, 4, 6),), (f32(1, 5, 7),), (f32(1, 1, 1),), inputs=["f32[n,h,w]"])


@pytest.mark.parametrize("length", [6, 16, 1000])
def test_real_bins_have_the_angle_of_a_real_number(length):
    x = f32(8, length)
    check(lambda x: fft.rfft(x)[:, :: length // 2].angle(), (x,))


WINDOW = torch.hann_window(12) + 0.1


def spectrograms(x):
    return reals(
        torch.stft(x, 16, 5, 12, WINDOW, return_complex=True),
        torch.stft(x[0], 12, center=False, normalized=True, onesided=False, return_complex=False),
        torch.stft(x, 15, 4, 10, pad_mode="constant", return_complex=True),
        torch.stft(x * (1 + 2j), 12, window=WINDOW),
    )


def resynthesis(x):
    half = torch.stft(x, 16, 5, 12, WINDOW, return_complex=True) * (1 + 0.5j)
    whole = torch.stft(x[0], 12, 3, window=WINDOW, onesided=False, return_complex=True) * 1j
    return reals(
        torch.istft(half, 16, 5, 12, WINDOW),
        torch.istft(half, 16, 5, 12, WINDOW, normalized=True, length=x.size(1)),
        torch.istft(half, 16, 5, length=90),
        torch.istft(whole, 12, 3, window=WINDOW, center=False, return_complex=True),
        torch.istft(whole, 12, 3, window=WINDOW),
    )


@pytest.mark.parametrize("model", [spectrograms, resynthesis])
def test_short_time_transforms(model):
    check(model, (f32(2, 40),), (f32(1, 33),), inputs=["f32[n,t]"])
