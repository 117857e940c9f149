"""A module of onnx ops as an ONNX model, less the elements of its initializers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from onnx import FunctionProto, GraphProto, ModelProto, helper
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Operation, SSAValue

from ...dialects import onnx
from ...ir import program
from ...ir.op import ConstantBase, yielded
from ...ir.scopes import blocker_at, calls_of, root_scope, scope_of
from ...ir.size_names import SizeNames
from ...ir.tensors import tensor_data
from ...ir.types import tensor_info
from ...support.diagnostics import CompileError
from ...support.dtypes import DType
from ...support.protobuf_text import merge_text
from ..names import wanted_input_names, wanted_output_names
from . import protos
from .declared import restore_declarations
from .graph import GraphWriter, ModelState
from .hints import type_hints
from .initializers import Initializer, merge_constants


@dataclass
class Model:
    proto: ModelProto
    initializers: list[Initializer]
    node_count: int
    checks: list[str]
    node_names: dict[Operation, str]


def build_model(module: ModuleOp, *, source_paths: bool = False) -> Model:
    main = program.main_function(module)
    local = [
        each for each in program.functions(module) if each is not main and onnx.OP_TYPE in each.attributes
    ]
    ops = list(main.body.walk())
    _refuse_leftovers([*ops, *(op for function in local for op in function.body.walk())])
    opset = onnx.opset_of(module)
    if (target := program.get(module, program.TARGET_OPSET, opset)) != opset:
        raise CompileError(
            f"opset {target} is asked for, but the ops are of opset {opset}; run -p onnx-legalize"
        )
    if program.AFTER in module.attributes:
        raise CompileError("the passes of --after have not run; they are part of -p to-onnx")
    root = next((scope.partition("/")[0] for op in ops if (scope := scope_of(op))), root_scope("main"))
    state = ModelState(
        opset, root, source_paths, SizeNames(module, invents=onnx.IR_VERSION not in module.attributes)
    )

    proto = ModelProto(producer_name="torchdown")
    proto.graph.name = calls_of(root)[0].class_name
    merge_text(program.get(module, onnx.REST), proto)
    if metadata := program.metadata(module):
        helper.set_model_props(proto, {each.key: each.value for each in proto.metadata_props} | metadata)
    initializers = _write_main(proto.graph, module, ops, state)
    if onnx.IR_VERSION in module.attributes:
        restore_declarations(proto.graph, module)
    for function in local:
        _write_function(proto.functions.add(), function, state)
    imports = {"": opset} | dict.fromkeys(sorted(state.domains - {""}), 1) | _stored_imports(module)
    for importer in (proto, *proto.functions):
        own = {each.domain for each in importer.opset_import}
        importer.opset_import.extend(
            helper.make_opsetid(*each) for each in imports.items() if each[0] not in own
        )
    proto.ir_version = _ir_version(module, proto)
    return Model(proto, initializers, state.node_count, list(dict.fromkeys(state.checks)), state.named)


def _refuse_leftovers(ops: list[Operation]) -> None:
    message = "is not an onnx op, so it cannot be written; lower it with -p to-onnx"
    left = [op for op in ops if not op.name.startswith("onnx.") and not isinstance(op, ReturnOp)]
    if left:
        raise CompileError(*(blocker_at(op, message) for op in left))


def _write_main(
    graph: GraphProto, module: ModuleOp, ops: list[Operation], state: ModelState
) -> list[Initializer]:
    main, writer = program.main_function(module), GraphWriter(state)
    block = main.body.block
    results = yielded(block)
    if not results:
        raise CompileError("the model returns no tensor or number, and an ONNX graph needs an output")
    stored = program.input_names(main)
    inputs = writer.taken.fresh_all([name or "input" for name in wanted_input_names(module)])
    writer.names.update(zip(block.args, inputs))

    outputs = _name_outputs(wanted_output_names(module, inputs), results, writer)

    # The subgraph of an unknown operator may be unable to see the values around it.
    closed = {inner for op in ops if isinstance(op, onnx.CustomOp) for inner in op.walk()}
    used = (op for op in ops if isinstance(op, ConstantBase) and op.result.first_use and op not in closed)
    constants, of_value = merge_constants(used)
    for constant, name in zip(
        constants, writer.taken.fresh_all([each.name or "const" for each in constants])
    ):
        constant.name = name
    writer.names.update((value, constant.name) for value, constant in of_value.items())

    lenient = onnx.IR_VERSION in module.attributes  # The model came without ranks, and may leave so.
    for ports, old_names, names, values, size_name in (
        (graph.input, stored, inputs, block.args, state.sizes.of_input),
        (graph.output, program.output_names(main), outputs, results, state.sizes.of),
    ):
        declared = {port.name: port for port in ports}
        del ports[:]
        for old_name, name, value in zip(old_names, names, values):
            type = value.type
            if (info := tensor_info(type)) is not None and info.shape is None and not lenient:
                if (
                    ports is graph.input
                    or state.opset not in program.OPSETS_WITH_OPTIONAL
                    or info.dtype is DType.BF16
                ):
                    raise _unknown_rank(name, value.owner)
                type = onnx.OptionalType(type)  # The one kind of output that need not declare a rank.
                writer.returned_as_optional.add(value)
            ports.append(protos.port(name, type, declared.get(old_name), partial(size_name, name)))
    for port, old_name, _ in zip(graph.input, stored, program.names(module, program.INPUT_NAMES)):
        if port.name != old_name and onnx.FORMER_NAME_KEY not in (x.key for x in port.metadata_props):
            port.metadata_props.add(key=onnx.FORMER_NAME_KEY, value=old_name)
    writer.write(graph, block, outputs, state.root_scope)
    if not lenient:
        stated = {each.name for each in graph.value_info}
        graph.value_info.extend(hint for hint in type_hints(block, writer.names) if hint.name not in stated)
    return [*_defaults(main, dict(zip(reversed(stored), reversed(inputs)))), *constants]


def _name_outputs(wanted: list[str], results: Sequence[SSAValue], writer: GraphWriter) -> list[str]:
    """An input that is returned under its own name is the only output that may share a name."""
    passed = {name: index for index, name in enumerate(wanted) if writer.names.get(results[index]) == name}
    others = [index for index, name in enumerate(wanted) if passed.get(name) != index]
    fresh = dict(zip(others, writer.taken.fresh_all([wanted[index] for index in others])))
    return [fresh.get(index, name) for index, name in enumerate(wanted)]


def _unknown_rank(name: str, owner: object) -> CompileError:
    opsets = program.OPSETS_WITH_OPTIONAL
    message = (
        f"the rank of '{name}' is not known, and ONNX needs it; give fixed sizes in --input "
        "where the rank depends on them, as it does after squeeze, reshape the result in the model, "
        f"or take an opset from {opsets[0]} to {opsets[-1]}"
    )
    return CompileError(blocker_at(owner, message) if isinstance(owner, Operation) else message)


def _defaults(main: FuncOp, inputs: dict[str, str]) -> list[Initializer]:
    defaults: list[Initializer] = []
    for name, value in program.pairs(main, "defaults").items():
        if name not in inputs or (data := tensor_data(value)) is None:
            raise CompileError(f"the default for '{name}' must be a tensor, and belong to an input")
        defaults.append(Initializer(inputs[name], protos.tensor_header(data), data))
    return defaults


def _stored_imports(module: ModuleOp) -> dict[str, int]:
    imports = program.pairs(module, onnx.IMPORTS)
    if not all(isinstance(version, int) for version in imports.values()):
        raise CompileError(f"the versions in {onnx.IMPORTS} must be integers")
    return imports


def _write_function(proto: FunctionProto, function: FuncOp, state: ModelState) -> None:
    proto.name, proto.domain = (str(program.get(function, key, "")) for key in (onnx.OP_TYPE, onnx.DOMAIN))
    if overload := program.get(function, onnx.OVERLOAD):
        proto.overload = str(overload)
    merge_text(program.get(function, onnx.REST), proto)
    state.domains.add(proto.domain)
    writer, block = GraphWriter(state), function.body.block
    proto.input.extend(writer.taken.fresh(f"input_{argument.index}") for argument in block.args)
    writer.names.update(zip(block.args, proto.input))
    outputs = [writer.taken.fresh(f"output_{index}") for index in range(len(yielded(block)))]
    proto.output.extend(writer.write(proto, block, outputs, scope_of(function) or state.root_scope))


def _ir_version(module: ModuleOp, proto: ModelProto) -> int:
    """The lowest that fits, so that old runtimes load old opsets. They skip the metadata of nodes."""
    stored = program.get(module, onnx.IR_VERSION)
    for_opset = helper.OP_SET_ID_VERSION_MAP.get(("ai.onnx", onnx.opset_of(module)), 0)
    needs = [4, stored if isinstance(stored, int) else for_opset]  # From 4, initializers need not be inputs.
    needs += [
        10 if function.overload else 9 if function.attribute_proto else 8 for function in proto.functions
    ]
    return max(needs)
