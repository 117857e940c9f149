"""Convert small models and PyTorch's operator samples, and compare each runtime's results with PyTorch's.

    pip install --no-deps --target DIR openvino==2026.5.1
    npm install --prefix WEB_DIR onnxruntime-web
    python benchmarks/runtimes/run.py FOLDER reference openvino=DIR onnxruntime=OTHER_DIR web=WEB_DIR

FOLDER keeps the cases and the converted files for later runs. A case counts only if the installed ONNX
Runtime gets it right, which leaves out those that are refused, random, or have no single answer.
"""

import argparse
import json
import os
import subprocess
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path

from worker import RUNTIMES

import torchdown
from torchdown.ir.program import TARGETS

HERE = Path(__file__).parent
DEFAULT = TARGETS[0]


def converted(case: Path, target: str) -> Path | None:
    path = case / f"{target}.onnx"
    with suppress(torchdown.CompileError):
        if not path.exists():
            torchdown.convert(
                case / "model.pt", path, json.loads((case / "specs.json").read_text()), target=target
            )
        return path
    return None


def verdicts(cases: list[Path], runtime: str, packages: str, target: str) -> dict[Path, str]:
    files = [path for case in cases if (path := converted(case, target))]
    search = os.pathsep.join(filter(None, (packages, os.environ.get("PYTHONPATH"))))
    found: list[str] = []
    while len(found) < len(files):
        done = subprocess.run(
            [sys.executable, HERE / "worker.py", runtime],
            input="\n".join(map(str, files[len(found) :])),
            env=os.environ | {"PYTHONPATH": search, "NODE_PATH": f"{packages}/node_modules"},
            capture_output=True,
            text=True,
            errors="replace",
        )
        found += [*done.stdout.split(), *["fails"] * bool(done.returncode)]  # It died on the next file.
        if "missing" in found:
            sys.exit(f"{runtime} is not installed")
    return dict.fromkeys(cases, "refused") | {path.parent: each for path, each in zip(files, found)}


def cell(found: dict[Path, str], group: str) -> str:
    count = Counter(each for case, each in found.items() if case.parent.name == group)
    others = (f"{count[each]} {each}" for each in ("refused", "fails", "wrong") if count[each])
    return ", ".join([f"{count['right']} of {count.total()}", *others]).replace("fails", "fail")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("runtimes", nargs="+", metavar="NAME[=DIR]", help=", ".join(RUNTIMES))
    parser.add_argument("--models-only", action="store_true")
    args = parser.parse_args()
    if not args.folder.exists():
        subprocess.run(
            [sys.executable, HERE / "cases.py", args.folder, *["--models-only"] * args.models_only],
            check=True,
        )
    cases = sorted(args.folder.glob("models/*" if args.models_only else "*/*"))
    cases = [case for case, each in verdicts(cases, DEFAULT, "", DEFAULT).items() if each == "right"]
    print("| Runtime | Target | Models | Operators |\n| --- | --- | --- | --- |")
    for given in args.runtimes:
        runtime, _, packages = given.partition("=")
        for target in dict.fromkeys((DEFAULT, runtime if runtime in TARGETS else DEFAULT)):
            found = verdicts(cases, runtime, packages, target)
            print(
                f"| {given} | {target} | {cell(found, 'models')} | {cell(found, 'operators')} |", flush=True
            )
            for kind in ("refused", "fails", "wrong"):
                if names := [case.name for case, each in found.items() if each == kind]:
                    print(f"  {kind}: {' '.join(names)}", file=sys.stderr, flush=True)


if __name__ == "__main__":
    main()
