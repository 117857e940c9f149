"""A PyTorch model as the subject of a verification."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from onnx import GraphProto, ModelProto
from xdsl.dialects.builtin import ModuleOp

from ....analysis import modes
from ....analysis.outputs import own_outputs
from ....dialects.aten import AtenOp
from ....frontends.detect import Format, detect_format
from ....ir import gradients, program
from ....ir.specs import Spec
from ....ir.weights import Source
from ....support.diagnostics import CompileError
from ....transforms.pipeline import run_until
from ....transforms.torch.specialize.entry.spec_names import is_below, name_specs
from ... import api
from ..cost.request import Request
from ..halves import coarsest_types
from ..model import Model
from ..ports import Interface, former_names, read_interface
from ..subject import Subject
from .base import InPyTorch
from .exported import Exported, register_operators
from .live_modules import eager, live_module
from .parts import extracted_part
from .scripted import Scripted

_FREE_SIGNS = ("aten.svd", "aten.linalg_svd", "aten._linalg_svd", "aten.linalg_eigh", "aten._linalg_eigh")


def subject_of(model: Model, outline: ModelProto) -> Subject:
    """`outline` is the ONNX file."""
    if model.is_eager and not model.options.get("extract"):
        return live_module(model.given, model.options, outline)
    module = api.load(model.path, **model.file_options | asdict(Request()))
    given = _given_specs(module)  # Before the file's types become specs.
    if model.is_eager:
        reference = eager(model.given, model.options)
    else:
        reference = _load(model.path, model.options.get("method"), module)
    if program.EXTRACT in module.attributes:
        return extracted_part(_whole(reference, module, given, Interface([], [], {})), module, outline)
    interface = read_interface(outline.graph, module, [x for x in given if x.info is None])
    coarsest = coarsest_types(outline, module)
    reference.kept, reference.states = _kept_outputs(module), interface.states
    reference.gradients = _gradients(module, outline.graph)
    return replace(_whole(reference, module, given, interface), coarsest=coarsest)


def _load(model: Path, method: str | None, module: ModuleOp) -> InPyTorch:
    """`module` is `model` as it was read, with the user's specs."""
    main = program.main_function(module)
    arguments = dict(zip(program.input_names(main), main.body.block.arg_types))
    if detect_format(Source(model)) is Format.EXPORTED:
        register_operators({op.name.partition(".")[0] for op in module.walk()})
        return Exported(model, method, arguments, program.output_names(main))
    return Scripted(model, method, arguments, evaluates=program.get(module, program.MODE) == "eval")


def _given_specs(module: ModuleOp) -> list[Spec]:
    recorded = program.specs(module, program.RECORDED)
    return name_specs(program.main_function(module), program.specs(module), recorded)


def _whole(reference: InPyTorch, module: ModuleOp, given: list[Spec], interface: Interface) -> Subject:
    frozen = [spec for spec in given if spec.info is None]
    fed = [each.name for each in (*frozen, *interface.ports)]
    return Subject(
        reference,
        interface,
        module,
        frozen={spec.name: spec.value for spec in frozen},
        hints={spec.name: spec.info.shape or () for spec in given if spec.info is not None},
        has_checks=not program.get(module, program.NO_CHECKS),
        gradients=len(reference.gradients),
        suspicions=list(_suspicions(module, reference, fed)),
    )


def _suspicions(module: ModuleOp, reference: InPyTorch, fed: Sequence[str]) -> Iterator[str]:
    if any(op.name in _FREE_SIGNS for op in module.walk()):
        yield "svd and eigh may give a vector another sign than PyTorch does, which is as right"
    mode = program.get(module, program.MODE)
    recorded = [op for op in module.walk() if isinstance(op, AtenOp) and modes.TRAINING in op.attributes]
    if mode == "eval" and any(modes.drops(op) or "momentum" in op.schema.positions for op in recorded):
        raise CompileError(
            "PyTorch cannot turn off a training mode that was recorded, so only --mode saved can be verified"
        )
    if mode is None and (recorded or reference.is_training):
        yield "PyTorch ran in the saved training mode; repeat any --mode that the file was converted with"
    if left := [x for x in reference.arguments if not any(is_below(name, x) for name in fed)]:
        yield f"PyTorch took the default for {', '.join(left)}; repeat any --input that froze it"


def _kept_outputs(module: ModuleOp) -> list[str] | None:
    """The full names of those that `--outputs` picks, which only `specialize` can tell."""
    if program.OUTPUTS not in module.attributes:
        return None
    run_until(copy := module.clone(), "select-outputs")
    own = own_outputs(program.main_function(copy))
    return [name for name in program.names(copy, program.OUTPUTS) if name in own]


def _gradients(module: ModuleOp, graph: GraphProto) -> list[gradients.Request]:
    """With the model's own name for each output and input that has been renamed."""
    if not (requests := gradients.requested(module)):
        return []
    run_until(copy := module.clone(), "differentiate")
    own = own_outputs(program.main_function(copy))
    names = (
        dict(zip((port.name for port in graph.output), own))
        | dict(zip(own, own))
        | dict(zip(program.names(module, program.OUTPUT_NAMES), own))
    )
    inputs = former_names(graph)
    return [gradients.Request(names.get(y, y), inputs.get(x, x)) for y, x in requests]
