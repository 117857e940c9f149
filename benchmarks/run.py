"""Time `torchdown convert` and PyTorch's exporters as whole processes, and print a Markdown table."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PYTORCH = [sys.executable, str(Path(__file__).with_name("pytorch_side.py"))]
FLOOR = "import shutil, sys, numpy, onnx, xdsl.dialects.func; shutil.copyfile(*sys.argv[1:])"
QUICK = ["resnet50", "encoder", "decoder", "scripted", "deep"]


def measure(command: list[str], folder: Path) -> tuple[float, float] | None:
    """Seconds and peak megabytes of a command that takes its output last. None if it fails."""
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        start = time.perf_counter()
        quiet = subprocess.DEVNULL
        process = subprocess.Popen([*command, f"{scratch}/model.onnx"], stdout=quiet, stderr=quiet)
        _, status, usage = os.wait4(process.pid, 0)
        return None if status else (time.perf_counter() - start, usage.ru_maxrss / 1024)


def saved(name: str, folder: Path) -> list[str]:
    """The model's archive, which is made if it is missing, and its input spec."""
    folder.mkdir(parents=True, exist_ok=True)
    done = subprocess.run([*PYTORCH, "save", name, folder], check=True, capture_output=True, text=True)
    return done.stdout.splitlines()[-2:]


def row(name: str, folder: Path, runs: int) -> str:
    archive, spec = saved(name, folder)
    commands = [
        [sys.executable, "-c", FLOOR, archive],
        [*PYTORCH, "export", name, archive],
        [str(Path(sys.executable).with_name("torchdown")), "convert", archive, "--input", spec, "-o"],
    ]
    rounds = [[measure(command, folder) for command in commands] for _ in range(runs)]
    medians = [[*map(statistics.median, zip(*found))] if all(found) else None for found in zip(*rounds)]
    cells = [f"{each[0]:.2f} s, {each[1]:.0f} MB" if each else "fails" for each in medians]
    _, theirs, ours = medians
    ratio = f"{theirs[0] / ours[0]:.1f}x" if theirs and ours else ""
    return f"| {' | '.join([name, f'{Path(archive).stat().st_size / 2**20:.0f} MB', *cells, ratio])} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the models are saved, once")
    parser.add_argument("names", nargs="*", default=QUICK, help=f"of {' '.join(QUICK)} deep10x heavy")
    parser.add_argument("--runs", type=int, default=3, help="of each command, in turn; the median counts")
    args = parser.parse_intermixed_args()
    print("| Model | File | Floor | PyTorch | torchdown | Speed-up |\n" + "| --- " * 6 + "|")
    for name in args.names:
        print(row(name, args.folder, args.runs), flush=True)


if __name__ == "__main__":
    main()
