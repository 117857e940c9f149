"""Convert a model to ONNX, or say why that cannot be done exactly.

examples:
  torchdown convert model.pt2
  torchdown convert bert.pt --input 'ids:i64[batch,seq]' --input 'mask:i64[batch,seq]' -o bert.onnx
  torchdown convert predict_net.pb --init-net init_net.pb --input 'f32[n,3,224,224]'
"""

import argparse
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from ...backend.files import is_stream
from ...support.diagnostics import BlockerKind, CompileError, printable
from .. import api, options
from ..console import ProgressBar, size_text
from . import verify

if TYPE_CHECKING:
    from ...backend.onnx.writer import Summary


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a .pt, .pt2, Caffe2 net, .onnx or .mlir file")
    parser.add_argument(
        "-o", "--output", metavar="OUT", help="default: MODEL with the suffix .onnx; - is stdout"
    )
    parser.add_argument("-q", "--quiet", action="store_true", help="print only warnings and errors")
    parser.add_argument(
        "--verify",
        action="store_true",
        help="then compare the result with PyTorch; unlike converting, this loads the model with PyTorch",
    )
    options.add_model_options(parser)
    options.add_writer_options(parser)
    verify.add_comparison_options(parser)


def run(args: argparse.Namespace) -> int:
    model = sys.stdin.buffer if args.model == "-" else Path(args.model)
    output = sys.stdout.buffer if args.output == "-" else Path(args.output or default_output(args.model))
    if args.verify:
        verify.require_verifiable(args)
        if is_stream(output):
            raise CompileError("--verify reads the result back, so the output must be a file")
    elif args.data or args.rtol is not None or args.atol is not None:
        raise CompileError("--data, --rtol and --atol are for verifying; add --verify")
    elif args.max_error is not None or args.top is not None or args.calls is not None:
        raise CompileError("--max-error, --top and --calls are for verifying; add --verify")
    try:
        with ProgressBar() as progress:
            chosen = options.model_options(args) | options.writer_options(args)
            summary = api.convert(model, output, progress=progress, **chosen)
    except CompileError as error:
        raise with_command_line(error, args.words) from None
    if not args.quiet:
        name = output if isinstance(output, Path) else "stdout"
        print(printable(_describe(summary, str(name))), file=sys.stderr if is_stream(output) else sys.stdout)
    if args.verify and isinstance(output, Path):
        return verify.verify(args, output, is_fresh=True, quiet=args.quiet)
    return 0


def default_output(model: str) -> Path:
    path = Path(model if Path(model).name not in ("", "-", "..") else "model")
    return path.with_suffix(".opt.onnx" if path.suffix.lower() == ".onnx" else ".onnx")


def with_command_line(error: CompileError, words: list[str]) -> CompileError:
    """Add a command line to a refusal that asks for specs."""
    asking = [each for each in error.blockers if each.kind is BlockerKind.NEEDS_SPEC]
    specs = [spec for each in asking for spec in each.specs if spec not in words]
    if not specs:
        return error
    flags = [word for spec in specs for word in ("--input", spec)]
    flags += ["--mode", "eval"] * any(each.kind is BlockerKind.NEEDS_MODE for each in error.blockers)
    command = shlex.join(["torchdown", *words, *flags])
    return CompileError(*error.blockers, f"edit the types and sizes, and run:\n    {command}")


def _describe(summary: "Summary", name: str) -> str:
    written = f"{name} and {summary.data_file}" if summary.data_file else name
    nodes = f"{summary.nodes} node{'s' * (summary.nodes != 1)}"
    lines = [f"wrote {written}: opset {summary.opset}, {nodes}, {size_text(summary.size)}"]
    for port, type in summary.inputs.items():
        notes = [f"state: feed {port}.next back in"] * (port in summary.states)
        notes += ["has a default"] * (port in summary.optional)
        lines.append(f"  input  {port}: {type}" + (f"  ({'; '.join(notes)})" if notes else ""))
    lines += [f"  output {port}: {type}" for port, type in summary.outputs.items()]
    lines += [f"  check  {check}" for check in summary.checks]
    return "\n".join(lines)
