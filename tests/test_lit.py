"""Runs each file under tests/filecheck with lit."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent / "filecheck"
FILES = sorted(ROOT.rglob("*.mlir"))


@pytest.mark.parametrize("path", FILES, ids=[path.relative_to(ROOT).as_posix() for path in FILES])
def test_lit(path, tmp_path):
    command = [sys.executable, "-c", "import lit.main; lit.main.main()", "-v", f"-Dscratch={tmp_path}", path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
