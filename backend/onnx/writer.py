"""Writes a module of onnx ops to an ONNX file."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from xdsl.dialects.builtin import ModuleOp

from ...dialects import onnx
from ...ir import program
from ...ir.op import yielded
from ...support.diagnostics import CompileError, blaming
from .. import files
from ..files import Output
from . import file_parts
from .check import check_model
from .declared import written_type
from .model import Model, build_model
from .stream import Progress, write_pieces


@dataclass(frozen=True)
class Summary:
    """What was written. `inputs` and `outputs` map names to types such as `f32[batch,3]`.

    `states` are the inputs that are state, and `optional` those that have a default. `checks` says what
    the file requires of its inputs when it runs.
    """

    inputs: dict[str, str]
    outputs: dict[str, str]
    states: tuple[str, ...]
    optional: tuple[str, ...]
    nodes: int
    opset: int
    size: int
    data_file: Path | None
    checks: tuple[str, ...] = ()


@blaming("writing")
def write_onnx(
    module: ModuleOp,
    output: Output,
    *,
    external_data: bool = False,
    source_paths: bool = False,
    protected: Iterable[Path] = (),
    progress: Progress | None = None,
) -> Summary:
    """Write the model, and `OUTPUT.data` on request or above 2 GB. No `protected` file is overwritten."""
    protected = list(protected)
    files.check_output(output, protected)
    model = build_model(module, source_paths=source_paths)
    check_model(model, module)
    pieces, data = file_parts.lay_out(model)
    data_file = None
    if external_data or file_parts.size_of(pieces) > file_parts.LARGEST_FILE:
        if not isinstance(output, Path) or files.is_stream(output):
            raise CompileError(
                "the weights go into a .data file beside the model, so the output must be a path"
            )
        target = files.behind_links(output)
        data_file = target.with_name(f"{target.name}.data")
        pieces, data = file_parts.lay_out(model, data_file.name)
        if file_parts.size_of(pieces) > file_parts.LARGEST_FILE:
            raise CompileError("the graph exceeds the 2 GB of an ONNX file even without its weights")
    if data and data_file is not None and isinstance(output, Path):
        files.check_output(data_file, protected)
        link = _link_to_data(output, data_file, protected)
        with files.reporting(data_file):
            _write_pair(model, output, data_file, pieces, data, progress)
            if link is not None:
                files.point(link, data_file)
    else:
        with files.replacing(output) as temporary:
            write_pieces(temporary, pieces, progress)
    return _summary(module, model, file_parts.size_of([*pieces, *data]), data_file if data else None)


def _link_to_data(output: Path, data_file: Path, protected: list[Path]) -> Path | None:
    """Where a link to the data is missing: a runtime looks for it beside the path that it was given."""
    link = output.with_name(data_file.name)
    if os.path.realpath(link) == os.path.realpath(data_file):
        return None
    if os.path.lexists(link) and link.name != f"{output.name}.data":
        raise CompileError(
            f"{output} is a link, and through it the unrelated {link} would be read as the weights; "
            f"move that file, or write to {files.behind_links(output)}"
        )
    files.check_output(link, protected)
    return link


def _write_pair(
    model: Model,
    output: Path,
    data_file: Path,
    pieces: list[file_parts.Piece],
    data: list[file_parts.Piece],
    progress: Progress | None,
) -> None:
    """Two files cannot be replaced in one step. So that the model on disk matches its data at every
    moment, an interim model, which refers to the new data by its temporary name, bridges the change."""
    new_data = files.new_file_beside(data_file)
    in_use = False
    try:
        write_pieces(new_data, data, progress)
        with files.alone_in(data_file.parent), files.replacing(output) as final:
            write_pieces(final, pieces)
            if data_file.exists():
                with files.replacing(output) as interim:
                    write_pieces(interim, file_parts.lay_out(model, new_data.name)[0])
                    in_use = True
                files.link_or_copy(new_data, data_file)
            else:
                new_data.replace(data_file)
        in_use = False
    finally:
        if not in_use:
            new_data.unlink(missing_ok=True)


def port_types(module: ModuleOp, model: Model) -> tuple[dict[str, str], dict[str, str]]:
    """Of the inputs and of the outputs, by name."""
    body, graph = program.main_function(module).body.block, model.proto.graph
    inputs, outputs = (
        {port.name: written_type(port, x) for port, x in zip(ports, values)}
        for ports, values in ((graph.input, body.args), (graph.output, yielded(body)))
    )
    return inputs, outputs


def _summary(module: ModuleOp, model: Model, size: int, data_file: Path | None) -> Summary:
    inputs, outputs = port_types(module, model)
    optional = tuple(each.name for each in model.initializers if each.name in inputs)
    main = program.main_function(module)
    renamed = dict(zip(program.input_names(main), inputs))
    states = tuple(renamed.get(name, name) for name in program.names(main, "states"))
    opset, checks = onnx.opset_of(module), tuple(model.checks)
    return Summary(inputs, outputs, states, optional, model.node_count, opset, size, data_file, checks)
