"""The inputs of an ONNX file, under the names that the PyTorch model has for them."""

from typing import NamedTuple

from onnx import GraphProto
from xdsl.dialects.builtin import ModuleOp

from ...frontends.onnx.types import DTYPES
from ...ir import program
from ...ir.sizes import Shape, parse_dim
from ...ir.specs import Spec
from ...ir.types import TensorInfo
from ...support.diagnostics import CompileError
from ...support.dtypes import DType
from ...transforms.torch.specialize.entry.spec_names import is_below, name_specs
from ..samples import Port


class Interface(NamedTuple):
    ports: list[Port]
    states: list[str]
    returned: dict[str, str]
    """The output that gives back each piece of state, and each argument that the model changes."""


def read_interface(graph: GraphProto, module: ModuleOp, frozen: list[Spec]) -> Interface:
    arguments = program.input_names(program.main_function(module))
    stems = {
        port.name.removesuffix(".next"): port.name for port in graph.output if port.name.endswith(".next")
    }
    changed = {name for name in stems if any(is_below(name, each) for each in arguments)}
    states = [port.name for port in graph.input if port.name in stems and port.name not in changed]
    returned = {name: output for name, output in stems.items() if name in changed or name in states}
    return Interface(_ports(graph, module, frozen, states), states, returned)


def _ports(graph: GraphProto, module: ModuleOp, frozen: list[Spec], states: list[str]) -> list[Port]:
    """The graph's inputs, which become the module's specs. One with a foreign name goes by position."""
    main, defaults = program.main_function(module), {each.name for each in graph.initializer}
    inputs = [port for port in graph.input if port.name in states or port.name not in defaults]
    specs: list[Spec] = []
    for port in inputs:
        tensor = port.type.tensor_type
        dtype = DTYPES.get(tensor.elem_type)
        if dtype is None or dtype is DType.BF16:
            raise CompileError(f"cannot pass '{port.name}' to ONNX Runtime, since NumPy has no type for it")
        shape: Shape = tuple(
            x.dim_value if x.HasField("dim_value") else parse_dim(x.dim_param) for x in tensor.shape.dim
        )
        known = port.name in states or any(is_below(port.name, name) for name in program.input_names(main))
        specs.append(Spec(port.name if known else "", TensorInfo(dtype, shape)))
    if clash := {spec.name for spec in frozen} & {spec.name for spec in specs}:
        raise CompileError(f"'{min(clash)}' is an input of the ONNX model, so it was not frozen")
    specs = name_specs(main, [*specs, *frozen], program.specs(module, program.RECORDED))[: len(specs)]
    if not program.specs(module):
        program.put(module, program.SPECS, [str(x) for x in specs if x.name not in defaults])
    return [
        Port(
            spec.name,
            port.name,
            spec.info.dtype,
            spec.info.shape or (),
            port.name in defaults,
            _rows(graph, port.name),
        )
        for spec, port in zip(specs, inputs)
        if spec.info
    ]


def _rows(graph: GraphProto, name: str) -> int | None:
    """The length of the shortest embedding table that an input is looked up in."""
    tables, aliases, found = {each.name: each.dims for each in graph.initializer}, {name}, list[int]()
    for node in graph.node:
        if node.op_type in ("Reshape", "Cast", "Identity") and aliases.intersection(node.input[:1]):
            aliases.update(node.output)
        elif node.op_type == "Gather" and aliases.intersection(node.input[1:]):
            by_row = not any(attribute.i for attribute in node.attribute)
            found += tables.get(node.input[0], [])[:by_row]
    return min(found, default=None)
