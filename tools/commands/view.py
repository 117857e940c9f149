"""Write one offline web page that shows, for each module, its source lines, its aten ops and the ONNX nodes
that they become, and what each pass changes. A model that does not convert is shown as far as it gets.

The page quotes the model's source, from the file or from .py files on this machine, and names its paths.

example:
  torchdown view model.pt --input 'f32[batch,3,224,224]' -o page.html
"""

import argparse
import sys
from pathlib import Path

from ...backend import files
from ...support.diagnostics import printable
from .. import api, options
from ..console import complain
from ..surroundings import guarded
from ..viewer import gather, render


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a .pt, .pt2, Caffe2 net, .onnx or .mlir file")
    parser.add_argument(
        "-o", "--output", metavar="PAGE", help="default: MODEL with the suffix .html; - is stdout"
    )
    options.add_model_options(parser)


def run(args: argparse.Namespace) -> int:
    source = api.to_source(sys.stdin.buffer if args.model == "-" else args.model)
    module = api.load(source, **options.model_options(args))
    default = Path("model" if args.model == "-" else args.model).with_suffix(".html")
    output = sys.stdout.buffer if args.output == "-" else Path(args.output or default)
    given = [source.path, args.init_net, *(args.weights or ()), *(args.plugins or ())]
    files.check_output(output, [*filter(None, given), *api.weight_files(module)])
    with guarded("view"):
        content = gather(module, source)
        files.write_bytes(output, render(content).encode())
    if content["error"]:
        complain("warning", f"the page ends where the conversion stops: {content['error']}")
    if not files.is_stream(output):
        print(printable(f"wrote {output}"))
    return 0
