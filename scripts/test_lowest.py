"""Run quick tests that need no PyTorch, with the lowest versions that pyproject.toml allows.

They run in a fresh environment, which is deleted afterwards. Arguments go to pytest.
"""

import re
import subprocess
import sys
import sysconfig
import tempfile
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOLS = ["pytest", "filecheck"]
LIT = ROOT / "tests/filecheck"
TESTS = [
    "tests/backend/test_onnx_writer.py",
    "tests/frontends/test_hub_cache.py",
    "tests/frontends/test_mlir_reader.py",
    "tests/transforms/conversion/caffe2_to_onnx/test_caffe2_nets.py",
    "tests/targets/test_workarounds.py::test_the_fault_is_gone_with_it",
    "-knot deepest_nesting",  # ONNX Runtime 1.20 takes minutes to load that model.
    *(
        f"tests/test_lit.py::test_lit[{x.relative_to(LIT).as_posix()}]"
        for x in sorted(LIT.rglob("*.mlir"))[::4]
    ),
]
CONVERT = "import io, torchdown; torchdown.convert('examples/tiny.pt', io.BytesIO())"


def lowest(requirement: str) -> str:
    """`numpy==2.1` for `numpy>=2.1,<3`."""
    if not (found := re.fullmatch(r"([\w.-]+)>=([\d.]+)(,<[\d.]+)?", requirement)):
        raise SystemExit(f"pyproject.toml must give a lower bound, as in name>=1.2: {requirement}")
    return f"{found[1]}=={found[2]}"


def main() -> int:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    pins = [lowest(each) for each in (*project["dependencies"], *project["optional-dependencies"]["run"])]
    print(*pins, flush=True)
    with tempfile.TemporaryDirectory() as folder:
        venv.create(folder, symlinks=True)
        python = Path(folder, "bin/python")
        pip = [sys.executable, "-m", "pip", "--python", python, "install", "--quiet", "--no-compile"]
        subprocess.run([*pip, *pins, *TOOLS], check=True)
        Path(sysconfig.get_path("purelib", "venv", {"base": folder}), "torchdown").symlink_to(ROOT)
        subprocess.run([python, "-c", CONVERT], cwd=ROOT, check=True)
        # The conftest only seeds PyTorch.
        pytest = [python, "-m", "pytest", "--quiet", "--noconftest", "-p", "no:cacheprovider"]
        return subprocess.run([*pytest, *TESTS, *sys.argv[1:]], cwd=ROOT).returncode


if __name__ == "__main__":
    sys.exit(main())
