"""The last guard: ONNX's own checker, on the model less its weights."""

from onnx import ModelProto, checker, helper, shape_inference

from ...ir.tensors import INLINE_LIMIT, Dense
from ...support.diagnostics import CompileError
from . import protos
from .model import Model

_LONGEST_MESSAGE = 1000


def check_model(model: Model) -> None:
    outline = ModelProto()
    outline.CopyFrom(model.proto)
    graph = outline.graph
    inputs = {port.name for port in graph.input}
    for each in model.initializers:
        if each.name in inputs:
            continue
        if isinstance(each.data, Dense) and each.data.numel <= INLINE_LIMIT:  # It may be a shape or axes.
            graph.initializer.append(protos.inline_tensor(each.header, each.data))
            graph.initializer[-1].name = each.name
        else:
            graph.input.append(
                helper.make_tensor_value_info(each.name, each.header.data_type, each.header.dims)
            )
    try:
        checker.check_model(outline, full_check=True)  # pyright: ignore[reportUnknownMemberType]
    except (checker.ValidationError, shape_inference.InferenceError, ValueError) as error:
        reason = str(error).strip().partition("\n")[0][:_LONGEST_MESSAGE]
        raise CompileError(f"the result would not be valid ONNX: {reason}") from None
