"""Time `torchdown convert` and PyTorch's exporters as whole processes, and print a Markdown table."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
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


def spread(values: Sequence[float], digits: int, unit: str) -> str:
    """The median, and then the least and the most."""
    return (
        f"{statistics.median(values):.{digits}f}{unit} ({min(values):.{digits}f} to {max(values):.{digits}f})"
    )


def row(name: str, folder: Path, runs: int) -> tuple[str, list[float]]:
    """The line of the table, and the speed-up in each round, if both sides convert the model."""
    archive, spec = saved(name, folder)
    commands = [
        [sys.executable, "-c", FLOOR, archive],
        [*PYTORCH, "export", name, archive],
        [str(Path(sys.executable).with_name("torchdown")), "convert", archive, "--input", spec, "-o"],
    ]
    rounds = [[measure(command, folder) for command in commands] for _ in range(runs)]
    columns = [[*zip(*found)] if all(found) else None for found in zip(*rounds)]
    cells = [f"{spread(x[0], 2, ' s')}, {statistics.median(x[1]):.0f} MB" if x else "fails" for x in columns]
    _, theirs, ours = columns
    ratios = [a / b for a, b in zip(theirs[0], ours[0])] if theirs and ours else []
    size = f"{Path(archive).stat().st_size / 2**20:.0f} MB"
    return f"| {' | '.join([name, size, *cells, spread(ratios, 1, 'x') if ratios else ''])} |", ratios


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the models are saved, once")
    parser.add_argument("names", nargs="*", default=QUICK, help=f"of {' '.join(QUICK)} deep10x heavy")
    parser.add_argument("--runs", type=int, default=5, help="of each command, in turn")
    args = parser.parse_intermixed_args()
    print("| Model | File | Floor | PyTorch | torchdown | Speed-up |\n" + "| --- " * 6 + "|")
    speedups: list[list[float]] = []
    for name in args.names:
        line, ratios = row(name, args.folder, args.runs)
        print(line, flush=True)
        speedups += [ratios] if ratios else []
    print(f"\nEach figure is the median of {args.runs} runs, with the least and the most in brackets.")
    if speedups:
        mean, least, most = (
            statistics.geometric_mean(map(pick, speedups)) for pick in (statistics.median, min, max)
        )
        print(f"The geometric mean of the speed-ups is {mean:.1f} ({least:.1f} to {most:.1f}).")


if __name__ == "__main__":
    main()
