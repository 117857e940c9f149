"""Weights that stay in the model's file until they are written out."""

import io
import os
import re
import zlib
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, is_dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import BinaryIO, Protocol, cast, runtime_checkable

import numpy as np
from xdsl.dialects.builtin import ArrayAttr
from xdsl.ir import Attribute, Data
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer

from ..support.diagnostics import CompileError
from ..support.dtypes import DType
from ..support.limits import MAX_EXPANDED_TENSOR_BYTES
from . import blocks
from .blocks import CHUNK_BYTES
from .sizes import shape_text
from .tensors import (
    Array,
    DenseAttr,
    Placement,
    TensorAttr,
    TensorData,
    contiguous_strides,
    parse_placement,
    placement_text,
)

_WIDE_GAP = 1 << 13  # To read on through fewer bytes is quicker than to skip them.
_REPOSITORY = re.compile(r"(model|dataset|space|kernel)s--.+")
_SHARED_BLOB = re.compile(r"[0-9a-f]{64}")


@dataclass(frozen=True)
class Source:
    """A model file: on disk at `path`, or in memory as `content`."""

    path: Path
    content: bytes | None = field(default=None, repr=False, compare=False)
    memo: "_Memo" = field(default_factory=lambda: _Memo(), init=False, repr=False, compare=False)

    def open(self) -> io.BufferedReader | io.BytesIO:
        try:
            return self.path.open("rb") if self.content is None else io.BytesIO(self.content)
        except OSError as error:
            raise CompileError(f"cannot read {self.path}: {error.strerror}") from None


def file_below(folder: Path, name: str) -> Path:
    """The path that a model file means by `name`. Refuses one that leaves `folder`, also through a link.

    In the Hugging Face cache every file is a link into the cache's store, so that is followed.
    """
    relative = PureWindowsPath(name)  # It knows both kinds of separator.
    plain = name.isprintable() and not relative.anchor and ".." not in relative.parts
    if not plain or not _stays_below(_real(folder), folder / name):
        raise CompileError(f"the weights are said to be in {name}, which is outside the model's folder")
    return folder / name


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _stays_below(folder: Path, path: Path) -> bool:
    target, holder = _real(path), _real(path.parent)
    return target.is_relative_to(folder) or (holder.is_relative_to(folder) and _is_cached(holder, target))


def _is_cached(holder: Path, target: Path) -> bool:
    """Whether `holder` is in a snapshot, and `target` in the store of that repository or of the cache."""
    snapshots = (each for each in holder.parents if each.name == "snapshots")
    return any(
        target.parent == repository / "blobs"
        or (target.parent.parent == repository.parent / "blobs" and _SHARED_BLOB.fullmatch(target.name))
        for repository in (each.parent for each in snapshots)
        if _REPOSITORY.fullmatch(repository.name)
    )


def read_chunks(file: BinaryIO, size: int, deflated_size: int | None) -> Iterator[bytes]:
    """The next `size` bytes, inflated from at most `deflated_size`. Raises EOFError or zlib.error."""
    inflater = None if deflated_size is None else zlib.decompressobj(-zlib.MAX_WBITS)
    unread = deflated_size or 0
    while size:
        if inflater is None:
            chunk = packed = file.read(min(size, CHUNK_BYTES))
        else:
            if not (packed := inflater.unconsumed_tail):
                unread -= len(packed := file.read(min(unread, 1 << 16)))
            chunk = inflater.decompress(packed, min(size, CHUNK_BYTES))
        if chunk:
            size -= len(chunk)
            yield chunk
        elif not packed or (inflater and inflater.eof):
            raise EOFError


@dataclass
class _Memo:
    """Lets many small views of one large record be read without a pass over the record for each."""

    checked: set[tuple[int, ...]] = field(default_factory=set[tuple[int, ...]])
    inflated: tuple[tuple[int, ...], Array] | None = None


@dataclass(frozen=True)
class Record:
    """A run of bytes in a file. Its checksum tells whether the file is damaged or has changed."""

    source: Source
    offset: int
    size: int
    crc: int
    deflated: bool = False

    @staticmethod
    def measure(source: Source, offset: int, size: int) -> "Record":
        """The record for bytes whose format stores no checksum."""
        crc = 0
        for chunk in Record(source, offset, size, 0)._unchecked_chunks():
            crc = zlib.crc32(chunk, crc)
        return Record(source, offset, size, crc)

    def chunks(self) -> Iterator[bytes]:
        """The bytes, inflated if need be. Raises at the end if they are not the right ones."""
        crc = 0
        for chunk in self._unchecked_chunks():
            crc = zlib.crc32(chunk, crc)
            yield chunk
        if crc != self.crc:
            raise self._damaged()

    def _unchecked_chunks(self) -> Iterator[bytes]:
        with self.source.open() as file:
            if self.offset > (end := file.seek(0, os.SEEK_END)):
                raise self._damaged()
            file.seek(self.offset)
            try:
                yield from read_chunks(file, self.size, end - self.offset if self.deflated else None)
            except (EOFError, zlib.error):
                raise self._damaged() from None

    def read(self) -> Array:
        raw, filled = np.empty(self.size, np.uint8), 0
        for chunk in self.chunks():
            raw[filled : filled + len(chunk)] = np.frombuffer(chunk, np.uint8)
            filled += len(chunk)
        return raw

    def read_part(self, start: int, stop: int) -> Array:
        if self.size <= max(stop - start, 1 << 14):
            return self.read()[start:stop]
        return self._read_each(range(start, start + 1), stop - start)[0]

    def read_runs(self, starts: range, length: int) -> Array:
        """A row of `length` bytes from each of these places, without holding what lies between them."""
        if starts.step - length >= _WIDE_GAP:
            return self._read_each(starts, length)
        runs, count = np.empty((len(starts), length), np.uint8), max(CHUNK_BYTES // starts.step, 1)
        for first in range(0, len(starts), count):
            some = starts[first : first + count]
            window = self.read_part(some[0], some[-1] + length).data
            runs[first : first + count] = np.ndarray((len(some), length), np.uint8, window, 0, (some.step, 1))
        return runs

    def _read_each(self, starts: range, length: int) -> Array:
        """The whole record is checked once for each version of the file."""
        memo = self.source.memo
        with self.source.open() as file:
            version = os.fstat(file.fileno()).st_ctime_ns if self.source.content is None else 0
            key = (version, self.offset, self.size, self.crc)
            if self.deflated:
                if (inflated := memo.inflated) is None or inflated[0] != key:
                    memo.inflated = inflated = key, self.read()
                return np.stack([inflated[1][start : start + length] for start in starts])
            if key not in memo.checked:
                deque(self.chunks(), maxlen=0)
                memo.checked.add(key)
            runs = np.empty((len(starts), length), np.uint8)
            room = runs.reshape(-1).data
            for row, start in enumerate(starts):
                file.seek(self.offset + start)
                if file.readinto(room[row * length : (row + 1) * length]) != length:
                    raise self._damaged()
        return runs

    def _damaged(self) -> CompileError:
        return CompileError(
            f"{self.source.path.name}: the weight at byte {self.offset} is cut short or fails its checksum; "
            "the file is damaged, or has changed since it was read"
        )


@dataclass(frozen=True)
class Weight(TensorData):
    """A strided view of a record. `start` and `strides` count elements."""

    record: Record
    start: int
    strides: tuple[int, ...]

    def __post_init__(self) -> None:
        numbers = (self.start, *self.shape, *self.strides)
        outside = self.numel and self.span[1] > self.record.size
        if len(self.strides) != len(self.shape) or min(numbers) < 0 or max(numbers) >= 2**60 or outside:
            raise CompileError(
                f"{self.record.source.path.name}: a tensor of shape {shape_text(self.shape)} with strides "
                f"{shape_text(self.strides)} reaches outside its storage; the file is damaged"
            )

    @property
    def span(self) -> tuple[int, int]:
        """The bytes of the record that the view lies in."""
        last = self.start + sum((size - 1) * stride for size, stride in zip(self.shape, self.strides))
        return self.start * self.dtype.itemsize, (last + 1) * self.dtype.itemsize

    @property
    def placement(self) -> Placement:
        return self.strides, self.start

    @property
    def is_contiguous(self) -> bool:
        pairs = zip(self.shape, self.strides, contiguous_strides(self.shape))
        return all(size == 1 or stride == plain for size, stride, plain in pairs)

    def transposed(self, order: tuple[int, ...]) -> "Weight":
        shape, strides = (tuple(values[axis] for axis in order) for values in (self.shape, self.strides))
        return replace(self, shape=shape, strides=strides)

    @property
    def _outgrows_limit(self) -> bool:
        return self.nbytes > max(self.record.size, MAX_EXPANDED_TENSOR_BYTES)

    def sliced(self, axis: int, start: int, stop: int) -> "Weight | None":
        if self._outgrows_limit:  # Its parts would slip under it.
            return None
        shape = self.shape_of_part(axis, start, stop)
        return replace(self, shape=shape, start=self.start + start * self.strides[axis])

    def read(self) -> Array:
        if not self.numel:
            return np.empty(self.shape, self.dtype.numpy)
        if self._outgrows_limit:
            raise CompileError(
                f"{self.record.source.path.name}: a tensor of shape {shape_text(self.shape)} "
                f"would grow from {self.record.size} bytes to {self.nbytes}, which is over the limit"
            )
        strides = [stride * self.dtype.itemsize for stride in self.strides]
        start, stop = self.span
        if stop - start > max(2 * self.nbytes, CHUNK_BYTES):  # As for some columns of a large matrix.
            outer = max(range(len(strides)), key=lambda axis: strides[axis] * (self.shape[axis] > 1))
            length = stop - start - (self.shape[outer] - 1) * strides[outer]
            if length < strides[outer]:
                runs = self.record.read_runs(range(start, stop, strides[outer]), length)
                strides[outer] = length
                return np.ndarray(self.shape, self.dtype.numpy, runs.data, 0, strides)
        return np.ndarray(self.shape, self.dtype.numpy, self.record.read_part(start, stop).data, 0, strides)

    def chunks(self) -> Iterator[bytes | memoryview]:
        if not self.is_contiguous:
            yield from blocks.in_blocks(self, blocks.BLOCK_BYTES)
        elif self.nbytes == self.record.size:
            yield from self.record.chunks()
        elif self.numel:
            start, stop = self.span
            for position in range(start, stop, CHUNK_BYTES):
                yield self.record.read_part(position, min(position + CHUNK_BYTES, stop)).data


def sources_of(held: object) -> Iterator[Source]:
    """The files that an attribute refers to, also through tensors that are computed from weights."""
    if isinstance(held, Weight):
        yield held.record.source
    elif isinstance(held, DenseAttr):
        return
    elif isinstance(held, tuple):
        for item in cast("tuple[object, ...]", held):
            yield from sources_of(item)
    elif isinstance(held, (TensorAttr, ArrayAttr)):
        yield from sources_of(cast("Data[object]", held).data)
    elif is_dataclass(held) and not isinstance(held, Attribute):
        yield from sources_of(tuple(vars(held).values()))


@runtime_checkable
class FindsWeights(Protocol):
    """A parser that knows which files its text may refer to."""

    def weight_source(self, name: str) -> Source: ...


@irdl_attr_definition
class WeightAttr(TensorAttr[Weight]):
    """`#prim.weight<f32[8,3] "model.pt" offset 640 size 96 crc 0x1c291ca3>`

    `deflated`, `start N` and `strides [...]` follow where they apply.
    """

    name = "prim.weight"

    @classmethod
    def parse_body(cls, parser: AttrParser, dtype: DType, shape: tuple[int, ...]) -> Weight:
        def number(keyword: str) -> int:
            parser.parse_keyword(keyword)
            return parser.parse_integer(allow_boolean=False, allow_negative=False)

        name = parser.parse_str_literal()
        source = parser.weight_source(name) if isinstance(parser, FindsWeights) else Source(Path(name))
        place = number("offset"), number("size"), number("crc")
        record = Record(source, *place, deflated=bool(parser.parse_optional_keyword("deflated")))
        strides, start = parse_placement(parser, shape)
        return Weight(dtype, shape, record, start, strides)

    def print_body(self, printer: Printer) -> None:
        weight, record = self.data, self.data.record
        path, folder = record.source.path, getattr(printer, "folder", None)
        below = folder is not None and path.is_relative_to(folder)
        printer.print_string_literal(path.relative_to(folder).as_posix() if folder and below else path.name)
        words = [f" offset {record.offset} size {record.size} crc 0x{record.crc:08x}"]
        if record.deflated:
            words.append("deflated")
        printer.print_string(" ".join(words) + placement_text(weight))
