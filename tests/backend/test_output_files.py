"""Nothing is lost: an earlier output survives every failure, and an input is never overwritten."""

import errno
import multiprocessing
import os
import shutil
import stat
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import onnx
import pytest

import torchdown
from support.onnx_models import run, saved, weighted
from torchdown import CompileError
from torchdown.backend import files
from torchdown.backend.onnx import file_parts, writer

X = np.ones((1, 160), np.float32)


@pytest.fixture
def model(tmp_path):
    return saved(weighted(), tmp_path / "model.onnx")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_data_file_only_on_request_or_above_the_limit(model, tmp_path, monkeypatch):
    output = tmp_path / "out.onnx"
    assert torchdown.convert(model, output).data_file is None
    monkeypatch.setattr(file_parts, "LARGEST_FILE", 10_000)
    assert torchdown.convert(model, output).data_file == tmp_path / "out.onnx.data"
    assert output.stat().st_size < 1000
    onnx.checker.check_model(output, full_check=True)
    np.testing.assert_array_equal(run(output, x=X), run(model, x=X))


@pytest.mark.parametrize("external_data", [False, True])
@pytest.mark.parametrize(
    ("failure", "raised"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), CompileError),
        (KeyboardInterrupt(), KeyboardInterrupt),
    ],
)
def test_failure_leaves_everything_as_it_was(model, tmp_path, monkeypatch, external_data, failure, raised):
    output = tmp_path / "out.onnx"
    torchdown.convert(saved(weighted(1), tmp_path / "earlier.onnx"), output, external_data=True)
    before, write = contents(tmp_path), writer.write_pieces

    def fail(path, pieces, *_):
        write(path, pieces[:2])
        raise failure

    monkeypatch.setattr(writer, "write_pieces", fail)
    with pytest.raises(raised):
        torchdown.convert(model, output, external_data=external_data)
    assert contents(tmp_path) == before


def test_model_and_data_match_at_every_moment(tmp_path, monkeypatch):
    folder = tmp_path / "out"
    folder.mkdir()
    old, new = saved(weighted(1, 160), tmp_path / "old.onnx"), saved(weighted(2, 170), tmp_path / "new.onnx")
    torchdown.convert(old, folder / "m.onnx", external_data=True)
    moments, replace = [], Path.replace

    def replace_and_look(self, target):
        replace(self, target)
        moments.append(shutil.copytree(folder, tmp_path / f"moment{len(moments)}"))

    monkeypatch.setattr(Path, "replace", replace_and_look)
    torchdown.convert(new, folder / "m.onnx", external_data=True)
    assert len(moments) == 3
    wanted = onnx.load(new).graph.initializer[0].raw_data
    for moment in (*moments, folder):
        assert onnx.load(moment / "m.onnx").graph.initializer[0].raw_data == wanted
    assert sorted(contents(folder)) == ["m.onnx", "m.onnx.data"]


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
def test_output_is_never_the_input(model, tmp_path, link):
    output = tmp_path / "link.onnx" if link else model
    if link:
        link(model, output)
    with pytest.raises(CompileError, match="would overwrite the input"):
        torchdown.convert(model, output)


def test_output_is_never_a_file_of_weights(tmp_path):
    model = saved(weighted(), tmp_path / "m.onnx", save_as_external_data=True, location="out.onnx.data")
    for output in ("out.onnx", "out.onnx.data"):
        with pytest.raises(CompileError, match="would overwrite the input"):
            torchdown.convert(model, tmp_path / output, external_data=True)


def test_permissions_and_links_are_kept(model, tmp_path):
    target, link, plain = tmp_path / "target.onnx", tmp_path / "link.onnx", tmp_path / "plain"
    plain.touch()
    torchdown.convert(model, target)
    assert target.stat().st_mode == plain.stat().st_mode
    target.write_bytes(b"")
    target.chmod(0o640)
    link.symlink_to(target)
    torchdown.convert(model, link)
    assert link.is_symlink() and target.stat().st_size
    assert stat.S_IMODE(target.stat().st_mode) == 0o640


@pytest.mark.parametrize(("name", "message"), [(".", "is a folder"), ("nowhere/out.onnx", "no folder")])
def test_impossible_outputs(model, tmp_path, name, message):
    with pytest.raises(CompileError, match=message):
        torchdown.convert(model, tmp_path / name)


def command(*words):
    return [
        sys.executable,
        "-c",
        "import sys, torchdown.tools.cli as c; sys.exit(c.main())",
        *map(str, words),
    ]


def test_dev_stdout_gets_only_the_model(model, tmp_path):
    torchdown.convert(model, tmp_path / "out.onnx")
    done = subprocess.run(command("convert", model, "-o", "/dev/stdout"), capture_output=True, check=True)
    assert done.stdout == (tmp_path / "out.onnx").read_bytes()
    assert b"wrote /dev/stdout" in done.stderr


def test_closed_pipe_ends_quietly(model):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command("convert", model, "-o", "-"), **pipes) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize("name", ["m.onnx", "other.onnx"])
def test_data_lies_beside_the_file_that_a_link_leads_to(tmp_path, name):
    (tmp_path / "store").mkdir()
    link, target = tmp_path / "m.onnx", tmp_path / "store" / name
    link.symlink_to(f"store/{name}")
    (tmp_path / "m.onnx.data").write_bytes(bytes(200_000))
    for seed in (1, 2):
        source = saved(weighted(seed), tmp_path / "source.onnx")
        assert torchdown.convert(source, link, external_data=True).data_file == Path(f"{target}.data")
        for path in (target, link):
            np.testing.assert_array_equal(run(path, x=X), run(source, x=X))


def test_a_link_does_not_take_the_data_of_another_model(model, tmp_path):
    (tmp_path / "store").mkdir()
    (tmp_path / "latest.onnx").symlink_to("store/m.onnx")
    torchdown.convert(model, tmp_path / "m.onnx", external_data=True)
    with pytest.raises(CompileError, match=r"unrelated .*m\.onnx\.data"):
        torchdown.convert(model, tmp_path / "latest.onnx", external_data=True)


@pytest.mark.parametrize("worker", [threading.Thread, multiprocessing.get_context("fork").Process])
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_two_conversions_leave_a_model_with_its_own_data(tmp_path, monkeypatch, worker):
    sources = [saved(weighted(seed, 160 + seed), tmp_path / f"{seed}.onnx") for seed in (1, 2)]
    output = tmp_path / "out.onnx"
    torchdown.convert(sources[0], output, external_data=True)
    second = worker(target=torchdown.convert, args=(sources[1], output), kwargs={"external_data": True})
    link_or_copy = files.link_or_copy

    def let_the_second_overtake(source, target):
        link_or_copy(source, target)
        monkeypatch.undo()
        second.start()
        second.join(1)

    monkeypatch.setattr(files, "link_or_copy", let_the_second_overtake)
    torchdown.convert(sources[0], output, external_data=True)
    second.join(60)
    assert (
        onnx.load(output).graph.initializer[0].raw_data == onnx.load(sources[1]).graph.initializer[0].raw_data
    )
