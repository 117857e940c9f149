"""`verify` on two ONNX files, and on IR with an ONNX file."""

import subprocess
import sys

import onnx
import pytest
from torch import nn

import torchdown
from support.harness import convert, f32, save
from support.planted import altered, as_file, with_frozen_state
from support.scoped_models import Stateful, convolutional, made


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, (_, archive, specs) = tmp_path_factory.mktemp("net"), convolutional("script")
    (folder / "net.pt").write_bytes(archive)
    module = torchdown.load(folder / "net.pt", specs)
    for name, passes in {"read": [], "aten": "to-aten", "onnx": "to-onnx"}.items():
        torchdown.save(torchdown.run_passes(module, passes), folder / f"{name}.mlir")
    onnx.save(converted := convert(archive, specs), folder / "net.onnx")
    onnx.save(altered(converted, "blocks.1.conv.bias.folded", by=0.05), folder / "wrong.onnx")
    onnx.save(convert(archive, specs, opset=13, input_names=["a"], output_names=["b"]), folder / "other.onnx")
    return folder


def test_pytorch_is_not_needed(folder):
    program = """
import sys
sys.modules["torch"] = None
from torchdown.tools.cli import main
models = "net.onnx", "read.mlir", "aten.mlir", "onnx.mlir"
print([main(["verify", model, file]) for model in models for file in ("other.onnx", "wrong.onnx")])
print(main(["verify", "net.pt", "net.onnx"]))
"""
    done = subprocess.run([sys.executable, "-c", program], cwd=folder, capture_output=True, text=True)
    assert done.stdout.endswith(f"{[0, 1] * 4}\n1\n"), done.stdout + done.stderr
    assert done.stdout.count("the first module that diverges is blocks.1.conv\n") == 4
    assert "agrees with aten.mlir" in done.stdout and "PyTorch" not in done.stdout
    assert done.stdout.count("shares its lowerings") == 4
    assert "cannot find torch" in done.stderr


def test_inputs_and_outputs_go_by_name_and_else_by_position():
    def subtract(x, y):
        return {"first": x - y, "second": y}

    def swapped(y, x):
        return {"second": y, "first": x - y}

    one, other = (convert(save(each, via="script"), ["f32[n]"] * 2) for each in (subtract, swapped))
    assert torchdown.verify(as_file(one), as_file(other))
    crossed = convert(save(subtract, via="script"), ["f32[n]"] * 2, output_names=["second", "first"])
    assert not torchdown.verify(as_file(one), as_file(crossed))
    fewer = as_file(convert(save(subtract, via="script"), ["f32[n]"] * 2, outputs=["second"]))
    assert "other outputs" in torchdown.verify(as_file(one), fewer).mismatch
    assert torchdown.verify(as_file(one), fewer, outputs=["second"])


def test_files_with_other_inputs(folder):
    def two(x, y):
        return x + y

    for specs, mismatch in [
        (["f32[1]", "f32[1]"], "the file takes x, y, but net.onnx takes x"),
        (["f64[1]", "y=1"], "the input x is f64, but f32 in net.onnx"),
    ]:
        converted = convert(save(two, via="script"), specs)
        assert torchdown.verify(folder / "net.onnx", as_file(converted)).mismatch == mismatch


@pytest.mark.parametrize("suffix", [".onnx", ".mlir"])
def test_state_and_checks(tmp_path, suffix):
    def saved(archive, specs):
        module = torchdown.load(archive, specs)
        torchdown.save(torchdown.run_passes(module) if suffix == ".onnx" else module, tmp_path / f"m{suffix}")
        return tmp_path / f"m{suffix}"

    (archive := tmp_path / "m.pt").write_bytes(save(made(Stateful), [f32(2)], "script"))
    model, converted = saved(archive, ["f32[2]"]), convert(archive.read_bytes(), ["f32[2]"])
    assert "5 calls in succession: ok" in str(torchdown.verify(model, as_file(converted), calls=5))
    assert not torchdown.verify(model, as_file(with_frozen_state(converted, "sum.total")))
    frozen = convert(archive.read_bytes(), ["f32[2]", "sum.total=1"])
    assert "keeps the state sum.total" in torchdown.verify(model, as_file(frozen)).mismatch

    def even(x):
        assert x.size(0) % 2 == 0
        return x + 1

    model = saved(archive := save(even, via="script"), ["f32[n]"])
    assert "both reject them" in str(torchdown.verify(model, as_file(convert(archive, ["f32[n]"]))))
    unchecked = as_file(convert(archive, ["f32[n]"], checks=False))
    assert not torchdown.verify(model, unchecked) and torchdown.verify(model, unchecked, checks=False)


def test_a_part_of_an_onnx_model(folder):
    part = convert((folder / "net.onnx").read_bytes(), extract="head")
    assert torchdown.verify(folder / "net.onnx", as_file(part), extract="head")
    assert not torchdown.verify(folder / "net.onnx", as_file(altered(part, "head.bias")), extract="head")


def test_ir_that_asks_for_another_precision(folder):
    module = torchdown.load(folder / "net.pt", ["f32[2,3,4,4]"], dtype="f16")
    torchdown.save(module, folder / "half.mlir")
    torchdown.convert(folder / "half.mlir", folder / "half.onnx")
    found = torchdown.verify(folder / "half.mlir", folder / "half.onnx", top=0)
    assert found and 1e-5 < found.cost < 1e-2, str(found)


@pytest.mark.parametrize("is_external", [False, True])
def test_a_model_in_the_hugging_face_cache(tmp_path, is_external):
    converted = convert(save(nn.Sequential(nn.Linear(200, 200), nn.Tanh()).eval(), [f32(2, 200)]))
    store, snapshot = (tmp_path / "models--org--net" / name for name in ("blobs", "snapshots/0123"))
    store.mkdir(parents=True)
    snapshot.mkdir(parents=True)
    onnx.save(altered(converted, "0.bias", by=0), snapshot / "m.onnx", save_as_external_data=is_external)
    for number, file in enumerate(sorted(snapshot.iterdir())):
        file.rename(store / str(number))
        file.symlink_to(f"../../blobs/{number}")
    assert torchdown.verify(snapshot / "m.onnx", as_file(converted))
    assert torchdown.verify(snapshot / "m.onnx", as_file(altered(converted, "0.bias"))).module == "0"


def test_an_input_without_a_rank_is_named_and_the_advice_works(tmp_path):
    converted = convert(save(nn.Linear(3, 2), [f32(2, 3)]))
    unranked = onnx.load_from_string(converted.SerializeToString())
    unranked.graph.input[0].type.tensor_type.ClearField("shape")
    onnx.save(unranked, path := tmp_path / "unranked.onnx")
    with pytest.raises(torchdown.CompileError, match="does not say what rank 'input' has"):
        torchdown.verify(path, as_file(converted))
    torchdown.convert(path, tmp_path / "ranked.onnx", ["f32[2,3]"])
    assert torchdown.verify(tmp_path / "ranked.onnx", as_file(converted))
