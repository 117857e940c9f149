"""Fuzz the zip reader, the pickle machine and the detection of formats."""

import pickle
from zipfile import ZIP_DEFLATED, ZIP_STORED

import pytest
import torch

from support.fuzzing import fuzz, mutate_bytes
from support.zips import members, source, written_by, zipped
from torchdown.frontends.archive import Archive
from torchdown.frontends.detect import detect_format
from torchdown.frontends.pickles import load_pickle
from torchdown.frontends.saved import Instance, Tensor


def use(value):
    """What a reader does with a loaded value."""
    if isinstance(value, Tensor):
        value.attribute().data.read()
    elif isinstance(value, Instance):
        use(value.state)
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            use(item)


@pytest.mark.filterwarnings("ignore")
def test_pickle_machine():
    flat = torch.arange(80.0)
    quantized = torch.quantize_per_channel(torch.ones(2), torch.ones(2), torch.ones(2).long(), 0, torch.qint8)
    values = [flat, flat[3:].expand(2, 77), (flat * 1j).conj(), flat[:0], quantized]
    records = members(written_by(torch.save, values))
    seeds = [
        records["data.pkl"],
        members(written_by(torch.jit.save, torch.jit.script(torch.nn.Linear(1, 2))))["data.pkl"],
        pickle.dumps({"a": [1.5, 2**40, None], (1, True): (1j, torch.device("cpu"), torch.Size([2]))}, 2),
    ]

    def target(code):
        with Archive(source(zipped(records | {"data.pkl": code}))) as archive:
            use(load_pickle(archive, "data.pkl", "data"))

    fuzz(target, seeds, mutate_bytes, rounds=1000)


def test_zip_reader():
    content = written_by(torch.save, torch.ones(2))
    small = {"data.pkl": b"N." * 20, "data/é": b"abc"}
    nested = {"archive_format": b"pt2", "inner.zip": zipped(small)}
    seeds = [
        content,
        *(
            zipped(records, compression=kind)
            for records in (small, nested)
            for kind in (ZIP_STORED, ZIP_DEFLATED)
        ),
    ]

    def read_all(archive):
        for name in archive.names:
            assert archive.read(name) == archive.record(name).read().tobytes()

    def target(content):
        with Archive(source(content)) as archive:
            read_all(archive)
            if "inner.zip" in archive:
                with archive.nested("inner.zip") as inner:
                    read_all(inner)

    fuzz(target, seeds, mutate_bytes, rounds=2000)


def test_format_detection():
    seeds = [
        zipped({"constants.pkl": b""}),
        b"\x08\x09\x12\x01a:\x02\x12\x00",
        b'\n\x03net\x12\x0c\n\x01x\x12\x01y"\x04Relu',
        '# net\nname: "a"'.encode("utf-16"),
        b"// IR\nmodule {}",
    ]
    fuzz(lambda content: detect_format(source(content)), seeds, mutate_bytes, rounds=2000)
