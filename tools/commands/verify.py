"""Run a model in PyTorch and its conversion in ONNX Runtime, and compare every output.

On a mismatch it names the first module whose result diverges, and exits with 1.
Unlike converting, this loads the model with PyTorch, which can run code that the file contains:
verify only files that you trust. It needs `pip install torch onnxruntime`.

Without --data it uses the example inputs that a .pt2 holds, and generated ones: at the recorded
sizes, and at several others for each symbol. Types come from the ONNX file, so --input is needed
only to repeat frozen arguments, or to suggest sizes. Repeat --mode, --outputs and --no-checks too.
The samples are also run as successive calls of one model, and each output NAME.next is compared.
The gradients of --grad are compared with those of autograd.

After --dtype or --quantize, which the ONNX file records, it verifies the conversion without them. Then it
tells what they cost at the outputs, ranks the modules by the error that each adds, and tries an --except.
For that, MODEL may be an ONNX file too, which needs no PyTorch.

examples:
  torchdown verify model.pt model.onnx
  torchdown verify model.pt model.onnx --input sr=16000 --data inputs.npz
  torchdown verify model.pt --input 'f32[batch,3,224,224]'
  torchdown verify model.pt2 --quantize int8 --data inputs.npz
"""

import argparse
import math
import tempfile
import warnings
from importlib.util import find_spec
from pathlib import Path

from ...frontends.detect import Format, detect_format
from ...support.diagnostics import CompileError, ConversionWarning, printable
from .. import api, options

_TOP = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a .pt or .pt2 file, or .onnx for a changed precision")
    parser.add_argument(
        "converted", metavar="OUT.onnx", nargs="?", type=Path, help="default: convert MODEL afresh"
    )
    add_comparison_options(parser)
    options.add_model_options(parser)


def _bound(text: str) -> float:
    try:
        if 0 <= float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"expected a number such as 1e-3, not {text!r}")


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a whole number, not {text!r}")
    return int(text)


def add_comparison_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("verifying")
    group.add_argument(
        "--data",
        metavar="FILE.npz",
        action="append",
        type=Path,
        help="inputs to run on, by name or in order; repeatable",
    )
    group.add_argument("--rtol", type=_bound, help="the relative tolerance (default: 1e-3 for f32)")
    group.add_argument("--atol", type=_bound, help="the absolute tolerance (default: 1e-6 for f32)")
    group.add_argument(
        "--max-error",
        type=_bound,
        metavar="SHARE",
        help="for a changed precision: the largest error, as a share of an output's signal (default: 0.7)",
    )
    group.add_argument(
        "--top",
        type=_count,
        metavar="N",
        help=f"for a changed precision: the modules to list, or 0 to rank none (default: {_TOP})",
    )
    group.add_argument("--seed", type=int, default=0, metavar="N", help="for generated inputs (default: 0)")


def run(args: argparse.Namespace) -> int:
    require_verifiable(args, is_fresh=args.converted is None)
    if args.converted is not None:
        return verify(args, args.converted, is_fresh=False)
    with tempfile.TemporaryDirectory() as folder:
        api.convert(args.model, converted := Path(folder, "model.onnx"), **options.model_options(args))
        return verify(args, converted, is_fresh=True)


def require_verifiable(args: argparse.Namespace, *, is_fresh: bool = True) -> None:
    _require_installed("onnxruntime")
    if args.extract:
        raise CompileError("PyTorch runs only the whole model; verify it without --extract")
    if args.model == "-" or Path(args.model).is_fifo():
        raise CompileError("verifying reads the model several times, so it must be a file")
    found, is_changed = detect_format(api.to_source(args.model)), bool(args.dtype or args.quantize)
    if found in (Format.TORCHSCRIPT, Format.EXPORTED):
        _require_installed("torch")
    elif found is not Format.ONNX or (is_fresh and not is_changed):
        raise CompileError(
            f"{args.model} is {found.value}, which PyTorch cannot run; give a .pt or .pt2 file"
            + ", or --dtype or --quantize to see what that costs" * (found is Format.ONNX)
        )


def _require_installed(package: str) -> None:
    if find_spec(package) is None:
        raise CompileError(
            f"verifying needs PyTorch and ONNX Runtime, and cannot find {package}; "
            "install them with: pip install torch onnxruntime"
        )


def verify(args: argparse.Namespace, converted: Path, *, is_fresh: bool, quiet: bool = False) -> int:
    """The exit status. A `quiet` report is printed only on a mismatch."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module=r"torch(ao)?\b")
        if is_fresh:  # The conversion has given them.
            warnings.simplefilter("ignore", ConversionWarning)
        try:
            from ..verification.job import Job, Tolerance
        except ImportError as error:
            raise CompileError(f"cannot import ONNX Runtime: {error}") from None

        held: list[str] = []
        job = Job(
            Path(args.model),
            converted,
            is_fresh,
            options.model_options(args),
            args.data or (),
            abs(args.seed),
            Tolerance(args.rtol, args.atol),
            args.max_error,
            _TOP if args.top is None else args.top,
            held.append if quiet else _say,
        )
        if job.run():
            return 0
    for line in held:
        _say(line)
    return 1


def _say(line: str) -> None:
    print(printable(line), flush=True)
