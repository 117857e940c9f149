"""The whole file: `main`, the function `defaults` if inputs have any, and the weights."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from xdsl.dialects.builtin import ModuleOp

from ...ir import program
from ...ir.tensors import tensor_data
from ...support.diagnostics import CompileError, blaming, warn
from ...targets import iree
from .. import files
from ..names import wanted_input_names, wanted_output_names
from .function import Body, Value, typed, types_of
from .literals import Literals
from .spelling import quoted


def write_torch_mlir(
    module: ModuleOp, output: files.Output, *, source_paths: bool = False, protected: Iterable[Path] = ()
) -> None:
    files.check_output(output, protected)
    with blaming("the writer of torch-mlir"):
        main = program.main_function(module)
        if blockers := iree.blockers(main):
            raise CompileError(*blockers).reworded(after="; run to-torch-mlir first")
        if program.METADATA in module.attributes:
            warn("--metadata is for an ONNX file, and has no effect on torch-mlir's dialect")
        literals = Literals()
        lines = [*_main(module, Body(literals, source_paths)), *_defaults(module, Body(literals, False))]
        with files.replacing(output) as temporary, temporary.open("wb") as file:
            file.write("".join(["module {\n", *(f"  {line}\n" for line in lines), "}\n"]).encode())
            file.writelines(literals.section())


def _main(module: ModuleOp, body: Body) -> Iterator[str]:
    main = program.main_function(module)
    inputs = wanted_input_names(module)
    arguments = [body.define(each) for each in main.body.block.args]
    results = body.write(main.body.block)
    ports = _names("inputs", inputs), _names("outputs", wanted_output_names(module, inputs))
    return _function("main", arguments, body, results, [*ports, *iree.REGION_ATTRIBUTES])


def _defaults(module: ModuleOp, body: Body) -> Iterator[str]:
    """A function has no optional arguments, so the caller gets their saved values from here."""
    main = program.main_function(module)
    saved = program.pairs(main, "defaults")
    names = zip(program.input_names(main), wanted_input_names(module))
    found = {name: data for stored, name in names if (data := tensor_data(saved.get(stored)))}
    if found:
        results = [body.tensor(data, name) for name, data in found.items()]
        yield from _function("defaults", [], body, results, [_names("outputs", found)])


def _names(kind: str, names: Iterable[str]) -> str:
    return f"torchdown.{kind} = [{', '.join(map(quoted, names))}]"


def _function(
    name: str, arguments: Sequence[Value], body: Body, results: Sequence[Value], attributes: Sequence[str]
) -> Iterator[str]:
    declared = ", ".join(f"{each.name}: {each.type}" for each in arguments)
    yield f"func.func @{name}({declared}) -> ({types_of(results)}) attributes {{{', '.join(attributes)}}} {{"
    yield from (f"  {line}" for line in body.lines)
    yield f"  return{typed(results)}"
    yield "}"
