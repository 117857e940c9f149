"""What `-t` can name. A writer imports its back end late, since most runs need none."""

import io
from collections.abc import Callable
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp

from ...backend import files
from .. import options
from .output import Output


class Writer(NamedTuple):
    write: Callable[[ModuleOp, Output], None]
    is_text: bool = False
    """Text goes through `Output.write_text`, and can be written piece by piece."""


def _write_mlir(module: ModuleOp, output: Output) -> None:
    output.write_text(output.text_of(module))


def _write_onnx(module: ModuleOp, output: Output) -> None:
    from ...backend.onnx.writer import write_onnx

    write_onnx(module, output.target, protected=output.protected, **options.writer_options(output.args))


def _write_netdef(module: ModuleOp, output: Output) -> None:
    from ...backend.netdef import netdef_bytes

    files.write_bytes(output.target, netdef_bytes(module))


def _write_results(module: ModuleOp, output: Output) -> None:
    from .running import write_results

    write_results(module, output)


def _write_torch_mlir(module: ModuleOp, output: Output) -> None:
    from ...backend.torch_mlir.writer import write_torch_mlir

    piece = io.BytesIO() if output.args.split_input_file else None  # Otherwise the weights are streamed.
    write_torch_mlir(
        module, piece or output.target, source_paths=output.args.source_paths, protected=output.protected
    )
    if piece:
        output.write_text(piece.getvalue().decode())


WRITERS = {
    "mlir": Writer(_write_mlir, is_text=True),
    "onnx": Writer(_write_onnx),
    "netdef": Writer(_write_netdef),
    "results": Writer(_write_results, is_text=True),
    "torch-mlir": Writer(_write_torch_mlir, is_text=True),
}
