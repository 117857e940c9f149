"""The benchmark runs. What it measures is not judged here."""

import re
import subprocess
import sys
from pathlib import Path

RUN = Path(__file__).parents[1] / "benchmarks/run.py"


def test_a_row_has_a_measurement_for_each_command(tmp_path):
    done = subprocess.run([sys.executable, RUN, tmp_path, "deep", "--runs=1"], capture_output=True, text=True)
    row = r"\| deep \| \d+ MB( \| [\d.]+ s, \d+ MB){3} \| [\d.]+x \|"
    assert re.fullmatch(row, done.stdout.splitlines()[-1]), done.stderr
