"""Copies pieces into a file. Each has a known place, so threads can read, check and write weights at once."""

import os
import threading
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple

from ...ir.computed import Computed
from ...ir.quantized import Quantized, Rounding
from ...ir.tensors import TensorData
from ...ir.unpacked import Unpacked
from ...ir.weights import Weight

Progress = Callable[[int, int], None]
"""Is told the bytes done, and the bytes there are."""

_SMALL = 1 << 16  # Below this the work is Python's, and threads would only wait for each other.
_HUGE = 1 << 27  # Only one tensor of this size is in memory at a time.
_MOST_THREADS = 3


class _Job(NamedTuple):
    """The tensors that come of reading `source` once, with their offsets."""

    source: TensorData
    places: list[tuple[int, TensorData]]

    @property
    def held(self) -> int:
        """The bytes that it holds in memory."""
        _, data = self.places[0]
        streams = data.is_contiguous if isinstance(data, Weight) else isinstance(data, Unpacked)
        return 0 if streams else _largest_step(self.source)


def _largest_step(data: TensorData) -> int:
    """Levels are computed from floats of four times their size. A Cast reads its operand in chunks."""
    inputs = data.inputs if isinstance(data, Computed) and data.op_type != "Cast" else ()
    return max([data.nbytes, *map(_largest_step, inputs)])


class _Copy:
    """The large tensors that are left to write."""

    def __init__(self, path: Path, jobs: list[_Job]) -> None:
        self.path, self.jobs = path, iter(jobs)
        self.errors: list[BaseException] = []
        self.done = 0
        self._huge = threading.Lock()

    def work(self, after_chunk: Callable[[], None] = lambda: None) -> None:
        try:
            with self.path.open("r+b") as file:
                for job in self.jobs:
                    with self._huge if job.held > _HUGE else nullcontext():
                        for offset, data in job.places:
                            file.seek(offset)
                            for chunk in data.chunks():
                                if self.errors:
                                    return
                                self.done += file.write(chunk)
                                after_chunk()
                            assert file.tell() == offset + data.nbytes, "a tensor gave other than its bytes"
        except BaseException as error:
            self.errors.append(error)


def _write_small(path: Path, pieces: Sequence[bytes | TensorData]) -> list[_Job]:
    """Leaves gaps for the others, which it returns largest first, so that threads finish together."""
    jobs: dict[Rounding | int, _Job] = {}
    with path.open("r+b", buffering=1 << 20) as file:
        for piece in pieces:
            if isinstance(piece, bytes):
                file.write(piece)
                continue
            rounding = piece.rounding if isinstance(piece, Quantized) else None
            if (source := rounding.weight if rounding else piece).nbytes < _SMALL:
                file.writelines(piece.chunks())
                continue
            offset = file.tell()
            jobs.setdefault(rounding or offset, _Job(source, [])).places.append((offset, piece))
            file.seek(piece.nbytes, os.SEEK_CUR)
    return sorted(jobs.values(), key=lambda job: -job.source.nbytes)


def write_pieces(path: Path, pieces: Sequence[bytes | TensorData], progress: Progress | None = None) -> None:
    jobs = _write_small(path, pieces)
    copy, total = _Copy(path, jobs), sum(data.nbytes for job in jobs for _, data in job.places)
    crowded = any(job.held * _MOST_THREADS > _HUGE for job in jobs)
    count = min(os.cpu_count() or 1, _MOST_THREADS - crowded, len(jobs))
    helpers = [threading.Thread(target=copy.work, daemon=True) for _ in range(count - 1)]
    for helper in helpers:
        helper.start()
    copy.work(lambda: progress(copy.done, total) if progress else None)
    for helper in helpers:
        helper.join()
    if copy.errors:
        raise copy.errors[0]
