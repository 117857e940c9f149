"""The short-time Fourier transform and its inverse."""

from .....dialects.onnx.builder import END, Complex, Size, Value
from .....support.diagnostics import CompileError, invalid
from ..calling import OnnxBuilder
from ..elementwise.complex_parts import Tensor, as_complex, each_part, real_part, to_pairs
from ..lowering_table import lowers
from ..shape.padding import pad_axes
from .fourier import fourier, resized


def _window(b: OnnxBuilder, x: Tensor, window: Tensor | None, n_fft: Size, length: Size | None) -> Tensor:
    """The window, centred in a frame."""
    if window is None:
        window = b.full([n_fft if length is None else length], 1, x.dtype.real)
    spare = n_fft - b.size(real_part(window), 0)
    return each_part(window, lambda part: pad_axes(b, part, {0: (spare // 2, spare - spare // 2)}))


def _positions(b: OnnxBuilder, frames: Size, n_fft: Size, hop: Size) -> Value:
    """Where in the signal each sample of each frame lies."""
    return b.unsqueeze(b.arange(frames) * hop, [1]) + b.arange(n_fft)


@lowers("aten.stft", "aten.stft.center")
@lowers("aten.stft", "aten.stft.center", complex=True)
def stft(
    b: OnnxBuilder,
    x: Tensor,
    n_fft: Size,
    hop_length: Size | None,
    win_length: Size | None,
    window: Tensor | None,
    *,
    normalized: bool,
    onesided: bool | None,
    return_complex: bool | None,
    align_to_window: bool | None,
    center: bool = False,
    pad_mode: str = "reflect",
) -> Tensor:
    if align_to_window:
        raise CompileError("align_to_window=True is not supported; pad the signal instead")
    if center:
        pads = [n_fft // 2, n_fft // 2]
        x = each_part(
            x, lambda part: b.squeeze(b.call("aten.pad", b.unsqueeze(part, [0]), pads, pad_mode), [0])
        )
    hop = n_fft // 4 if hop_length is None else hop_length
    if isinstance(hop, int) and hop < 1:
        raise invalid("a frame of under 4 samples needs a hop_length")
    count = (b.size(real_part(x), -1) - n_fft) // hop + 1
    if isinstance(count, int) and count < 1:
        raise invalid("the signal is shorter than one frame")
    positions = _positions(b, count, n_fft, hop)
    frames = each_part(x, lambda part: b.Gather(part, positions, axis=-1))
    if window is not None or win_length is not None:
        frames = b.call("aten.mul.Tensor", frames, _window(b, x, window, n_fft, win_length))
    is_complex = isinstance(frames, Complex)
    to_half = not is_complex if onesided is None else onesided
    spectrum = as_complex(b, fourier(b, frames, None, [-1], "ortho" if normalized else None, to_half=to_half))
    spectrum = each_part(spectrum, lambda part: b.move_axis(part, -1, -2))
    return spectrum if (is_complex if return_complex is None else return_complex) else to_pairs(b, spectrum)


@lowers("aten.istft", complex=True)
def istft(
    b: OnnxBuilder,
    spectrum: Complex,
    n_fft: Size,
    hop_length: Size | None,
    win_length: Size | None,
    window: Tensor | None,
    center: bool,
    normalized: bool,
    onesided: bool | None,
    length: Size | None,
    return_complex: bool,
) -> Tensor:
    if isinstance(window, Complex):
        raise CompileError("a complex window is not supported")
    hop = n_fft // 4 if hop_length is None else hop_length
    weights = real_part(_window(b, spectrum, window, n_fft, win_length))
    # For a real result PyTorch reads only the first half of a spectrum, whatever `onesided` says.
    spectra = each_part(spectrum, lambda part: b.move_axis(part, -2, -1))
    norm = "ortho" if normalized else None
    frames = fourier(b, spectra, [n_fft], [-1], norm, inverse=True, from_half=not return_complex)
    count = b.size(spectrum.real, -1)
    positions = b.reshape(_positions(b, count, n_fft, hop), [count * n_fft])
    start = n_fft // 2 if center else 0
    end = start + length if length is not None else -start if center else END

    def overlap_add(terms: Value) -> Value:
        batch = b.sizes(terms)[:-2]
        zeros = b.full([*batch, (count - 1) * hop + n_fft], 0, terms.dtype)
        total = b.call("aten.index_add", zeros, -1, positions, b.reshape(terms, [*batch, count * n_fft]))
        return b.slice(total, -1, start, end)

    envelope = overlap_add(b.expand(weights * weights, [count, n_fft]))

    def signal(part: Value) -> Value:
        samples = b.call("aten.div.Tensor", overlap_add(b.call("aten.mul.Tensor", part, weights)), envelope)
        return samples if length is None else resized(b, samples, samples.rank - 1, length)

    return each_part(frames, signal)
