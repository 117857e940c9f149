"""Convert PyTorch's own operator samples (OpInfo), and compare ONNX Runtime with the loaded archive.

    python scripts/sweep_operators.py add 'nn.functional.*pool.*' --dtypes f32,i64 --dims unknown

A sample is ok, refused (CompileError), wrong, invalid (fails ONNX's checker or ONNX Runtime) or crashed.
It is skipped if it cannot be a model's input, if PyTorch cannot save or run it, or if its values are random
or uninitialised. Those last must still give the right types and shapes. The reasons are counted at the end.
With --gradients, the model is a weighted sum of the results, and its gradients must be those of autograd.
The exit status is 1 if any sample is wrong, invalid or crashed, or if fewer are ok than --at-least asks.
"""

import argparse
import gc
import io
import multiprocessing
import random
import re
import sys
import time
import traceback
import warnings
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from multiprocessing.connection import wait
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

import numpy as np
import onnx
import torch
from sweep_exceptions import is_uninitialised, without_signs, without_ties
from torch.testing._internal.common_methods_invocations import op_db
from torch.testing._internal.opinfo.core import BinaryUfuncInfo, UnaryUfuncInfo
from torch.utils import _pytree

import torchdown
from support import harness
from support.gradients import input_names
from torchdown.transforms.conversion.aten_to_onnx.lowering_table import lowered_names
from torchdown.transforms.derivatives.table import derived_names

DTYPES = {
    "f16": torch.float16,
    "f32": torch.float32,
    "f64": torch.float64,
    "i8": torch.int8,
    "i16": torch.int16,
    "i32": torch.int32,
    "i64": torch.int64,
    "u8": torch.uint8,
    "bool": torch.bool,
}
FAILURES = ("wrong", "invalid", "crashed")
STATUSES = ("ok", "refused", *FAILURES, "skipped")
# Relative and absolute. For f16, it is four units in the last place of the result, or of 1.
TOLERANCES = {"float16": (2**-8, 2**-8), "float32": (1e-3, 1e-4), "float64": (1e-6, 1e-7)}
MOST_ELEMENTS = 50_000
SECONDS_PER_SAMPLE = 120


class Call(torch.nn.Module):
    """One call of an operator. Its tensors are the inputs, and its other arguments are built in."""

    def __init__(self, function, sample):
        super().__init__()
        self.function, self.sample = function, sample
        self.leaves, self.tree = _pytree.tree_flatten((sample.input, sample.args, sample.kwargs))

    def inputs(self):
        return tuple(
            x.detach().clone(memory_format=torch.contiguous_format) for x in self.leaves if torch.is_tensor(x)
        )

    def obstacle(self):
        """Why the sweep cannot feed this sample to a model, or None."""
        for x in filter(torch.is_tensor, self.leaves):
            if x.layout != torch.strided:
                return "an input is sparse"
            if x.dtype not in DTYPES.values():
                return "an input is complex or of another dtype that is not swept"
            if x.numel() > MOST_ELEMENTS:
                return f"an input has over {MOST_ELEMENTS:,} elements"
        return None

    def describe(self):
        """The arguments, with tensors as their types. Calls that read the same share one conversion."""
        shown = [f"{str(x.dtype)[6:]}{list(x.shape)}" if torch.is_tensor(x) else x for x in self.leaves]
        first, rest, keywords = _pytree.tree_unflatten(shown, self.tree)
        words = [*map(repr, (first, *rest)), *(f"{key}={value!r}" for key, value in keywords.items())]
        return f"({', '.join(words)})".replace("'", "")

    def call(self, tensors):
        supply = iter(tensors)
        leaves = [next(supply) if torch.is_tensor(x) else x for x in self.leaves]
        first, rest, keywords = _pytree.tree_unflatten(leaves, self.tree)
        return self.function(first, *rest, **keywords)

    def forward(self, *tensors):
        return real_leaves(self.call(tensors))

    def results_of(self, loaded, inputs):
        return loaded(*inputs)

    def options_for(self, archive, specs):
        return {}


class Gradient(Call):
    """The same call, as one number that every result weighs in, and that number's gradients."""

    @property
    def varied(self):
        return [i for i, x in enumerate(filter(torch.is_tensor, self.leaves)) if x.requires_grad]

    def obstacle(self):
        return super().obstacle() or (None if self.varied else "no input has a gradient")

    def describe(self):
        return f"{super().describe()} for the tensors {self.varied}"

    def forward(self, *tensors):
        results = self.sample.output_process_fn_grad(self.call([x.clone() for x in tensors]))
        floats = [x.double().flatten() for x in real_leaves(results) if x.is_floating_point()]
        return sum((x * torch.arange(x.size(0), dtype=x.dtype).cos()).sum() for x in floats).float()

    def results_of(self, loaded, inputs):
        sources = [inputs[i].requires_grad_() for i in self.varied]
        with torch.enable_grad():
            total = loaded(*inputs)
            return total, *torch.autograd.grad(total, sources, materialize_grads=True)

    def options_for(self, archive, specs):
        names = input_names(archive, specs)
        return {"grad": [f"output:{names[i]}" for i in self.varied]}


def real_leaves(results):
    results = [x for x in _pytree.tree_leaves(results) if x is not None]
    return tuple(torch.view_as_real(x.resolve_conj()) if x.is_complex() else x for x in results)


def edge_values(dtype):
    if dtype == torch.bool:
        return torch.tensor([False, True])
    if dtype.is_floating_point:
        sizes = torch.tensor([0, 1e-15, 1e-4, 0.3, 0.5, 1, 1.5, 2, 3, 7.7, 20, 80, 500, 1e4, 1e20, torch.inf])
        return torch.cat([sizes, -sizes, torch.tensor([torch.nan])]).to(dtype)
    limit = torch.iinfo(dtype).max
    return torch.tensor([0, 1, -1, 2, -2, 3, 7, -8, 63, 64, limit // 3, limit, -limit]).to(dtype)


def edge_cases(op, device, dtype, requires_grad):
    """Every edge value or pair of them for an elementwise op, and OpInfo's longer list for any other."""
    if not isinstance(op, UnaryUfuncInfo | BinaryUfuncInfo):
        return (op.reference_inputs_func or op.sample_inputs_func)(op, device, dtype, requires_grad)
    sample, values = next(iter(op.sample_inputs_func(op, device, dtype, requires_grad))), edge_values(dtype)
    sample.input = values[:, None].clone().requires_grad_(requires_grad)
    if isinstance(op, BinaryUfuncInfo):
        no_zero = op.rhs_make_tensor_kwargs.get("exclude_zero") and not dtype.is_floating_point
        if "polynomial" in op.name:  # The degree is a number of steps.
            values = values[values.float().abs() < 100]
        sample.args = (values[1:] if no_zero else values, *sample.args[1:])
    return [sample]


def samples_of(op, options):
    """The chosen samples as (label, call), the same in every run."""
    chosen, kind = [], Gradient if options.gradients else Call
    for dtype in options.dtypes:
        if DTYPES[dtype] not in (op.supported_backward_dtypes if options.gradients else op.supported_dtypes)(
            "cpu"
        ):
            continue
        torch.manual_seed(0)
        source = edge_cases if options.edge_cases else op.sample_inputs_func
        samples = list(enumerate(source(op, "cpu", DTYPES[dtype], options.gradients)))
        draw = random.Random(f"{options.seed} {op.full_name} {dtype}")
        samples = samples[draw.randrange(options.every) :: options.every]
        if options.max_samples and len(samples) > options.max_samples:
            samples = [samples[i] for i in sorted(draw.sample(range(len(samples)), options.max_samples))]
        chosen += [(f"{dtype}.{index}", kind(op.op, sample).eval()) for index, sample in samples]
    return chosen


def mismatches(got, want):
    if want.dtype.name not in TOLERANCES:
        return got != want
    return ~np.isclose(got.astype(float), want.astype(float), *TOLERANCES[want.dtype.name], equal_nan=True)


def in_higher_precision(call, inputs, result):
    """The results for f16 values held as f32, and gradients for f32 ones as f64. Otherwise None."""
    if result.dtype != np.float16 and not isinstance(call, Gradient):
        return None
    narrow, wide = (torch.half, torch.float) if result.dtype == np.float16 else (torch.float, torch.double)
    try:
        return harness.leaves(
            call.results_of(call, [x.to(wide if x.dtype == narrow else x.dtype, copy=True) for x in inputs])
        )
    except RuntimeError:
        return None


def difference(name, call, inputs, got, want, types_only):
    """The first way in which the results differ, or None."""
    types = [[f"{x.dtype}{list(x.shape)}" for x in results] for results in (got, want)]
    if types[0] != types[1]:
        return f"gives {' '.join(types[0])}, not {' '.join(types[1])}"
    if types_only:
        return None
    if inputs and not isinstance(call, Gradient):
        got, want = (without_ties(name, call.sample, inputs[0].numpy(), each) for each in (got, want))
        got, want = without_signs(name, got), without_signs(name, want)
    for i, (ours, theirs) in enumerate(zip(got, want)):
        bad = mismatches(ours, theirs)
        if bad.any() and (precise := in_higher_precision(call, inputs, theirs)):
            # PyTorch rounds after each step of a composite. To be nearer to the unrounded result is no fault.
            exact = precise[i].astype(float)
            nearer = abs(ours - exact) <= abs(theirs - exact)
            bad = bad & ~nearer & mismatches(ours, exact.astype(theirs.dtype))
        if bad.any():
            at = tuple(np.argwhere(bad)[0].tolist())
            return (
                f"result {i} at {list(at)} is {ours[at]}, not {theirs[at]} ({bad.sum()} of {bad.size} differ)"
            )
    return None


def first_line(error):
    return " ".join(str(error).split())[:300]


def build(archive, inputs, options, more=lambda *_: {}):
    """A session of ONNX Runtime, or the status and reason for why there is none."""
    output = io.BytesIO()
    try:
        specs = harness.specs_of(inputs, options.dims)
        torchdown.convert(io.BytesIO(archive), output, specs, opset=options.opset, **more(archive, specs))
    except torchdown.CompileError as error:
        return "refused", first_line(error)
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        return (
            "crashed",
            f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}: {first_line(error)}",
        )
    try:
        model = onnx.load_from_string(output.getvalue())
        onnx.checker.check_model(model, full_check=True)
        return harness.session(model)
    except Exception as error:
        return "invalid", first_line(error)


def reference(name, call, loaded, inputs):
    """PyTorch's results, its inputs after the call, and why the values are no single answer, or None."""
    before, written = torch.get_rng_state(), [x.clone() for x in inputs]
    want = harness.leaves(call.results_of(loaded, written))
    excuse = "the values are uninitialised memory" if is_uninitialised(name, call.sample, want) else None
    if not torch.equal(before, torch.get_rng_state()) and any(x.size for x in want):
        excuse = "the values are random"
    return want, harness.leaves(written), excuse


def emptied(inputs):
    """For each symbol that `--dims named` gives, the inputs with 0 for that size."""
    for size in sorted({size for x in inputs for size in x.shape} - {0, 1}):
        yield [x[(*(slice(0 if each == size else None) for each in x.shape), ...)].clone() for x in inputs]


def compare(name, call, session, inputs, want, written, excuse):
    feeds = dict(zip((value.name for value in session.get_inputs()), harness.leaves(inputs)))
    try:
        outputs = dict(zip((value.name for value in session.get_outputs()), session.run(None, feeds)))
    except Exception as error:
        return "invalid", first_line(error)
    updated = [outputs.pop(f"{key}.next", x) for key, x in feeds.items()]
    got = harness.leaves(outputs)
    if reason := difference(name, call, inputs, got, want, types_only=bool(excuse)):
        return "wrong", reason
    for key, ours, theirs in () if excuse else zip(feeds, updated, written):
        if ours.shape != theirs.shape or mismatches(ours, theirs).any():
            return "wrong", f"the input {key} is not left as PyTorch leaves it"
    return ("skipped", excuse) if excuse else ("ok", "")


def judge(name, call, options, built):
    """The status of a sample, and the reason for it. `built` keeps conversions for later samples."""
    if obstacle := call.obstacle():
        return "skipped", obstacle
    key, inputs = call.describe(), call.inputs()
    try:
        archive, session = built.get(key) or (harness.save(call, call.inputs(), options.via), None)
    except Exception as error:
        return "skipped", f"PyTorch cannot save it: {first_line(error)}"
    try:
        loaded = harness.load(archive, options.via)
        expected = reference(name, call, loaded, inputs)
    except Exception as error:
        return "skipped", f"PyTorch cannot load or run what it saved: {first_line(error)}"
    session = session or build(archive, inputs, options, call.options_for)
    built[key] = archive, session
    if isinstance(session, tuple):
        return session
    verdict = compare(name, call, session, inputs, *expected)
    for empty in emptied(inputs) if options.empty and verdict[0] not in FAILURES else ():
        try:
            expected = reference(name, call, loaded, empty)
        except Exception:
            continue  # PyTorch rejects these sizes.
        status, reason = compare(name, call, session, empty, *expected)
        if status in FAILURES:
            return status, f"with the shapes {[list(x.shape) for x in empty]}: {reason}"
    return verdict


def work(op, start, options, pipe):
    """In a child process: announce each sample from `start` on, and then send its verdict."""
    built = {}
    for label, call in samples_of(op, options)[start:]:
        pipe.send(("started", f"{label} {call.describe()[:200]}"))
        pipe.send(judge(op.full_name, call, options, built))


@dataclass
class Job:
    """The sweep of one op. It runs in a forked process, which is replaced if a sample kills it."""

    op: object
    options: argparse.Namespace
    verdicts: list = field(default_factory=list)  # Status, sample and reason.

    def start(self):
        context = multiprocessing.get_context("fork")
        self.pipe, far_end = context.Pipe(duplex=False)
        self.process = context.Process(target=work, args=(self.op, len(self.verdicts), self.options, far_end))
        self.process.start()
        far_end.close()
        self.sample, self.heard = None, time.monotonic()
        return self

    def advance(self):
        """Take in what the process has sent. Returns whether there is more to come."""
        try:
            while self.pipe.poll():
                status, text = self.pipe.recv()
                if status != "started":
                    self.verdicts.append((status, self.sample, text))
                self.sample, self.heard = text if status == "started" else None, time.monotonic()
            if time.monotonic() - self.heard > SECONDS_PER_SAMPLE:
                self.process.kill()
            return True
        except EOFError:
            self.process.join()
            self.pipe.close()
        if self.process.exitcode:
            where = self.sample or "drawing samples"
            self.verdicts.append(("crashed", where, f"the process ended with status {self.process.exitcode}"))
        if self.sample is None:
            return False
        self.start()
        return True


def finished_jobs(ops, options):
    waiting, running = list(reversed(ops)), []
    while waiting or running:
        while waiting and len(running) < options.jobs:
            running.append(Job(waiting.pop(), options).start())
        wait([job.pipe for job in running], timeout=1)
        for job in [job for job in running if not job.advance()]:
            running.remove(job)
            yield job


def summary(counts):
    return ", ".join(f"{counts[status]} {status}" for status in STATUSES if counts[status]) or "no samples"


def report(job, options):
    counts = Counter(status for status, _, _ in job.verdicts)
    if options.quiet and not counts.keys() - {"ok", "skipped"}:
        return
    print(f"{job.op.full_name}: {summary(counts)}")
    for status in (*FAILURES, "refused", *(["skipped"] if options.verbose else [])):
        texts = [f"{sample}: {reason}" for found, sample, reason in job.verdicts if found == status]
        for text in texts if options.verbose else texts[:1]:
            print(f"    {status} {text}")
    sys.stdout.flush()


def report_skips(jobs):
    """How many samples were skipped for each reason, and of which ops most."""
    reasons = defaultdict(Counter)
    for job in jobs:
        for status, _, reason in job.verdicts:
            if status == "skipped":
                reasons[reason.partition(":")[0]][job.op.full_name] += 1
    for reason, ops in sorted(reasons.items(), key=lambda item: -item[1].total()):
        most = ", ".join(f"{name} {count}" for name, count in ops.most_common(3))
        print(f"{ops.total()} skipped: {reason} ({most}{', ...' if len(ops) > 3 else ''})")


def parse_options():
    def dtypes(text):
        if unknown := set(text.split(",")) - DTYPES.keys():
            raise argparse.ArgumentTypeError(f"{', '.join(unknown)}: choose from {', '.join(DTYPES)}")
        return text.split(",")

    def positive(text):
        if int(text) < 1:
            raise argparse.ArgumentTypeError("must be at least 1")
        return int(text)

    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("ops", nargs="*", type=re.compile, help="names or regular expressions for whole names (default: all)")
    add("--dtypes", type=dtypes, help="default: f32,i64,i32,bool,f16, or f32 for gradients")
    add("--dims", choices=("static", "named", "unknown"), default="static", help="how specs spell the sizes")
    add("--via", choices=("trace", "export"), default="trace", help="how samples are saved")
    add("--opset", type=int)
    add("--gradients", action="store_true", help="compare gradients, of the ops that have them")
    add(
        "--edge-cases",
        action="store_true",
        help="use inf, NaN and extreme values, and OpInfo's longer lists",
    )
    add("--empty", action="store_true", help="also run each sample with each of its sizes as 0")
    add("--at-least", type=int, default=1, metavar="N", help="fail unless N samples are ok")
    add("--every", type=positive, default=1, metavar="N", help="take one sample in N")
    add("--max-samples", type=positive, metavar="N", help="take at most N samples per op and dtype")
    add("--max-ops", type=positive, metavar="N", help="take at most N ops")
    add("--seed", type=int, default=0, help="decides which are taken")
    add("-j", "--jobs", type=positive, default=1)
    add("-q", "--quiet", action="store_true", help="leave out the ops that are all ok")
    add("-v", "--verbose", action="store_true", help="show every sample that is not ok, not only the first")
    options = parser.parse_args()
    options.dtypes = options.dtypes or dtypes("f32" if options.gradients else "f32,i64,i32,bool,f16")
    if options.empty and (options.dims == "static" or options.via != "trace"):
        parser.error("--empty needs traces, and --dims named or unknown")
    for pattern in options.ops:
        if not any(matches(pattern, op) for op in op_db):
            parser.error(f"no op is named {pattern.pattern}")
    return options


def matches(pattern, op):
    return pattern.fullmatch(op.name) or pattern.fullmatch(op.full_name)


def main():
    options = parse_options()
    ops = [op for op in op_db if not options.ops or any(matches(pattern, op) for pattern in options.ops)]
    ops = [op for op in ops if op.supports_autograd or not options.gradients]
    if options.max_ops and len(ops) > options.max_ops:
        ops = random.Random(options.seed).sample(ops, options.max_ops)
    warnings.simplefilter("ignore")
    np.seterr(all="ignore")
    torch.set_grad_enabled(False)
    # What one conversion imports and caches, no child has to.
    build(harness.save(torch.relu, [torch.ones(2)], options.via), [torch.ones(2)], options)
    lowered_names()
    derived_names()
    gc.freeze()
    jobs = []
    for job in finished_jobs(ops, options):
        report(job, options)
        jobs.append(job)
    report_skips(jobs)
    totals = Counter(status for job in jobs for status, _, _ in job.verdicts)
    print(f"total: {summary(totals)}")
    if totals["ok"] < options.at_least:
        sys.exit(f"fewer than {options.at_least} samples are ok")
    return int(any(totals[status] for status in FAILURES))


if __name__ == "__main__":
    sys.exit(main())
