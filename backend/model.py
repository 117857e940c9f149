"""A module of onnx ops as an ONNX model, less the elements of its initializers."""

from dataclasses import dataclass
from typing import Any

from onnx import FunctionProto, GraphProto, ModelProto, helper
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Operation

from ..dialects import onnx, program
from ..dialects.base import ConstantBase, yielded
from ..dialects.diagnostics import Blocker, CompileError
from ..dialects.scopes import calls_of, root_scope, scope_of
from ..dialects.tensors import tensor_data
from ..dialects.types import tensor_info
from . import protos
from .graph import GraphWriter, ModelState
from .initializers import Initializer, merge_constants
from .names import wanted_output_names


@dataclass
class Model:
    proto: ModelProto
    initializers: list[Initializer]
    node_count: int


def build_model(module: ModuleOp, *, source_paths: bool = False) -> Model:
    main = program.main_function(module)
    local = [
        each for each in program.functions(module) if each is not main and onnx.OP_TYPE in each.attributes
    ]
    ops = list(main.body.walk())
    _refuse_leftovers([*ops, *(op for function in local for op in function.body.walk())])
    opset = onnx.opset_of(module)
    if (target := program.get(module, program.TARGET_OPSET, opset)) != opset:
        raise CompileError(f"opset {target} is asked for, but the ops are of opset {opset}; run -p to-onnx")
    root = next((scope.partition("/")[0] for op in ops if (scope := scope_of(op))), root_scope("main"))
    state = ModelState(opset, root, source_paths)

    proto = ModelProto(producer_name="torchdown")
    proto.graph.name = calls_of(root)[0].class_name
    protos.merge_text(program.get(module, onnx.REST), proto)
    initializers = _write_main(proto.graph, module, ops, state)
    for function in local:
        _write_function(proto.functions.add(), function, state)
    imports = {"": opset} | dict.fromkeys(sorted(state.domains - {""}), 1) | _stored_imports(module)
    for importer in (proto, *(function for function in proto.functions if not function.opset_import)):
        importer.opset_import.extend(helper.make_opsetid(*entry) for entry in imports.items())
    proto.ir_version = _ir_version(module, proto)
    return Model(proto, initializers, state.node_count)


def _refuse_leftovers(ops: list[Operation]) -> None:
    message = "is not an onnx op, so it cannot be written; lower it with -p to-onnx"
    left = [op for op in ops if not op.name.startswith("onnx.") and not isinstance(op, ReturnOp)]
    if left:
        raise CompileError(*(Blocker.at(op, message) for op in left))


def _write_main(
    graph: GraphProto, module: ModuleOp, ops: list[Operation], state: ModelState
) -> list[Initializer]:
    main, writer = program.main_function(module), GraphWriter(state)
    block = main.body.block
    results = yielded(block)
    if not results:
        raise CompileError("the model returns no tensor or number, and an ONNX graph needs an output")
    stored = program.input_names(main)
    inputs = writer.taken.fresh_all([name or "input" for name in stored])
    writer.names.update(zip(block.args, inputs))

    wanted = wanted_output_names(module, inputs)
    # An input that is returned under its own name is the only output that may share a name.
    passed = {wanted.index(name) for name, value in zip(wanted, results) if writer.names.get(value) == name}
    passed = {index for index in passed if writer.names.get(results[index]) == wanted[index]}
    fresh = iter(writer.taken.fresh_all([name for index, name in enumerate(wanted) if index not in passed]))
    outputs = [name if index in passed else next(fresh) for index, name in enumerate(wanted)]

    constants, of_value = merge_constants(
        op for op in ops if isinstance(op, ConstantBase) and op.result.first_use
    )
    for constant, name in zip(
        constants, writer.taken.fresh_all([each.name or "const" for each in constants])
    ):
        constant.name = name
    writer.names.update((value, constant.name) for value, constant in of_value.items())

    for ports, kind, names, values in (
        (graph.input, "input", inputs, block.args),
        (graph.output, "output", outputs, results),
    ):
        for name, value in zip(names, values):
            info = tensor_info(value.type)
            if info is not None and info.shape is None and onnx.IR_VERSION not in module.attributes:
                raise _unknown_rank(kind, name, value.owner)
            ports.append(protos.value_info(name, value.type))
    writer.write(graph, block, outputs, state.root_scope)
    return [*_defaults(main, dict(zip(reversed(stored), reversed(inputs)))), *constants]


def _unknown_rank(kind: str, name: str, owner: object) -> CompileError:
    message = (
        f"the rank of the {kind} '{name}' is not known, and ONNX needs it; give fixed sizes in --input "
        "where the rank depends on them, as it does after squeeze, or reshape the result in the model"
    )
    return CompileError(Blocker.at(owner, message) if isinstance(owner, Operation) else message)


def _pairs(op: Operation, attribute: str) -> list[tuple[str, Any]]:
    found = program.get(op, attribute, ())
    entries = found if found.__class__ is tuple else (None,)
    if not all(each.__class__ is tuple and len(each) == 2 and isinstance(each[0], str) for each in entries):
        raise CompileError(f"the attribute {attribute} must be a list of [name, value]")
    return list(found)


def _defaults(main: FuncOp, inputs: dict[str, str]) -> list[Initializer]:
    defaults: list[Initializer] = []
    for name, value in dict(_pairs(main, "defaults")).items():
        if name not in inputs or (data := tensor_data(value)) is None:
            raise CompileError(f"the default for '{name}' must be a tensor, and belong to an input")
        defaults.append(Initializer(inputs[name], protos.tensor_header(data), data))
    return defaults


def _stored_imports(module: ModuleOp) -> dict[str, int]:
    imports = dict(_pairs(module, onnx.IMPORTS))
    if not all(isinstance(version, int) for version in imports.values()):
        raise CompileError(f"the versions in {onnx.IMPORTS} must be integers")
    return imports


def _write_function(proto: FunctionProto, function: FuncOp, state: ModelState) -> None:
    proto.name, proto.domain = (str(program.get(function, key, "")) for key in (onnx.OP_TYPE, onnx.DOMAIN))
    if overload := program.get(function, onnx.OVERLOAD):
        proto.overload = str(overload)
    protos.merge_text(program.get(function, onnx.REST), proto)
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
