"""The function `main`, which loads the saved model and calls one of its methods."""

import re

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp

from ...analysis import modes
from ...dialects import prim
from ...ir import gradients, program
from ...ir.types import NONE, TupleType
from ...support.diagnostics import CompileError
from ..pickles import load_pickle
from ..saved import Instance
from . import recorded
from .emitter import Emitter, Value, name_attribute
from .library import Class, Function
from .loader import Loader
from .lost_writes import drop_lost_writes
from .saved_tensors import find_tensors, walk
from .statements import Statements, read_function
from .unit import Unit

_INVENTED_NAME = re.compile(r"input\d*|argument_\d+")
_PRE_HOOKS, _HOOKS = "__forward_pre_hooks__", "__forward_hooks__"


def load_root(unit: Unit) -> tuple[Instance, Class]:
    root = load_pickle(unit.archive, "data.pkl", "data")
    if not isinstance(root, Instance):
        raise unit.archive.damaged("the record data.pkl does not hold a module")
    return root, unit.library.class_named(root.class_name)


def public_methods(owner: Class) -> dict[str, Function]:
    hidden = {"__getstate__", "__setstate__", *owner.listed(_PRE_HOOKS), *owner.listed(_HOOKS)}
    return {name: method for name, method in owner.methods.items() if name not in hidden}


def default_method(owner: Class) -> str:
    """Scripted RNNs have only the overloads `forward__0`, for a tensor, and `forward__1`."""
    return "forward__0" if "forward__0" in owner.methods and "forward" not in owner.methods else "forward"


def read_program(unit: Unit, method: str | None) -> ModuleOp:
    root, owner = load_root(unit)
    name = method or default_method(owner)
    methods = public_methods(owner)
    if name not in methods:
        choice = f"choose one with --method: {', '.join(methods)}" if methods else "it was saved without any"
        raise CompileError(f"{unit.archive.source.path.name} has no method {name}; {choice}")
    # As in Python, where `model(x)` runs the hooks and `model.forward(x)` does not.
    before, after = ([] if method else _hooks(owner, kind) for kind in (_PRE_HOOKS, _HOOKS))
    contents = list(walk(root))
    instances = [(v, unit.library.class_named(v.class_name)) for _, v in contents if isinstance(v, Instance)]
    unit.instantiated.update((each, None) for _, each in instances)
    restoring = [each.methods["__setstate__"] for each in unit.instantiated if "__setstate__" in each.methods]
    for function in (methods[name], *before, *after, *restoring):
        unit.request(function)
    functions = _read_requested(unit)

    parameters = methods[name].parameters[1:]
    emit = Emitter([parameter.type for parameter in parameters])
    tensors = find_tensors(contents, named=True)
    model = Loader(unit, emit, tensors, unit.used_attributes).load(root)
    trainable = tuple(saved.name for tensor, saved in tensors.items() if tensor.requires_grad)
    asking = ("prim.requires_grad", gradients.CALL)
    is_asked = any(op.name in asking for function in functions for op in function.walk())
    emit.op(
        prim.LoadedOp, [model], **({"trainable": name_attribute(trainable)} if trainable and is_asked else {})
    )
    result = _call(Statements(unit, owner.file, emit), model, methods[name], before, after)
    main = program.new_function("main", emit.entry, [result.ssa])
    inputs = [parameter.name for parameter in parameters]
    program.put(main, "inputs", inputs)
    maps = (each.file.source_map for each in unit.instantiated)
    if any(each.is_trace and each.is_old_format for each in maps):
        program.put(main, "nameless", list(filter(_INVENTED_NAME.fullmatch, inputs)))
    module = program.new_module([main, *functions, *_read_requested(unit)])
    _mark_training(
        module, {each: mark for saved, each in instances if (mark := _training(unit, saved, each))}
    )
    program.put(module, program.RECORDED, recorded.recorded_specs(unit.archive, name, inputs))
    return module


def _read_requested(unit: Unit) -> list[FuncOp]:
    return [drop_lost_writes(read_function(unit, function)) for function in iter(unit.next_function, None)]


def _hooks(owner: Class, kind: str) -> list[Function]:
    if missing := [name for name in owner.listed(kind) if name not in owner.methods]:
        raise owner.file.library.archive.damaged(f"the code of the hook {missing[0]} is missing")
    return [owner.methods[name] for name in owner.listed(kind)]


def _training(unit: Unit, saved: Instance, owner: Class) -> str | None:
    """The mark for the calls of a traced module. Those of torch.nn's own follow nothing but the mode."""
    is_traced = owner.file.source_map.is_trace or (
        recorded.RECORD in unit.archive and "training" not in unit.used_attributes
    )
    if is_traced and saved.state.__class__ is dict and saved.state.get("training") is True:
        return modes.CERTAIN
    is_stock = owner.name.startswith("__torch__.torch.nn.modules.") and ".pooling." not in owner.name
    return modes.EARLIER if is_traced and is_stock else None


def _mark_training(module: ModuleOp, traced: dict[Class, str]) -> None:
    marks = {method.name: mark for owner, mark in traced.items() for method in owner.methods.values()}
    for function in program.functions(module):
        if mark := marks.get(function.sym_name.data):
            for op in filter(modes.may_follow_mode, function.walk()):
                program.put(op, modes.TRAINING, mark)


def _call(
    reader: Statements, model: Value, method: Function, before: list[Function], after: list[Function]
) -> Value:
    emit = reader.emit

    def call(function: Function, *arguments: Value) -> Value:
        return reader.call_method(function.node, model, function.node.name, arguments)

    arguments: list[Value] = []
    for parameter, argument in zip(method.parameters[1:], emit.entry.args):
        value = Value(argument, parameter.type)
        if parameter.default is not None:
            default = reader.value(parameter.default, parameter.type)
            value = emit.value(prim.DefaultOp, [value, default], parameter.type)
        arguments.append(value)
    for hook in before:
        changed = call(hook, emit.tuple(arguments))
        if changed.type is not NONE:
            arguments = emit.unpack(changed) if isinstance(changed.type, TupleType) else [changed]
    result = call(method, *arguments)
    for hook in after:
        changed = call(hook, emit.tuple(arguments), result)
        result = result if changed.type is NONE else changed
    return result
