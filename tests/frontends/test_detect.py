"""Formats are told apart by content, and a mistaken file is named for what it is."""

import bz2
import gzip
import io
import lzma
import pickle
import struct
import tarfile

import numpy as np
import onnx
import pytest
import torch

from support.harness import f32, save
from support.zips import members, source, written_by, zipped
from torchdown.frontends.detect import Format, detect_format, read_model
from torchdown.ir.weights import Source
from torchdown.support.diagnostics import CompileError

SCRIPT = save(torch.nn.Linear(2, 2), via="script")
ONNX = onnx.helper.make_model(onnx.helper.make_graph([], "graph", [], [])).SerializeToString()
NET = b'\n\x03net\x12\x0c\n\x01x\x12\x01y"\x04Relu:\x01xB\x01y'
NET_TEXT = '# A comment.\n\nname: "net"\nop {\n  type: "Relu"\n}\n'
MLIR = "func.func @main() {\n  func.return\n}\n"
WEIGHTS = {"weight": torch.ones(2)}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (SCRIPT, Format.TORCHSCRIPT),
        (zipped(members(SCRIPT), "a/b/", 8), Format.TORCHSCRIPT),
        (zipped({"archive_format": b"pt2", "models/model.json": b"{}"}), Format.EXPORTED),
        (zipped({"serialized_exported_program.json": b"{}"}, ""), Format.EXPORTED),
        (ONNX, Format.ONNX),
        (NET, Format.CAFFE2),
        (NET[5:], Format.CAFFE2),
        (b"\n\x06UNET34" + NET[5:], Format.CAFFE2),  # Its name reads as ExecuTorch's mark.
        (b"\n\0\x12\x20\x22\x1e" + b"x" * 30, Format.CAFFE2),  # Its empty name reads as a line in UTF-16.
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_binary_formats_whatever_the_name(content, expected):
    assert detect_format(source(content, "model.mlir")) is expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_text_formats(encoding, newline):
    texts = [NET_TEXT, MLIR, f"// é\n{MLIR}", f"module {{\n{MLIR}}}", '"builtin.module"() ({}) : () -> ()']
    found = [detect_format(source(text.replace("\n", newline).encode(encoding))) for text in texts]
    assert found == [Format.CAFFE2, *[Format.MLIR] * 4]


def packaged():
    stream = io.BytesIO()
    with torch.package.PackageExporter(stream) as exporter:
        exporter.save_pickle("model", "data.pkl", [1])
    return stream.getvalue()


def tarred():
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w") as archive:
        archive.addfile(tarfile.TarInfo("model.pt"))
    return stream.getvalue()


def flatbuffer():
    return torch.jit.load(io.BytesIO(SCRIPT))._save_to_buffer_for_lite_interpreter(_use_flatbuffer=True)


def safetensors(length):
    return struct.pack("<Q", length) + b'{"w":{"dtype":"F32","shape":[0],"data_offsets":[0,0]}}'.ljust(length)


MISTAKES = [
    ("torch.save checkpoint.*torch.export.save", lambda: written_by(torch.save, WEIGHTS)),
    ("torch.save checkpoint", lambda: written_by(torch.save, torch.nn.ReLU())),
    ("torch.save checkpoint", lambda: written_by(torch.save, WEIGHTS, _use_new_zipfile_serialization=False)),
    ("Python pickle", lambda: pickle.dumps({"a": 1})),
    ("safetensors", lambda: safetensors(64)),
    ("safetensors", lambda: safetensors(0x280)),  # Its length reads as the start of a pickle.
    ("torch.package", packaged),
    ("mobile flatbuffer", flatbuffer),
    ("AOTInductor", lambda: zipped({"archive_format": b"pt2", "data/aotinductor/model/a.so": b""})),
    ("NumPy .npz", lambda: written_by(lambda array, file: np.savez(file, array), f32(2))),
    ("holds model/net.pt; unpack", lambda: zipped({"net.pt": SCRIPT})),
    ("not one that PyTorch wrote", lambda: zipped({"notes.txt": b""})),
    ("git lfs pull", lambda: b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"),
    ("web page", lambda: b"\n<!DOCTYPE html>\n<html>"),
    ("JSON", lambda: b'{\n  "architectures": []}'),
    ("Python source", lambda: b"# The model.\nimport torch\n"),
    ("first Caffe", lambda: b'name: "LeNet"\nlayer {\n}\n'),
    ("ONNX model as text", lambda: b"ir_version: 9\n"),
    ("text that starts with 'Entry not found'", lambda: b"Entry not found"),
    ("empty", lambda: b""),
    ("empty", lambda: b" \r\n"),
    ("cut short", lambda: SCRIPT[: len(SCRIPT) // 2]),
    ("cut short", lambda: ONNX[:-1]),
    ("cut short", lambda: NET[:10]),
    ("unfinished download", lambda: SCRIPT[:3]),
    ("unfinished download", lambda: bytes(4096)),
    ("gzip", lambda: gzip.compress(SCRIPT)),
    ("bzip2", lambda: bz2.compress(SCRIPT)),
    ("xz", lambda: lzma.compress(SCRIPT)),
    ("tar archive", tarred),
    ("not a model that torchdown knows", lambda: b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"),
]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("message", "make"), MISTAKES, ids=[message for message, _ in MISTAKES])
def test_mistaken_files(message, make):
    with pytest.raises(CompileError, match=rf"^model\.pt is .*{message}[^\n]*$"):
        read_model(source(make(), "model.pt"))


def test_folder_and_missing_file(tmp_path):
    with pytest.raises(CompileError, match="is a folder"):
        read_model(Source(tmp_path))
    with pytest.raises(CompileError, match="no such file"):
        read_model(Source(tmp_path / "model.pt"))


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (ONNX, {"method": "forward"}, "--method applies only to a TorchScript archive"),
        (SCRIPT, {"init_net": source(NET)}, "--init-net applies only to a Caffe2 net"),
        (NET, {"weights": [source(SCRIPT)]}, "--weights applies only to MLIR text"),
        (NET, {"init_net": source(ONNX)}, "is an ONNX model, but --init-net needs a Caffe2 net"),
    ],
    ids=["method", "init_net", "weights", "other_init_net"],
)
def test_options_for_another_format(content, options, message):
    with pytest.raises(CompileError, match=message):
        read_model(source(content), **options)
