"""The benchmark runs. What it measures is not judged here."""

import re
import subprocess
import sys
from pathlib import Path

RUN = Path(__file__).parents[1] / "benchmarks/run.py"


def test_a_row_has_a_measurement_for_each_command(tmp_path):
    done = subprocess.run([sys.executable, RUN, tmp_path, "deep", "--runs=1"], capture_output=True, text=True)
    spread = r"\([\d.]+ to [\d.]+\)"
    row = rf"\| deep \| \d+ MB( \| [\d.]+ s {spread}, \d+ MB){{3}} \| [\d.]+x {spread} \|"
    assert re.search(rf"(?m)^{row}$", done.stdout), done.stdout + done.stderr
    assert re.search(rf"The geometric mean of the speed-ups is [\d.]+ {spread}\.$", done.stdout)
