"""IR text, and the weights that it refers to."""

import io

import pytest

import torchdown
from support.onnx_models import saved, to_bytes, weighted
from torchdown import CompileError


@pytest.fixture
def model(tmp_path):
    (tmp_path / "möd els").mkdir()
    return saved(weighted(), tmp_path / "möd els/m.onnx")


def printed(model, path):
    path.parent.mkdir(exist_ok=True)
    torchdown.save(torchdown.load(model), path)
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_weights_below_the_folder_with_any_line_ends(model, tmp_path, encoding):
    text = printed(model, tmp_path / "m.mlir")
    text.write_bytes(text.read_text().replace("\n", "\r\n").encode(encoding))
    assert to_bytes(torchdown.load(text)) == to_bytes(torchdown.load(model))


def test_weights_elsewhere_must_be_named(model, tmp_path):
    text = printed(model, tmp_path / "ir/m.mlir")
    assert str(tmp_path) not in text.read_text()
    with pytest.raises(CompileError, match="--weights"):
        torchdown.load(text)
    (tmp_path / "ir/m.onnx").symlink_to(model)
    with pytest.raises(CompileError, match="outside the model's folder"):
        torchdown.load(text)
    assert to_bytes(torchdown.load(text, weights=[model])) == to_bytes(torchdown.load(model))


def test_weights_that_have_changed_are_refused(model, tmp_path):
    text = printed(model, tmp_path / "m.mlir")
    saved(weighted(seed=1), model)
    with pytest.raises(CompileError, match="has changed"):
        to_bytes(torchdown.load(text))


def test_a_string_that_is_not_closed_is_refused(tmp_path):
    (tmp_path / "open.mlir").write_text('\n%text = prim.constant "' + "a" * 200)
    with pytest.raises(CompileError, match="open.mlir:2:23: .* closing string"):
        torchdown.load(tmp_path / "open.mlir")


def test_deep_nesting_is_refused(tmp_path):
    (tmp_path / "deep.mlir").write_text("builtin.module {" * 2000 + "}" * 2000)
    with pytest.raises(CompileError, match="nested too deeply"):
        torchdown.load(tmp_path / "deep.mlir")


def test_a_number_is_no_name_for_a_dimension():
    type = 'tensor<?xf32, ["-9223372036854775809"]>'
    module = torchdown.load(f"func.func @main(%x: {type}) -> {type} {{ return %x : {type} }}".encode())
    assert torchdown.save(module, io.BytesIO()).inputs == {"x": "f32[?]"}


def test_an_integer_type_of_absurd_width_is_refused():
    with pytest.raises(CompileError, match="at most 128 bits"):
        torchdown.load(b"builtin.module attributes {k = 1 : i21474836484} {}")
