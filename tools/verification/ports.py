"""The inputs of an ONNX file, under the names that the PyTorch model has for them."""

from collections.abc import Sequence
from typing import NamedTuple

from onnx import GraphProto, ValueInfoProto
from xdsl.dialects.builtin import ModuleOp

from ...analysis.usual_float import usual_float
from ...dialects.onnx import FORMER_NAME_KEY
from ...frontends.onnx.types import DTYPES
from ...ir import program
from ...ir.sizes import parse_dim
from ...ir.specs import Spec
from ...ir.types import TensorInfo
from ...support.diagnostics import CompileError
from ...transforms.torch.specialize.entry.spec_names import is_below, name_specs
from ..samples import Port


class Interface(NamedTuple):
    ports: list[Port]
    states: list[str]
    returned: dict[str, str]
    """The output that gives back each piece of state, and each argument that the model changes."""


def former_names(graph: GraphProto) -> dict[str, str]:
    """What the model calls each input of the graph, which `--input-names` may have renamed."""
    return {
        port.name: next((x.value for x in port.metadata_props if x.key == FORMER_NAME_KEY), port.name)
        for port in graph.input
    }


def partners(names: Sequence[str], others: Sequence[str]) -> dict[str, str]:
    """Equal names go together, and the rest in their order."""
    rest = iter([name for name in others if name not in names])
    return {name: other for name in names if (other := name if name in others else next(rest, ""))}


def read_interface(graph: GraphProto, module: ModuleOp, frozen: list[Spec]) -> Interface:
    arguments = program.input_names(program.main_function(module))
    former = former_names(graph)
    following = (port.name.removesuffix(".next") for port in graph.output if port.name.endswith(".next"))
    stems = {former.get(name, name): f"{name}.next" for name in following}
    changed = {name for name in stems if any(is_below(name, each) for each in arguments)}
    states = [name for name in former.values() if name in stems and name not in changed]
    returned = {name: output for name, output in stems.items() if name in changed or name in states}
    return Interface(_ports(graph, module, frozen, states), states, returned)


def _ports(graph: GraphProto, module: ModuleOp, frozen: list[Spec], states: list[str]) -> list[Port]:
    """The graph's inputs, which become the module's specs. One with a foreign name goes by position."""
    main, defaults = program.main_function(module), {each.name for each in graph.initializer}
    former = former_names(graph)
    inputs = [port for port in graph.input if former[port.name] in states or port.name not in defaults]
    specs: list[Spec] = []
    for port in inputs:
        name = former[port.name]
        known = name in states or any(is_below(name, each) for each in program.input_names(main))
        specs.append(Spec(name if known else "", _info(port)))
    if clash := {spec.name for spec in frozen} & {spec.name for spec in specs}:
        raise CompileError(f"'{min(clash)}' is an input of the ONNX model, so it was not frozen")
    specs = name_specs(main, [*specs, *frozen], program.specs(module, program.RECORDED))[: len(specs)]
    if not program.specs(module):
        program.put(
            module, program.SPECS, [str(x) for x, port in zip(specs, inputs) if port.name not in defaults]
        )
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


def own_ports(graph: GraphProto) -> list[Port]:
    """For a graph that has no PyTorch model."""
    defaults = {each.name for each in graph.initializer}
    return [
        Port(x.name, x.name, _info(x).dtype, _info(x).shape or (), x.name in defaults, _rows(graph, x.name))
        for x in graph.input
    ]


def specs_before_change(graph: GraphProto, module: ModuleOp, *, is_retyped: bool) -> list[str]:
    """The specs that `module` was converted to `graph` with. `--dtype` may have changed their float types."""
    main, recorded = program.main_function(module), program.specs(module, program.RECORDED)
    given = name_specs(main, program.specs(module), recorded)
    frozen, dtypes = [x for x in given if x.info is None], {x.name: x.info.dtype for x in given if x.info}
    usual, specs = usual_float(module), list[Spec]()
    for port in (port for port in read_interface(graph, module, frozen).ports if not port.has_default):
        dtype = dtypes.get(port.name, usual) if is_retyped and port.dtype.is_float else port.dtype
        specs.append(Spec(port.name, TensorInfo(dtype, port.shape)))
    return [str(spec) for spec in (*specs, *frozen)]


def _info(port: ValueInfoProto) -> TensorInfo:
    tensor = port.type.tensor_type
    if (dtype := DTYPES.get(tensor.elem_type)) is None:
        raise CompileError(f"cannot pass '{port.name}' to ONNX Runtime, since NumPy has no type for it")
    if not tensor.HasField("shape"):
        raise CompileError(
            f"the ONNX model does not say what rank '{port.name}' has; "
            "give it one with `torchdown convert FILE --input SPEC`, and verify the result"
        )
    dims = (x.dim_value if x.HasField("dim_value") else parse_dim(x.dim_param) for x in tensor.shape.dim)
    return TensorInfo(dtype, tuple(dims))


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
