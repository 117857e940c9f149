"""The user's settings: checked, and stored in the IR, where the passes find them."""

from collections.abc import Mapping, Sequence
from itertools import chain
from os import PathLike
from types import UnionType
from typing import Any, TypeAlias

from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from ..analysis import modes, stages
from ..dialects import onnx
from ..ir import gradients, program
from ..ir.specs import Spec, parse_spec
from ..support.diagnostics import CompileError
from .spec_files import spec_texts

Additions: TypeAlias = Mapping[str, str | ModulePass | Sequence[str | ModulePass]]


def listed(items: Any) -> list[Any]:
    """A list, also where the user has given None or a single item."""
    if items is None:
        return []
    alone = issubclass(items.__class__, str | bytes) or hasattr(items, "read")
    return [items] if alone or not hasattr(items, "__iter__") else list(items)


def require(value: object, kind: type | UnionType, what: str) -> None:
    if not isinstance(value, kind):
        raise CompileError(f"{what}, not {type(value).__name__}")


def _texts(items: Any, what: str) -> list[str]:
    found = listed(items)
    for item in found:
        require(item, str, what)
    return found


def parse_specs(inputs: object) -> list[Spec]:
    for each in (given := listed(inputs)):
        require(each, str | PathLike, "each input is a spec such as 'x:f32[batch,3]'")
    return [parse_spec(text) for each in given for text in spec_texts(each)]


def check_opset(opset: object) -> None:
    oldest, newest = program.OLDEST_OPSET, program.NEWEST_OPSET
    if opset is not None and not (isinstance(opset, int) and oldest <= opset <= newest):
        raise CompileError(f"the opset must be a number from {oldest} to {newest}, not {opset!r}")


def _store_scopes(module: ModuleOp, extract: object, outline: Sequence[str] | None) -> None:
    if extract is not None:
        if not (isinstance(extract, str) and extract):
            raise CompileError(f"the module to extract is a path such as 'encoder.layer.3', not {extract!r}")
        program.put(module, program.EXTRACT, extract)
    if classes := _texts(outline, "each class to outline is given by its name"):
        program.put(module, program.OUTLINE, classes)


def _store_behaviour(module: ModuleOp, checks: bool, mode: object) -> None:
    modes.require_mode(mode)
    if mode is not None:
        stored = program.get(module, program.MODE, mode)
        if stored != mode and (stored == "eval" or not stages.takes_specs(module)):
            raise CompileError(
                "the mode of this IR has been set already; start from the model, or leave out --mode"
            )
        program.put(module, program.MODE, mode)
    if not checks:
        program.put(module, program.NO_CHECKS, True)


def store(
    module: ModuleOp,
    specs: list[Spec],
    opset: int | None,
    remove_ops: Sequence[str] | None,
    output_names: Sequence[str] | None,
    keep_custom_ops: bool,
    checks: bool,
    mode: str | None,
    extract: str | None,
    outline: Sequence[str] | None,
) -> None:
    """What is not given keeps the value that IR text already has."""
    if onnx.IR_VERSION in module.attributes and opset not in (None, own := onnx.opset_of(module)):
        raise CompileError(f"an ONNX model keeps its opset, which is {own}; leave out --opset")
    if specs and not stages.takes_specs(module):
        from ..frontends.narrowing import narrow_inputs

        narrow_inputs(module, specs)
        specs = []
    given = {
        program.SPECS: [str(spec) for spec in specs],
        program.TARGET_OPSET: opset,
        program.REMOVE_OPS: _texts(remove_ops, "each operator to remove is a string"),
        program.OUTPUT_NAMES: _texts(output_names, "each output name is a string"),
        program.KEEP_CUSTOM: bool(keep_custom_ops),
    }
    for name, value in given.items():
        if value:
            program.put(module, name, value)
    _store_behaviour(module, checks, mode)
    _store_scopes(module, extract, outline)


def store_labels(
    module: ModuleOp, input_names: Sequence[str] | None, metadata: Mapping[str, str] | None
) -> None:
    """What the writer adds to the file. Metadata joins that which IR text already has."""
    if names := _texts(input_names, "each input name is a string"):
        program.put(module, program.INPUT_NAMES, [_unicode(name, "the input name") for name in names])
    require(metadata, Mapping | None, 'metadata maps keys to text, as in {"license": "MIT"}')
    for key, value in (metadata or {}).items():
        require(key, str, "each key of the metadata is a string")
        require(value, str, f"the metadata {key!r} must be a string")
        _unicode(f"{key}={value}", "the metadata")
        if not key or key.startswith("torchdown."):
            raise CompileError(
                f"the metadata key {key!r} is empty, or starts with torchdown.; choose another"
            )
    if metadata:
        program.put(module, program.METADATA, [*{**program.metadata(module), **metadata}.items()])


def _unicode(text: str, what: str) -> str:
    """A command line can hold any bytes, but ONNX's strings cannot."""
    try:
        text.encode()
    except UnicodeError:
        raise CompileError(f"{what} {text!r} is not valid UTF-8") from None
    return text


def store_target(module: ModuleOp, target: object) -> None:
    if target is not None:
        stages.choose_target(module, target)


def store_gradients(module: ModuleOp, grad: Sequence[str] | None) -> None:
    if texts := _texts(grad, "each gradient is a string such as 'output:x'"):
        if not stages.is_pytorch(module) or stages.is_past_aten(module):
            raise CompileError("--grad needs a PyTorch program that has not been lowered to ONNX")
        gradients.request(module, texts)


def store_outputs(module: ModuleOp, outputs: Sequence[str | int] | None) -> None:
    if outputs is None:
        return
    if not (choices := listed(outputs)):
        raise CompileError("outputs is empty, and a graph needs an output; give None to keep all")
    for each in choices:
        require(each, str | int, "each output to keep is a name, a key or a position")
    if program.EXTRACT in module.attributes:
        raise CompileError("--extract makes other outputs; convert with it first, and then with --outputs")
    program.put(module, program.OUTPUTS, [str(each) for each in choices])


def store_precision(
    module: ModuleOp,
    dtype: object,
    keep_io_types: bool,
    quantize: object,
    except_scopes: Sequence[str] | None,
) -> None:
    for name, choice in {program.DTYPE: dtype, program.QUANTIZE: quantize}.items():
        if choice is not None:
            program.put(module, name, program.precision(name, choice))
    if keep_io_types:
        if program.DTYPE not in module.attributes:
            raise CompileError("--keep-io-types needs --dtype, since nothing else changes those types")
        program.put(module, program.KEEP_IO_TYPES, True)
    if scopes := _texts(except_scopes, "each module to except is a path such as 'encoder.layer.3'"):
        if module.attributes.keys().isdisjoint(program.PRECISIONS):
            raise CompileError("--except needs --dtype or --quantize")
        program.put(module, program.EXCEPT_SCOPES, scopes)


def store_additions(module: ModuleOp, after: Additions | None) -> None:
    """Comes last, since the other settings decide which steps there are."""
    require(after, Mapping | None, 'after maps steps to passes, as in {"functionalize": "my-pass"}')
    if not after:
        return
    from ..transforms import additions, pipeline

    wanted = {step: listed(passes) for step, passes in after.items()}
    for each in chain.from_iterable(wanted.values()):
        require(each, str | ModulePass, "each pass is a name or an instance of a ModulePass")
    additions.store(module, wanted, pipeline.route(module))
