"""What is installed is complete, stands alone, and imports one way."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
TINY = ROOT / "examples/tiny.pt"
LAYERS = ("tools", "frontends", "backend", "transforms", "targets", "analysis", "dialects", "ir", "support")
SOURCES = [
    path.relative_to(ROOT)
    for layer in LAYERS
    for path in sorted((ROOT / layer).rglob("*"))
    if path.is_file() and "__pycache__" not in path.parts and not path.name.startswith(".")
]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """An unpacked wheel. It is built from a copy, so that nothing stale in the checkout gets into it."""
    source, site = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("site")
    for path in [*SOURCES, *map(Path, ("__init__.py", "py.typed", "pyproject.toml", "README.md"))]:
        (source / path.parent).mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / path, source / path)
    build = "import setuptools.build_meta as backend; backend.build_wheel('dist')"
    done = subprocess.run([sys.executable, "-c", build], cwd=source, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        wheel.extractall(site)
    return site


def test_wheel_holds_everything_under_one_name(installed):
    assert [path for path in [*SOURCES, "py.typed"] if not (installed / "torchdown" / path).is_file()] == []
    assert [path.name for path in installed.iterdir() if path.suffix != ".dist-info"] == ["torchdown"]


def test_wheel_converts_elsewhere_without_torch_or_onnxruntime(installed, tmp_path):
    script = (
        "import sys; from torchdown.tools.cli import main\n"
        "assert main(['convert', sys.argv[1], '-o', 'tiny.onnx', '-q']) == 0\n"
        "assert not {'torch', 'onnxruntime'} & sys.modules.keys()\n"
        "print(*(m.__file__ for name, m in sys.modules.items() if name.startswith('torchdown')), sep='\\n')"
    )
    environment = os.environ | {"PYTHONPATH": str(installed), "PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, "-c", script, TINY]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert {Path(file).is_relative_to(installed) for file in done.stdout.splitlines()} == {True}
    assert (tmp_path / "tiny.onnx").stat().st_size


def test_imports_run_one_way():
    lint = [Path(sys.executable).with_name("lint-imports"), "--no-cache"]
    done = subprocess.run(lint, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_bundled_model_holds_no_absolute_path():
    with zipfile.ZipFile(TINY) as archive:
        records = b"\n".join(archive.read(name) for name in archive.namelist() if "/code/" in name)
    files = set(re.findall(rb"[\w./\\-]+\.py", records))
    assert files and [file for file in files if not re.match(rb".?(torch|examples)/", file)] == []
