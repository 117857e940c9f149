"""Runs each file under tests/filecheck.

Starting `torchdown-opt` takes longer than most files do. So if a file only pipes that and `filecheck`
together, they run in this process. Any other file goes to lit.
"""

import io
import re
import shlex
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path
from unittest import mock

import filecheck.main
import pytest

from torchdown.tools import opt

ROOT = Path(__file__).parent / "filecheck"
FILES = sorted(ROOT.rglob("*.mlir"))
TOOLS = {"torchdown-opt": opt.main, "filecheck": lambda words: filecheck.main.main(["filecheck", *words])}
PLAIN_COMMAND = re.compile(rf"\s*({'|'.join(TOOLS)})( +(%s|[-\w=,.:]+|'[^'%]*'))*\s*")
OTHER_DIRECTIVES = re.compile(r"\b(XFAIL|REQUIRES|UNSUPPORTED|DEFINE|REDEFINE):|\bEND\.")


def plain_pipelines(path: Path) -> list[list[list[str]]] | None:
    """The words of each command of each RUN line, or None if they need more of lit than `|` and `%s`."""
    text = path.read_text("utf-8")
    lines = [line.split("|") for line in re.findall("RUN:(.*)", text)]
    if not lines or OTHER_DIRECTIVES.search(text):
        return None
    if not all(PLAIN_COMMAND.fullmatch(command) for line in lines for command in line):
        return None
    return [
        [shlex.split(command.replace("%s", shlex.quote(str(path)))) for command in line] for line in lines
    ]


def run_here(pipeline: list[list[str]]) -> None:
    piped = b""
    for tool, *words in pipeline:
        stdin, stdout = (io.TextIOWrapper(io.BytesIO(data), "utf-8") for data in (piped, b""))
        with mock.patch("sys.stdin", stdin), redirect_stdout(stdout):
            try:
                status = TOOLS[tool](words)
            except SystemExit as stop:
                status = stop.code
        stdout.flush()
        piped = stdout.buffer.getvalue()
        assert status == 0, f"{shlex.join([tool, *words])}\n{piped.decode(errors='replace')}"


def run_with_lit(path: Path, scratch: Path) -> None:
    pytest.importorskip("lit")  # scripts/test_lowest.py leaves out the files that start processes.
    command = [sys.executable, "-c", "import lit.main; lit.main.main()", "-v", f"-Dscratch={scratch}", path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("path", FILES, ids=[path.relative_to(ROOT).as_posix() for path in FILES])
def test_lit(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if (pipelines := plain_pipelines(path)) is None:
        run_with_lit(path, tmp_path)
    for pipeline in pipelines or ():
        run_here(pipeline)


@pytest.mark.parametrize(
    ("text", "culprit"),
    [("// CHECK: func.func\nbuiltin.module {}", "filecheck"), ("not IR", "torchdown-opt")],
)
def test_any_command_of_a_pipeline_can_fail_it(text, culprit, tmp_path):
    path = tmp_path / "wrong.mlir"
    path.write_text(f"// RUN: torchdown-opt %s | filecheck %s\n{text}\n")
    with pytest.raises(AssertionError, match=f"^{culprit} "):
        run_here(*plain_pipelines(path))
