"""Text that MLIR has read and printed converts to the same bytes. `iree-opt` is a build of mlir-opt."""

import io
import random
import struct
import subprocess
import sys
from pathlib import Path

import pytest

import torchdown
from support import scoped_models
from support.onnx_models import saved, weighted
from torchdown.dialects import prim
from torchdown.ir import text
from torchdown.ir.literals import to_attribute

NET = """op { type: "MaxPool" input: "x" output: "y" arg { name: "stride" i: 2 } arg { name: "kernel" i: 2 } }
op { type: "LeakyRelu" input: "y" output: "y" arg { name: "alpha" f: 0.3 } }
external_input: "x" external_output: "y"
"""


def through_mlir(module, folder, *flags):
    generic = text.to_text(module, folder, locations=True, generic=True)
    tool = Path(sys.executable).with_name("iree-opt")
    command = [tool, "--allow-unregistered-dialect", "--mlir-print-debuginfo", *flags]
    (path := folder / "back.mlir").write_bytes(subprocess.check_output(command, input=generic.encode()))
    return torchdown.load(path)


def onnx_bytes(module):
    torchdown.save(torchdown.run_passes(module), output := io.BytesIO(), source_paths=True)
    return output.getvalue()


def model(kind, folder):
    if kind == "onnx":
        return saved(weighted(), folder / "m.onnx"), None
    if kind == "caffe2":
        (folder / "net.pbtxt").write_text(NET)
        return folder / "net.pbtxt", ["f32[n,1,4,4]"]
    _, archive, specs = scoped_models.encoder(kind)
    (folder / "m.pt").write_bytes(archive)
    return folder / "m.pt", specs


@pytest.mark.parametrize(
    ("kind", "passes", "flags"),
    [
        ("script", [], []),
        ("trace", ["inline,specialize"], ["--mlir-print-op-generic"]),
        ("trace", ["to-onnx"], ["--mlir-print-local-scope"]),
        ("caffe2", [], []),
        ("onnx", [], []),
    ],
)
def test_the_same_file_comes_out(kind, passes, flags, tmp_path):
    module = torchdown.run_passes(torchdown.load(*model(kind, tmp_path)), passes)
    assert onnx_bytes(through_mlir(module, tmp_path, *flags)) == onnx_bytes(module)


def test_floats_keep_every_bit(tmp_path):
    generator = random.Random(0)
    floats = [*struct.unpack("300d", generator.randbytes(2400)), *(2.0**n for n in range(-60, 70))]
    floats += [float("inf"), float("-inf"), float("nan"), -0.0, 5e-324, 1e22]
    (path := tmp_path / "m.mlir").write_text("%c = prim.constant [] : !prim.list<!prim.float>")
    module = torchdown.load(path)
    module.ops.first.attributes["value"] = to_attribute(floats)
    constant = through_mlir(module, tmp_path).ops.first
    assert isinstance(constant, prim.ConstantOp)
    assert [struct.pack("d", x) for x in constant.value] == [struct.pack("d", x) for x in floats]
