"""Show a model's methods, recorded shapes, state, modules and operators, what blocks its conversion,
and a `convert` command line to edit. It needs no --input, but can tell more with it.

examples:
  torchdown inspect model.pt
  torchdown inspect model.pt --input 'f32[batch,3,224,224]' --json
"""

import argparse
import json
import sys

from ...support.diagnostics import printable
from .. import api, options
from ..inspection import inspect
from ..inspection.report import report_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a .pt, .pt2, Caffe2 net, .onnx or .mlir file")
    parser.add_argument("--json", action="store_true", help="print the report as JSON, with nothing left out")
    options.add_model_options(parser)


def run(args: argparse.Namespace) -> int:
    source = api.to_source(sys.stdin.buffer if args.model == "-" else args.model)
    words = [word for word in args.words[1:] if len(word) < 3 or not "--json".startswith(word)]
    report = inspect(source, options.model_options(args), ["torchdown", "convert", *words])
    print(json.dumps(report, indent=2) if args.json else printable(report_text(args.model, report)))
    return 0
