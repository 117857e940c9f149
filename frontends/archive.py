"""The zip container of .pt and .pt2 files."""

import io
import os
import struct
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any, BinaryIO, Self

from ..ir.weights import Record, Source, read_chunks
from ..support.diagnostics import CompileError
from ..support.limits import MAX_INFLATED_BYTES, MAX_INFLATION_RATIO, MAX_MEMBER_BYTES

# The records that lie directly in the top folder, and so tell where that is.
_LANDMARKS = ("data.pkl", "constants.pkl", "archive_format", "serialized_exported_program.json")
_LOCAL_HEADER = struct.Struct("<4s22xHH")


class Archive:
    """The members of a zip file, named relative to its top folder. Use it in a `with` statement.

    Records stay valid after the archive is closed.
    """

    def __init__(
        self, source: Source, window: tuple[int, int] | None = None, *, on_file: bool = True
    ) -> None:
        """`window` is the offset and size of a zip that lies inside the file."""
        self.source = source
        self.on_file = on_file
        """False if the records lie in an unpacked copy, which IR text cannot refer to."""
        self._records: dict[str, Record] = {}
        self._offsets: dict[str, int] = {}
        self._file = source.open()
        try:
            self._start, self._size = window or (0, self._file.seek(0, os.SEEK_END))
            self._budget = MAX_INFLATED_BYTES + MAX_INFLATION_RATIO * self._size
            self._members = _below_top_folder(self._directory())
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __contains__(self, name: str) -> bool:
        return name in self._members

    @property
    def names(self) -> list[str]:
        return list(self._members)

    def damaged(self, reason: str) -> CompileError:
        return CompileError(f"{self.source.path.name} is damaged: {reason}; copy it or save the model again")

    def read(self, name: str, limit: int = MAX_MEMBER_BYTES) -> bytes:
        """A whole member, checked against its checksum."""
        offset, member = self._locate(name), self._members[name]
        if member.file_size > limit:
            raise CompileError(
                f"{self.source.path.name}: the record {name} unpacks to {member.file_size} bytes, "
                f"which is over the limit of {limit}"
            )
        content = b"".join(self._chunks(name, offset))
        if member.CRC and zlib.crc32(content) != member.CRC:
            raise self.damaged(f"the record {name} fails its checksum")
        return content

    def read_if_open(self, record: Record) -> bytes | None:
        """The bytes of one of its records. None leaves it to the record to read them, or to say why not."""
        if self._file.closed or record.deflated:
            return None
        self._file.seek(record.offset)
        content = self._file.read(record.size)
        return content if len(content) == record.size and zlib.crc32(content) == record.crc else None

    def record(self, name: str) -> Record:
        """Where a member's bytes are. They are checked when they are read."""
        if name not in self._records:
            offset, member = self._locate(name), self._members[name]
            crc = member.CRC
            if crc == 0:  # PyTorch can be told to write no checksums.
                for chunk in self._chunks(name, offset):
                    crc = zlib.crc32(chunk, crc)
            deflated = member.compress_type == zipfile.ZIP_DEFLATED
            self._records[name] = Record(self.source, offset, member.file_size, crc, deflated)
        return self._records[name]

    def nested(self, name: str) -> "Archive":
        """A member that is itself a zip."""
        record = self.record(name)
        if record.deflated:
            return Archive(Source(self.source.path, self.read(name, MAX_INFLATED_BYTES)), on_file=False)
        return Archive(self.source, (record.offset, record.size), on_file=self.on_file)

    def count_unpacked(self, size: int) -> None:
        """Refuses an archive whose records and expanded tensors come to far more than its own size."""
        self._budget -= size
        if self._budget < 0:
            raise CompileError(
                f"{self.source.path.name} unpacks to more than the limit of {MAX_INFLATED_BYTES} bytes plus "
                f"{MAX_INFLATION_RATIO} times its size; if it is a real model, save it without compression "
                "and with contiguous weights"
            )

    def _directory(self) -> list[zipfile.ZipInfo]:
        try:
            with zipfile.ZipFile(_Window(self._file, self._start, self._size)) as directory:
                return directory.infolist()
        except (zipfile.BadZipFile, NotImplementedError, OSError, ValueError, OverflowError, struct.error):
            raise CompileError(
                f"{self.source.path.name} is a zip archive without a readable table of contents: "
                "it is cut short or damaged; download or copy it again"
            ) from None

    def _locate(self, name: str) -> int:
        if name in self._offsets:
            return self._offsets[name]
        member = self._members.get(name)
        if member is None:
            raise self.damaged(f"the record {name} is missing")
        if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise CompileError(
                f"{self.source.path.name}: the record {name} is encrypted, or compressed in a way that "
                "PyTorch cannot read either; zip the files again with the default settings"
            )
        header = b""
        if 0 <= member.header_offset <= self._size:
            self._file.seek(self._start + member.header_offset)
            header = self._file.read(_LOCAL_HEADER.size)
        magic, name_length, extra_length = _LOCAL_HEADER.unpack(header.ljust(_LOCAL_HEADER.size))
        offset = member.header_offset + _LOCAL_HEADER.size + name_length + extra_length
        short = member.compress_type == zipfile.ZIP_STORED and member.compress_size != member.file_size
        if magic != b"PK\x03\x04" or short or offset + member.compress_size > self._size:
            raise self.damaged(f"the record {name} is not where the table of contents says, or is cut short")
        self.count_unpacked(member.file_size)
        return self._offsets.setdefault(name, self._start + offset)

    def _chunks(self, name: str, offset: int) -> Iterator[bytes]:
        member = self._members[name]
        self._file.seek(offset)
        try:
            deflated_size = member.compress_size if member.compress_type else None
            yield from read_chunks(self._file, member.file_size, deflated_size)
        except zlib.error:
            raise self.damaged(f"the record {name} cannot be unpacked") from None
        except EOFError:
            raise self.damaged(f"the record {name} is cut short") from None


class _Window(io.RawIOBase):
    """A part of a file, as a file."""

    def __init__(self, file: BinaryIO, start: int, size: int) -> None:
        self._file, self._start, self._size, self._position = file, start, size, 0

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        position = offset + (0, self._position, self._size)[whence]
        if position < 0:
            raise OSError("seek before the start")
        self._position = position
        return position

    def read(self, size: Any = -1, /) -> bytes:
        left = max(self._size - self._position, 0)
        self._file.seek(self._start + min(self._position, self._size))
        content = self._file.read(left if size is None or size < 0 else min(size, left))
        self._position += len(content)
        return content


def _below_top_folder(members: list[zipfile.ZipInfo]) -> dict[str, zipfile.ZipInfo]:
    files = {_name(member): member for member in members}
    files = {name: m for name, m in files.items() if not (name.endswith("/") or name.startswith("__MACOSX/"))}
    marks = [name for name in files if name.endswith(_LANDMARKS) and PurePosixPath(name).name in _LANDMARKS]
    marks += [name.removesuffix("/version") for name in files if name.endswith("/.data/version")]
    top = min(marks, key=lambda name: name.count("/"), default="")
    top = top[: top.rfind("/") + 1]
    return {name.removeprefix(top): member for name, member in files.items() if name.startswith(top)}


def _name(member: zipfile.ZipInfo) -> str:
    name = member.filename.replace("\\", "/")
    if name.isascii() or member.flag_bits & 0x800:
        return name
    try:  # Many zip tools write UTF-8 without saying so.
        return name.encode("cp437").decode()
    except UnicodeError:
        return name
