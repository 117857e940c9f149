"""The ranking of `verify`, beside converting once for each module with `--except`. Needs transformers."""

import contextlib
import io
import re
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
import transformers as hf
from measuring import SENTENCES, First, relative_error, row, runner

import torchdown
from torchdown.tools import cli

NAME = "sentence-transformers/all-MiniLM-L6-v2"
SPECS = ["i64[n,t]", "i64[n,t]"]


def ranked_by_verify(plain, data, kind):
    """The modules in order, and the CPU seconds that all of `verify` takes."""
    start = time.process_time()
    with contextlib.redirect_stdout(report := io.StringIO()):
        cli.main(["verify", str(plain), f"--quantize={kind}", f"--data={data}", "--top=1000"])
    return re.findall(r"(?m)^  (\S+) +\S+% +\S+% ", report.getvalue()), time.process_time() - start


def compare(plain, arrays, kind, folder):
    (want,) = runner(plain)(*arrays)

    def error(excepted):
        torchdown.convert(plain, tried := folder / "tried.onnx", quantize=kind, except_scopes=excepted)
        return relative_error(runner(tried)(*arrays)[0], want)

    np.savez(data := folder / "data.npz", *arrays)
    ranked, seconds = ranked_by_verify(plain, data, kind)
    start = time.process_time()
    left = {name: error([name]) for name in ranked}
    brute_seconds = time.process_time() - start
    best = sorted(ranked, key=left.get)
    correlation = np.corrcoef(range(len(ranked)), [best.index(name) for name in ranked])[0, 1]
    first = f"{best.index(ranked[0]) + 1} of {len(ranked)}"
    errors = (error(names) for names in ([], ranked[:5], best[:5]))
    row(kind, first, f"{len({*ranked[:5]} & {*best[:5]})}", correlation, *errors, seconds, brute_seconds)


def main():
    tokens = hf.AutoTokenizer.from_pretrained(NAME)(SENTENCES, padding=True, return_tensors="pt")
    args, model = (tokens.input_ids, tokens.attention_mask), First(hf.AutoModel.from_pretrained(NAME)).eval()
    columns = ["Weights", "True place of the first", "True top 5 among the first 5", "Rank correlation"]
    columns += ["Error", "Less the first 5", "Less the true top 5", "verify, s", "Brute force, s"]
    row(*columns)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        torch.jit.trace(model, args, check_trace=False).save(saved := folder / "model.pt")
        torchdown.convert(saved, plain := folder / "plain.onnx", SPECS, opset=21)
        for kind in ("int8", "int4"):
            compare(plain, [each.numpy() for each in args], kind, folder)


if __name__ == "__main__":
    main()
