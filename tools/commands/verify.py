"""Run a model in PyTorch and its conversion in ONNX Runtime, and compare every output.

On a mismatch it names the first module whose result diverges, and exits with 1.
Unlike converting, this loads the model with PyTorch, which can run code that the file contains:
verify only files that you trust. It needs `pip install torch onnxruntime`.
MODEL may also be an ONNX file, or IR, which the interpreter runs. Neither needs PyTorch.

Without --data it uses the example inputs that a .pt2 holds, and generated ones: at the recorded
sizes, and at several others for each symbol, down to 0. Types come from the ONNX file, so --input is
needed only to repeat frozen arguments, or to suggest sizes. Repeat --mode, --outputs and --no-checks too.
With --extract, --input and --data describe the whole model. Where an output is beyond the default
tolerance, PyTorch runs again in f64, which tells whether that is only rounding.
The samples are also run as successive calls of one model, and each output NAME.next is compared.
The gradients of --grad are compared with those of autograd.

After --dtype or --quantize, which the ONNX file records, it verifies the conversion without them. Then it
tells what they cost at the outputs, ranks the modules by the error that each adds, and tries an --except.

examples:
  torchdown verify model.pt model.onnx
  torchdown verify model.pt model.onnx --input sr=16000 --data inputs.npz
  torchdown verify model.pt --input 'f32[batch,3,224,224]'
  torchdown verify model.onnx optimised.onnx
  torchdown verify model.pt2 --quantize int8 --data inputs.npz
"""

import argparse
import math
from pathlib import Path

from ...support.diagnostics import CompileError, printable
from .. import options

_TOP = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model", metavar="MODEL", help="a .pt or .pt2 file, or .onnx or .mlir, which need no PyTorch"
    )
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
    group.add_argument(
        "--calls",
        type=_count,
        metavar="N",
        help="the successive calls to compare (default: up to 130 for a model with state)",
    )
    group.add_argument("--seed", type=int, default=0, metavar="N", help="for generated inputs (default: 0)")


def run(args: argparse.Namespace) -> int:
    require_verifiable(args)
    return verify(args, args.converted, is_fresh=False)


def require_verifiable(args: argparse.Namespace) -> None:
    from ..verifying import require_installed

    if args.model == "-" or Path(args.model).is_fifo():
        raise CompileError("verifying reads the model several times, so it must be a file")
    require_installed(Path(args.model))


def verify(args: argparse.Namespace, converted: Path | None, *, is_fresh: bool, quiet: bool = False) -> int:
    """The exit status. A `quiet` report is printed only on a mismatch."""
    from .. import verifying
    from ..tolerance import Tolerance
    from ..verification.report import Reporter

    found = verifying.compare(
        args.model,
        converted,
        options.model_options(args),
        Reporter() if quiet else Reporter(_say),
        data=args.data,
        tolerance=Tolerance(args.rtol, args.atol),
        max_error=args.max_error,
        top=_TOP if args.top is None else args.top,
        calls=args.calls,
        seed=abs(args.seed),
        is_fresh=is_fresh,
    )
    for line in found.lines if quiet and not found else ():
        _say(line)
    return 0 if found else 1


def _say(line: str) -> None:
    print(printable(line), flush=True)
