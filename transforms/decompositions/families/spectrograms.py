"""The short-time Fourier transform, as frames and their spectra."""

from ...building.builder import TorchBuilder
from ...building.value import AtenValue
from ..table import decomposes


@decomposes("aten.stft", "aten.stft.center")
def stft(
    b: TorchBuilder,
    x: AtenValue,
    *,
    n_fft: int,
    hop_length: int | None,
    win_length: int | None,
    window: AtenValue | None,
    center: bool = False,
    pad_mode: str = "reflect",
    normalized: bool,
    onesided: bool | None,
    return_complex: bool | None,
) -> AtenValue:
    if center:
        x = b.aten.squeeze(b.aten.pad(b.aten.unsqueeze(x, -2), [n_fft // 2] * 2, pad_mode), -2)
    width = win_length or n_fft
    window = b.aten.ones([width], dtype=x.dtype) if window is None else window
    window = b.aten.constant_pad_nd(window, [(n_fft - width) // 2, (n_fft - width + 1) // 2])
    frames = b.aten.unfold(x, -1, n_fft, hop_length or n_fft // 4) * window
    name = "aten.fft_fft" if onesided is False else "aten.fft_rfft"
    spectra = b.aten.transpose(b.emit(name, frames, None, -1, "ortho" if normalized else None), -1, -2)
    return spectra if return_complex else b.aten.view_as_real(spectra)
