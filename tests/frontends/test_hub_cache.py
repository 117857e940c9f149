"""ONNX models in the Hugging Face cache, where each file of a snapshot is a link into a store."""

import os
from itertools import pairwise

import pytest

import torchdown
from support.onnx_models import saved, to_bytes, weighted
from torchdown import CompileError

REPOSITORY = "hub/models--org--net"
SNAPSHOT = f"{REPOSITORY}/snapshots/0123abcd"
SHARED = f"hub/blobs/ab/{'ab' * 32}"


@pytest.fixture
def cached(tmp_path):
    """Lays out the cache, with a chain of links to the weights. Gives the model and its conversion."""

    def place(file, *chain):
        for path in chain:
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        file.rename(tmp_path / chain[-1])
        for link, target in pairwise(chain):
            (tmp_path / link).symlink_to(os.path.relpath(tmp_path / target, (tmp_path / link).parent))

    def lay_out(*chain, folder=SNAPSHOT):
        plain = saved(weighted(), tmp_path / "m.onnx", save_as_external_data=True, location="m.onnx_data")
        wanted = to_bytes(torchdown.load(plain))
        place(plain, f"{folder}/m.onnx", f"{REPOSITORY}/blobs/1111")
        place(tmp_path / "m.onnx_data", f"{folder}/m.onnx_data", *chain)
        return tmp_path / folder / "m.onnx", wanted

    return lay_out


@pytest.mark.parametrize("folder", [SNAPSHOT, f"{SNAPSHOT}/onnx"])
@pytest.mark.parametrize("onward", [[], [SHARED]], ids=["own store", "shared store"])
def test_weights_in_the_store(cached, folder, onward):
    model, wanted = cached(f"{REPOSITORY}/blobs/2222", *onward, folder=folder)
    assert to_bytes(torchdown.load(model)) == wanted


def test_a_cache_that_has_been_moved_behind_a_link(cached, tmp_path):
    _, wanted = cached(f"{REPOSITORY}/blobs/2222")
    (tmp_path / "latest").symlink_to(tmp_path / SNAPSHOT)
    assert to_bytes(torchdown.load(tmp_path / "latest/m.onnx")) == wanted


@pytest.mark.parametrize("folder", [SNAPSHOT, f"{REPOSITORY}/snapshots", REPOSITORY, "."])
def test_ir_text_finds_them_too(cached, tmp_path, folder):
    model, wanted = cached(f"{REPOSITORY}/blobs/2222", SHARED)
    torchdown.save(torchdown.load(model), text := tmp_path / folder / "m.mlir")
    assert "m.onnx_data" in text.read_text()
    assert to_bytes(torchdown.load(text)) == wanted


def test_ir_text_elsewhere_is_given_the_link(cached, tmp_path):
    model, wanted = cached(f"{REPOSITORY}/blobs/2222")
    (tmp_path / "work").mkdir()
    torchdown.save(torchdown.load(model), text := tmp_path / "work/m.mlir")
    with pytest.raises(CompileError, match="m.onnx_data.*name that file with --weights"):
        torchdown.load(text)
    assert to_bytes(torchdown.load(text, weights=[model.with_name("m.onnx_data")])) == wanted


@pytest.mark.parametrize(
    ("folder", "chain"),
    [
        (SNAPSHOT, ["secret"]),
        (SNAPSHOT, [f"{REPOSITORY}/blobs/2222", "secret"]),
        (SNAPSHOT, [f"{REPOSITORY}/refs/main"]),
        (SNAPSHOT, ["hub/models--org--other/blobs/2222"]),
        (SNAPSHOT, [f"{SHARED}.refs"]),
        ("download", [f"{REPOSITORY}/blobs/2222"]),
        ("home/snapshots/today", ["home/blobs/2222"]),
    ],
)
def test_links_elsewhere_are_refused(cached, folder, chain):
    with pytest.raises(CompileError, match="outside the model's folder"):
        torchdown.load(cached(*chain, folder=folder)[0])


def test_a_store_that_is_itself_a_link_is_refused(cached, tmp_path):
    model, _ = cached(f"{REPOSITORY}/blobs/2222")
    (store := tmp_path / REPOSITORY / "blobs").rename(tmp_path / "private")
    store.symlink_to(tmp_path / "private")
    with pytest.raises(CompileError, match="outside the model's folder"):
        torchdown.load(model)
