"""The zip container."""

import zipfile

import pytest
import torch

from support.zips import members, source, written_by, zipped
from torchdown.frontends import archive as archive_module
from torchdown.frontends.archive import Archive
from torchdown.ir.weights import Source
from torchdown.support.diagnostics import CompileError

RECORDS = {"data.pkl": b"N.", "data/0": bytes(range(256)) * 9, "data/1": b"", "code/é.py": b"pass"}


def contents(archive):
    read = {name: archive.read(name) for name in archive.names}
    assert read == {name: archive.record(name).read().tobytes() for name in archive.names}
    return read


@pytest.mark.parametrize("compression", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
@pytest.mark.parametrize("top", ["", "model/", "my files/modèle/", "model\\"])
def test_any_top_folder_and_compression(top, compression):
    with Archive(source(zipped(RECORDS, top, compression))) as archive:
        assert contents(archive) == RECORDS


def test_what_zip_tools_add_is_left_out():
    litter = {"__MACOSX/m/data.pkl": b"x", ".DS_Store": b"x", "m/": b"", "m/data/": b""}
    records = litter | {f"m/{name}": RECORDS[name] for name in reversed(RECORDS)}
    with Archive(source(zipped(records, ""))) as archive:
        assert contents(archive) == RECORDS


def test_archive_written_without_checksums():
    tensor = torch.arange(100.0)
    torch.serialization.set_crc32_options(False)
    try:
        content = written_by(torch.save, tensor)
    finally:
        torch.serialization.set_crc32_options(True)
    with pytest.raises(zipfile.BadZipFile):
        members(content)
    with Archive(source(content)) as archive:
        assert contents(archive)["data/0"] == tensor.numpy().tobytes()


@pytest.mark.parametrize("compression", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_nested_archive(compression):
    content = zipped({"archive_format": b"pt2", "inner.pt": zipped(RECORDS)}, compression=compression)
    with Archive(source(content)) as outer, outer.nested("inner.pt") as inner:
        assert contents(inner) == RECORDS
        assert inner.on_file == (compression == zipfile.ZIP_STORED)


def test_records_outlive_the_archive(tmp_path):
    (tmp_path / "m").write_bytes(zipped(RECORDS))
    with Archive(Source(tmp_path / "m")) as archive:
        record = archive.record("data/0")
    assert record.read().tobytes() == RECORDS["data/0"]
    with pytest.raises(ValueError, match="closed file"):
        archive.read("data/0")


def test_damage_is_refused():
    content = zipped(RECORDS)
    with Archive(source(content.replace(b"pass", b"past"))) as archive:
        with pytest.raises(CompileError, match="code/é.py fails its checksum"):
            archive.read("code/é.py")
        with pytest.raises(CompileError, match="data/2 is missing"):
            archive.record("data/2")
    with pytest.raises(CompileError, match="cut short"):
        Archive(source(content[:-30]))
    with (
        Archive(source(content[:50] + content[60:])) as archive,
        pytest.raises(CompileError, match="not where"),
    ):
        archive.read("data.pkl")


def test_other_compression_is_refused():
    content = zipped(RECORDS, compression=zipfile.ZIP_BZIP2)
    with Archive(source(content)) as archive, pytest.raises(CompileError, match="zip the files again"):
        archive.read("data.pkl")


def test_limits_on_unpacking(monkeypatch):
    monkeypatch.setattr(archive_module, "MAX_INFLATED_BYTES", 1 << 20)
    content = zipped(dict.fromkeys(["data.pkl", "data/0"], bytes(1 << 20)), compression=zipfile.ZIP_DEFLATED)
    with Archive(source(content)) as archive:
        with pytest.raises(CompileError, match="over the limit of 1000"):
            archive.read("data.pkl", limit=1000)
        with pytest.raises(CompileError, match="unpacks to more than the limit"):
            archive.record("data/0")
