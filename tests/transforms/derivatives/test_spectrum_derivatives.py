"""Gradients through complex numbers and Fourier transforms."""

import torch
from torch import fft

from support.gradients import differentiated
from support.harness import f32

pairs = torch.view_as_real
X = f32(4, 5, 2)


def on_complex(function):
    def row(x):
        y = function(torch.view_as_complex(x))
        return pairs(y.resolve_conj()) if y.is_complex() else y

    return row, X


test_complex = differentiated(
    parts=on_complex(lambda z: z.real * z.imag + z.abs()),
    arithmetic=on_complex(lambda z: z * z.conj() * z + z - z.real * 2),
    joined=(lambda x, y: (pairs(torch.complex(x, y)), pairs(torch.polar(x.abs(), y))), f32(5), f32(5)),
)

test_transforms = differentiated(
    both_ways=on_complex(lambda z: fft.ifft(fft.fft(z, 6, 0, "ortho") * 2, 4)),
    to_real=on_complex(lambda z: fft.irfft(z, 7) + fft.hfft2(z, (4, 7), norm="forward")),
    to_even_length=on_complex(lambda z: fft.irfftn(z)),
    from_real=(
        lambda x: [pairs(y) for y in (fft.rfft(x), fft.rfft2(x, (3, 8)), fft.ihfft(x).resolve_conj())],
        f32(4, 5),
    ),
    shifted=(lambda x: (fft.fftshift(x), fft.ifftshift(x, 1)), f32(4, 5)),
    spectrogram=(lambda x, w: torch.stft(x, 8, 3, 6, w, return_complex=True).abs(), f32(5, 20), f32(6)),
)
