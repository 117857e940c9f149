"""A live nn.Module as the subject of a verification. This needs no export."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from onnx import GraphProto, ModelProto

from ....ir.gradients import Request
from ....ir.specs import Spec
from ....ir.types import TensorInfo
from ....support.diagnostics import CompileError
from ....support.dtypes import DType
from ... import settings
from ...live.calls import Call
from ...live.structures import info_of
from ..halves import reached_by_halves
from ..ports import Interface, former_names, own_ports, partners
from ..subject import Mismatch, Subject
from .eager import Eager

_BAKED_IN = (
    "the truth is the module's own code, of which torch.export records one path; "
    "it bakes in what Python decides, such as a branch on a counter"
)


def specs_from_file(
    model: Any, options: Mapping[str, Any], graph: GraphProto, *, is_retyped: bool
) -> list[str]:
    """The user's specs, and those that the file was made with if the user has only frozen arguments."""
    given = settings.parse_specs(options.get("inputs"))
    if any(spec.info for spec in given):
        return [*map(str, given)]
    floats = (info_of(x).dtype for x in model.parameters() if x.is_floating_point())
    usual, former = next(floats, DType.F32), former_names(graph)
    specs = [
        Spec(former[x.name], TensorInfo(usual if is_retyped and x.dtype.is_float else x.dtype, x.shape))
        for x in own_ports(graph)
        if not x.has_default
    ]
    known = {*dict(model.named_buffers())}
    with suppress(CompileError):
        known |= {*_call_of(model, {**options, "inputs": [*map(str, specs + given)]}).inputs}
    # Another exporter's names go by position. Those of members cannot.
    specs = [x if x.name in known or "." in x.name else Spec("", x.info) for x in specs]
    return [*map(str, specs + given)]


def _call_of(model: Any, options: Mapping[str, Any]) -> Call:
    args, kwargs, method = map(options.get, ("example_args", "example_kwargs", "method"))
    return Call(model, args, kwargs, settings.parse_specs(options.get("inputs")), method)


def eager(model: Any, options: Mapping[str, Any]) -> Eager:
    return Eager(_call_of(model, options), evaluates=options.get("mode") == "eval")


def live_module(model: Any, options: Mapping[str, Any], outline: ModelProto) -> Subject:
    """`options` are those of `convert`, and `outline` is the ONNX file."""
    reference, graph = eager(model, options), outline.graph
    call = reference.source
    interface = _interface(graph, reference, [spec.name for spec in call.specs if spec.info])
    former = former_names(graph)
    requests = map(Request.parse, settings.listed(options.get("grad")))
    reference.gradients = [each._replace(input=former.get(each.input, each.input)) for each in requests]
    reference.states, reference.choices = (
        interface.states,
        [*map(str, settings.listed(options.get("outputs")))],
    )
    reference.output_names = [x.name for x in graph.output if x.name not in interface.returned.values()]
    training = "the module is in training mode; repeat any mode that the file was converted with"
    return Subject(
        reference,
        interface,
        frozen={spec.name: spec.value for spec in call.specs if spec.info is None},
        hints={spec.name: spec.info.shape or () for spec in call.specs if spec.info},
        coarsest=reached_by_halves(outline, reference.types_computed_in),
        may_be_guarded=True,
        gradients=len(reference.gradients),
        suspicions=[_BAKED_IN, *[training] * (reference.is_training and options.get("mode") is None)],
    )


def _interface(graph: GraphProto, reference: Eager, specified: list[str]) -> Interface:
    former, outputs = former_names(graph), {port.name for port in graph.output}
    ports = [replace(port, name=former[port.name]) for port in own_ports(graph)]
    states = [
        x.name
        for x in ports
        if x.name not in reference.examples and f"{x.onnx_name}.next" in outputs
        if x.has_default or x.name in specified
    ]
    arguments = [x.name for x in ports if not x.has_default and x.name not in states]
    if len(arguments) != len(reference.examples):
        raise Mismatch(
            f"the file takes {', '.join(arguments) or 'nothing'}, but the module is called with "
            f"{', '.join(reference.examples) or 'nothing'}; repeat the example that the file was made with"
        )
    names = partners(arguments, list(reference.examples)) | dict(zip(states, states))
    ports = [replace(port, name=names[port.name]) for port in ports if port.name in names]
    returned = {x.name: name for x in ports if (name := f"{x.onnx_name}.next") in outputs}
    return Interface(ports, states, returned)
