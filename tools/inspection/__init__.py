"""What a model file holds, and what stands between it and ONNX."""

import shlex
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import SSAValue
from xdsl.passes import ModulePass

from ...backend.names import wanted_input_names, wanted_output_names
from ...backend.onnx.check import check_model
from ...backend.onnx.model import build_model
from ...backend.onnx.writer import port_types
from ...dialects import onnx, prim
from ...dialects.aten import AtenOp
from ...frontends import torchscript
from ...frontends.archive import Archive
from ...frontends.detect import Format, detect_format
from ...frontends.exported.programs import programs
from ...frontends.methods import Method
from ...ir import program, types
from ...ir.op import yielded
from ...ir.sizes import symbol
from ...ir.specs import Spec
from ...ir.types import TensorInfo
from ...ir.weights import Source
from ...support.diagnostics import Blocker, BlockerKind, CompileError, ConversionWarning
from ...transforms.pipeline import route
from .. import api
from ..guessing import in_working_order, with_better_specs
from ..plugins import plugins_of
from . import modules
from .operators import Operator, operators_of

_ASKING = (BlockerKind.NEEDS_SPEC, BlockerKind.NEEDS_INIT_NET)
_LAST_BEFORE_LOWERING = ("scalar-type-analysis", "caffe2-ssa-rewrite")
_INLINING = ("substitute-functions", "inline")


@dataclass
class _Findings:
    """What compiling has shown, as far as it got."""

    arguments: list[dict[str, str]] = field(default_factory=list[dict[str, str]])
    recorded: list[str] = field(default_factory=list[str])
    tree: modules.Module = field(default_factory=modules.Module)
    operators: list[Operator] = field(default_factory=list[Operator])
    written: list[str] = field(default_factory=list[str])
    inputs: dict[str, str] | None = None
    outputs: dict[str, str] | None = None
    state: list[str] | None = None
    checks: list[str] | None = None
    blockers: Sequence[Blocker] = ()
    request: Blocker | None = None
    lowered: bool = False


def inspect(source: Source, options: Mapping[str, Any], command: Sequence[str]) -> dict[str, Any]:
    """The report, as JSON. `options` are those of `load`, and `command` would convert with them."""
    format, found = detect_format(source), _Findings()
    methods: list[Method] = []
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always", ConversionWarning)
        module = None
        try:
            module = api.load(source, **options)
            _survey(module, found, format)
            _compile(module, found)
        except CompileError as error:
            if module is None and format not in (Format.TORCHSCRIPT, Format.EXPORTED):
                raise
            blockers = (error if module is None else with_better_specs(error, module)).blockers
            found.request = next((each for each in blockers if each.kind in _ASKING), None)
            found.blockers = [each for each in blockers if each.kind not in _ASKING]
    if format is Format.TORCHSCRIPT:
        with Archive(source) as archive:
            methods, found.tree = torchscript.methods(archive), modules.saved_modules(archive)
    elif format is Format.EXPORTED:
        with Archive(source) as archive:
            methods = programs(archive)
            if module is not None or not methods:
                modules.add_exported_weights(found.tree, archive, options.get("method"))
    if methods and not (options.get("method") or any(each.is_default for each in methods)):
        name = methods[0].name
        suggestion = inspect(source, {**options, "method": name}, [*command, "--method", name])["command"]
    else:
        suggestion = shlex.join([*command, *_further_flags(source, options, found, format)])
    converts = False if found.blockers else None if found.request else True
    return {
        "format": format.name.lower(),
        "methods": [asdict(method) | {"signature": str(method)} for method in methods],
        "arguments": found.arguments,
        "recorded": found.recorded,
        "inputs": found.inputs,
        "outputs": found.outputs,
        "state": found.state,
        "checks": found.checks,
        "written_attributes": found.written,
        "modules": found.tree.as_json(),
        "operators": [
            each.as_json(found.blockers, found.lowered, bool(converts)) for each in found.operators
        ],
        "converts": converts,
        "blockers": [asdict(blocker) for blocker in dict.fromkeys(found.blockers)],
        "warnings": list(dict.fromkeys(str(x.message) for x in warned if x.category is ConversionWarning)),
        "undetermined": _undetermined(found, format),
        "command": suggestion,
    }


def _further_flags(source: Source, options: Mapping[str, Any], found: _Findings, format: Format) -> list[str]:
    specs = [] if options.get("inputs") else found.recorded
    if found.request:
        specs = found.request.specs
    elif format is Format.TORCHSCRIPT and specs[1:] and found.blockers:
        specs = in_working_order(api.load(source, **options), specs)
    needs_mode = any(each.kind is BlockerKind.NEEDS_MODE for each in found.blockers)
    return ["--mode", "eval"] * needs_mode + [word for spec in specs for word in ("--input", spec)]


def _survey(module: ModuleOp, found: _Findings, format: Format) -> None:
    """What needs no specs."""
    main = program.main_function(module)
    arguments = list(zip(program.input_names(main), main.body.block.args))
    found.arguments = [{"name": name, "type": _type_text(value)} for name, value in arguments]
    infos = {name: info for name, value in arguments if (info := types.tensor_info(value.type))}
    typed = [Spec(name, _as_in_the_file(info, module)) for name, info in infos.items()]
    found.recorded = program.names(module, program.RECORDED) or [
        str(x) for x in typed if x.info and x.info.shape is not None
    ]
    api.run_passes(module, [step for step in route(module) if step in _INLINING])
    with plugins_of(module):
        found.operators, found.tree = operators_of(main), modules.called_modules(main)
    found.written = _written_attributes(module)
    if format not in (Format.TORCHSCRIPT, Format.EXPORTED):
        modules.add_constants(found.tree, module)


def _as_in_the_file(info: TensorInfo, module: ModuleOp) -> TensorInfo:
    """A `?` keeps the name of an ONNX file's axis that repeats an earlier one, or is no symbol."""
    own = {
        symbol(name)
        for name, old in program.entries(module, onnx.AXIS_NAMES)
        if name == old and name.isidentifier()
    }
    if onnx.IR_VERSION not in module.attributes or info.shape is None:
        return info
    return info._replace(
        shape=tuple(size if isinstance(size, int) or size in own else None for size in info.shape)
    )


def _compile(module: ModuleOp, found: _Findings) -> None:
    """Run the real pipeline, short of writing the weights."""

    def note(step: ModulePass) -> None:
        found.lowered |= step.name in _LAST_BEFORE_LOWERING
        if step.name == "prune-state":
            _note_ports(module, found)

    api.run_passes(module, after=note)
    _note_ports(module, found)
    model = build_model(module)
    found.checks = model.checks
    check_model(model, module)
    found.inputs, found.outputs = (
        {name: _without_dialects(type) for name, type in ports.items()} for ports in port_types(module, model)
    )


def _note_ports(module: ModuleOp, found: _Findings) -> None:
    main = program.main_function(module)
    names = wanted_input_names(module)
    found.inputs = dict(zip(names, map(_type_text, main.body.block.args)))
    found.outputs = dict(zip(wanted_output_names(module, names), map(_type_text, yielded(main.body.block))))
    # An ONNX file does not tell state from an argument that is written.
    own = [new for old, new in zip(program.input_names(main), names) if old in program.names(main, "states")]
    states = names if onnx.IR_VERSION in module.attributes else own
    found.state = [name for name in states if f"{name}.next" in found.outputs]


def _type_text(value: SSAValue) -> str:
    return _without_dialects(str(types.tensor_info(value.type) or value.type))


def _without_dialects(type: str) -> str:
    return type.replace("!prim.", "").replace("!onnx.", "")


def _written_attributes(module: ModuleOp) -> list[str]:
    """Attributes that the code assigns or writes to directly. They are the candidates for state."""
    ops = list(program.main_function(module).walk())
    start = next((index for index, op in enumerate(ops) if isinstance(op, prim.LoadedOp)), 0)
    paths: list[str] = []
    for op in ops[start:]:
        targets = [op.operands[i].owner for i in op.schema.written] if isinstance(op, AtenOp) else []
        for target in [op] if isinstance(op, prim.SetAttrOp) else targets:
            if isinstance(target, prim.ConstantOp):
                paths.append(target.get("name", ""))
            elif isinstance(target, (prim.GetAttrOp, prim.SetAttrOp)) and isinstance(
                target.operands[0].type, types.ModuleType
            ):
                paths.append(_path(target))
    return list(filter(None, dict.fromkeys(paths)))


def _path(op: prim.GetAttrOp | prim.SetAttrOp) -> str:
    """From the root module to the attribute."""
    holder = op.operands[0].owner
    outer = _path(holder) if isinstance(holder, prim.GetAttrOp) else ""
    return f"{outer}.{op.get('name')}".removeprefix(".")


def _undetermined(found: _Findings, format: Format) -> list[str]:
    notes: list[str] = []
    if found.request and found.request.kind is BlockerKind.NEEDS_INIT_NET:
        notes.append("the weights: if another net fills them, give that with --init-net")
    if found.request:
        notes += [
            "the types of the inputs and outputs, and the state: the file does not record the types of "
            "some arguments, so give --input as in the command below",
            "whether it converts: an operator without a lowering may lie in a branch that is never taken, "
            "and one with a lowering may refuse its arguments",
        ]
    elif found.inputs is None:
        notes.append("the inputs, outputs and state, and further blockers: conversion stops too early")
    if found.blockers and not found.operators:
        notes.append("the operators: the program cannot be read")
    if format not in (Format.TORCHSCRIPT, Format.EXPORTED):
        notes.append("which weights are parameters: every named or filled array is counted as one")
    return notes
