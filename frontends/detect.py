"""Tell model files apart by their content, and hand each to its reader."""

import io
import json
import os
import re
import sys
from collections.abc import Sequence
from enum import Enum
from importlib import import_module
from itertools import islice
from typing import Any, BinaryIO

from google.protobuf.message import DecodeError
from xdsl.dialects.builtin import ModuleOp

from ..ir.weights import Source
from ..support.diagnostics import CompileError
from .archive import Archive
from .wire import fields_in


class Format(Enum):
    TORCHSCRIPT = "a TorchScript archive"
    EXPORTED = "a torch.export archive"
    CAFFE2 = "a Caffe2 net"
    ONNX = "an ONNX model"
    MLIR = "MLIR text"


def read_model(
    source: Source,
    *,
    method: str | None = None,
    init_net: Source | None = None,
    weights: Sequence[Source] = (),
    typed: bool = False,
) -> ModuleOp:
    """The IR of a model in any format. An option that the format has no use for is an error.

    With `typed`, the local functions of an ONNX model are inlined, so that their values have types.
    """
    head = _head(source)
    if head.startswith(b"PK\x03\x04"):
        with Archive(source) as archive:
            found = _archive_format(archive)
            _check_options(source, found, method, init_net, weights)
            return _reader(found).read(archive, method)
    found = _plain_format(source, head)
    _check_options(source, found, method, init_net, weights)
    if init_net is not None and (given := detect_format(init_net)) is not Format.CAFFE2:
        raise CompileError(f"{init_net.path.name} is {given.value}, but --init-net needs a Caffe2 net")
    options = {Format.CAFFE2: (init_net,), Format.MLIR: (weights,), Format.ONNX: (typed,)}.get(found, ())
    return _reader(found).read(source, *options)


def detect_format(source: Source) -> Format:
    """Refuses a file that is not a model, saying what it is instead."""
    head = _head(source)
    if head.startswith(b"PK\x03\x04"):
        with Archive(source) as archive:
            return _archive_format(archive)
    return _plain_format(source, head)


def _reader(found: Format) -> Any:
    return import_module(f".{found.name.lower()}", __package__)


def _check_options(
    source: Source, found: Format, method: str | None, init_net: Source | None, weights: Sequence[Source]
) -> None:
    for option, given, wanted in (
        ("--method", method is not None, (Format.TORCHSCRIPT, Format.EXPORTED)),
        ("--init-net", init_net is not None, (Format.CAFFE2,)),
        ("--weights", bool(weights), (Format.MLIR,)),
    ):
        if given and found not in wanted:
            formats = " or ".join(each.value for each in wanted)
            raise CompileError(
                f"{option} applies only to {formats}, and {source.path.name} is {found.value}; leave it out"
            )


HEAD_BYTES = 1 << 16
_SAVE_PROGRAM = (
    "build the model in PyTorch, load the weights, and save the whole program with "
    "torch.export.save(torch.export.export(model, example_inputs), 'model.pt2') or torch.jit.save"
)
_EXPECTED = "give a TorchScript or torch.export archive, a Caffe2 net, an ONNX model or MLIR text"
_DOWNLOAD = "download or copy it again"
_UNPACK = "unpack it, and give the model file inside"
_CHECKPOINT = f"a torch.save checkpoint or state dict, which holds weights but no program; {_SAVE_PROGRAM}"


def _mistake(source: Source, what: str) -> CompileError:
    return CompileError(f"{source.path.name or source.path} is {what}")


def _head(source: Source) -> bytes:
    if source.content is None:
        if os.path.isdir(source.path):
            raise _mistake(source, "a folder; give the model file in it, such as a .pt, .pt2 or .pb")
        if not os.path.exists(source.path):
            raise CompileError(f"cannot read {source.path}: no such file; check the path")
        if not os.path.isfile(source.path):
            raise _mistake(source, "a pipe or a device; save the model to a file first")
    with source.open() as file:
        head = file.read(HEAD_BYTES)
    if not head:
        raise _mistake(source, f"empty; {_DOWNLOAD}")
    return head


def _archive_format(archive: Archive) -> Format:
    names = archive.names

    def holds(pattern: str) -> bool:
        return any(map(re.compile(pattern).search, names))

    if "serialized_exported_program.json" in archive or ("archive_format" in archive and holds(r"^models/")):
        return Format.EXPORTED
    if ".data/extern_modules" in archive:
        what = (
            "a torch.package archive, whose model is Python source; load it with "
            "torch.package.PackageImporter, and save it with torch.export.save or torch.jit.save"
        )
    elif "constants.pkl" in archive or ("data.pkl" in archive and holds(r"^code/")):
        return Format.TORCHSCRIPT
    elif holds(r"(^|/)data/aotinductor/"):
        what = (
            "an AOTInductor package, which holds machine code and no graph; "
            "save the exported program itself with torch.export.save"
        )
    elif "archive_format" in archive:
        raise archive.damaged("the record models/model.json is missing")
    elif "data.pkl" in archive:
        what = _CHECKPOINT
    elif holds(r"(^|/)model\.json$") and holds(r"(^|/)code/"):
        what = "a TorchScript archive from PyTorch 1.2 or older; save it again with a newer torch.jit.save"
    elif holds(r"\.npy$"):
        what = f"a NumPy .npz archive, which holds arrays but no program; {_SAVE_PROGRAM}"
    elif inner := [name for name in names if re.search(r"\.(pt2?|pth|jit|onnx|pb|pbtxt|mlir)$", name)]:
        what = f"a zip archive that holds {inner[0]}; {_UNPACK}"
    else:
        what = f"a zip archive, but not one that PyTorch wrote; {_EXPECTED}"
    raise _mistake(archive.source, what)


_BINARY_MISTAKES = {
    rb".{4}\0{4}\{": f"a safetensors file, which holds weights but no program; {_SAVE_PROGRAM}",
    rb"\x80[\x02-\x05](\x95.{8})?\x8a\x0a\x6c\xfc\x9c\x46": _CHECKPOINT,
    rb"\x80[\x02-\x05]": f"a Python pickle, which only Python can run; {_SAVE_PROGRAM}",
    rb".{4}PTMF": "a PyTorch mobile flatbuffer; save the same module with torch.jit.save",
    rb".{4}ET\d\d": "an ExecuTorch program; save the exported program itself with torch.export.save",
    rb".{4}TFL3": f"a TensorFlow Lite model; {_EXPECTED}",
    rb".{4}ORTM": "a model in ONNX Runtime's own format; give the .onnx file that it was made from",
    rb"GGUF": f"a GGUF file, which holds weights but no program; {_SAVE_PROGRAM}",
    rb"\x89HDF": f"an HDF5 file, as Keras writes; {_EXPECTED}",
    rb"\x93NUMPY": f"a NumPy array; {_EXPECTED}",
    rb"ML\xefR": "MLIR bytecode; give the IR as text",
    rb"\x1f\x8b": f"compressed with gzip; {_UNPACK}",
    rb"BZh\d1AY": f"compressed with bzip2; {_UNPACK}",
    rb"\xfd7zXZ": f"compressed with xz; {_UNPACK}",
    rb"\x28\xb5\x2f\xfd": f"compressed with zstd; {_UNPACK}",
    rb"7z\xbc\xaf|Rar!\x1a": f"a 7z or RAR archive; {_UNPACK}",
    rb".{257}ustar(\x0000|  \0)": f"a tar archive; {_UNPACK}",
    rb"PK\x05\x06": f"an empty zip archive; {_DOWNLOAD}",
    rb"\0{16}|P(K\x03?)?\Z": f"an unfinished download; {_DOWNLOAD}",
}
_COMMENTS = r"\s*+(?:#[^\n]*+\s*+)*+"
_TEXT_MISTAKES = {
    r"version https://(git-lfs|hawser)": "a Git LFS pointer, not the model; fetch that with `git lfs pull`",
    r"(\.\./)*(\.git)?/annex/objects/": "a git-annex pointer, not the model; fetch that with `git annex get`",
    rf"{_COMMENTS}<?\s*ir_version\s*:": "an ONNX model as text; save it in binary form with onnx.save",
    r"\s*<[!?a-zA-Z]": "a web page, not the model; download the file from its raw or download link",
    r'\s*\{\s*["}]': f"JSON, such as a model's configuration or a server's error message; {_EXPECTED}",
    rf"{_COMMENTS}(import \w|from [\w.]+ import |class \w+[(:]|def \w+\()": f"Python source; {_SAVE_PROGRAM}",
    r"(?s).*\n[ ]{0,2}layers? *\{": f"a net for the first Caffe, not Caffe2; {_EXPECTED}",
    r"\s*\Z": f"empty; {_DOWNLOAD}",
}
_NET_TEXT = rf"{_COMMENTS}(name|op|type|num_workers|device_option|arg|external_(in|out)put)\s*[:{{<]"
_MLIR_TEXT = r'\s*(//|%|[#!][\w.]+\s*=|"\w+\.[\w.]+"|module\b|func @|\w+\.\w)'


def _plain_format(source: Source, head: bytes) -> Format:
    if is_text(head):
        return _text_format(source, decoded(head, errors="replace"))
    with source.open() as file:
        fields, whole = _protobuf_fields(file)
    found = Format.CAFFE2 if fields and fields <= _NET_FIELDS else None
    found = Format.ONNX if _ONNX_VERSION in fields and fields <= _ONNX_FIELDS else found
    if found and whole:
        return found
    for pattern, what in _BINARY_MISTAKES.items():
        if re.match(pattern, head, re.DOTALL):
            raise _mistake(source, what)
    if found:
        raise _mistake(source, f"cut short or damaged, though it starts like {found.value}; {_DOWNLOAD}")
    raise _mistake(source, f"not a model that torchdown knows; {_EXPECTED}")


def decoded(raw: bytes, errors: str = "strict") -> str:
    """Text with "\\n" for each line end. It is UTF-8, unless a byte order mark says otherwise."""
    encoding = json.detect_encoding(raw[:3])  # With more bytes it would take a 0 in protobuf for UTF-16.
    return io.TextIOWrapper(io.BytesIO(raw), encoding, errors).read()


def is_text(head: bytes) -> bool:
    is_zip = head.startswith(b"PK") or head == b"P"
    return not is_zip and not re.search(r"[\0-\x08\x0e-\x1f]", decoded(head, errors="replace"))


def _text_format(source: Source, text: str) -> Format:
    if re.match(_MLIR_TEXT, text) and not re.match(_NET_TEXT, text):
        return Format.MLIR
    for pattern, what in _TEXT_MISTAKES.items():
        if re.match(pattern, text):
            raise _mistake(source, what)
    if re.match(_NET_TEXT, text):
        return Format.CAFFE2
    # The parsers can say better what is wrong with text that was meant for them.
    if meant := {".mlir": Format.MLIR, ".pbtxt": Format.CAFFE2}.get(source.path.suffix):
        return meant
    raise _mistake(source, f"text that starts with {text.strip()[:40]!r}, not a model; {_EXPECTED}")


# Fields as protobuf tags them: eight times the number, plus 0 for an integer or 2 for a run of bytes.
_ONNX_VERSION = 1 << 3
_ONNX_FIELDS = {_ONNX_VERSION, 5 << 3, *(number << 3 | 2 for number in range(2, 64))}
_NET_FIELDS = {4 << 3, *(number << 3 | 2 for number in (1, 2, 3, 5, 6, 7, 8, 9))}
_FIELDS_LOOKED_AT = 10_000


def _protobuf_fields(file: BinaryIO) -> tuple[set[int], bool]:
    """The tags at the top level of a message, and whether its fields lie within the file."""
    size, tags = file.seek(0, os.SEEK_END), set[int]()
    try:
        # Read as if the file went on, so that the field in which it is cut short counts too.
        for field in islice(fields_in(file, 0, sys.maxsize), _FIELDS_LOOKED_AT):
            if field.tag & 7 not in (0, 2):
                return tags, False
            tags.add(field.tag)
            if field.end >= size:
                return tags, field.end == size
    except DecodeError:
        return tags, False
    return tags, True
