"""The last guard: ONNX's own checker, on the model less its weights."""

from onnx import ModelProto, checker, helper, shape_inference
from xdsl.dialects.builtin import ModuleOp

from ...dialects import onnx
from ...ir import program
from ...ir.positions import position_of
from ...ir.tensors import INLINE_LIMIT, Dense
from ...support.diagnostics import CompileError, InternalError
from . import protos
from .model import Model

_LONGEST_MESSAGE = 1000


def check_model(model: Model, module: ModuleOp) -> None:
    """A model that we made and legalized must pass. IR text may say anything."""
    if onnx.IR_VERSION in module.attributes:  # Runtimes accept models of other producers that fail it.
        return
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
        message = f"the result would not be valid ONNX: {reason}"
        if program.WRITTEN_OPSET not in module.attributes:
            raise CompileError(f"{message}; run -p onnx-legalize") from None
        if position_of(module) or program.FORMAT not in module.attributes:
            raise CompileError(message) from None
        raise InternalError(message) from error
