"""The last guard: ONNX's own checker, on the model less its weights."""

from onnx import ModelProto, checker, helper, shape_inference
from xdsl.dialects.builtin import ModuleOp

from ...dialects import onnx
from ...ir import program
from ...ir.positions import position_of
from ...ir.tensors import INLINE_LIMIT, Dense
from ...support.diagnostics import CompileError, InternalError
from .model import Model

_LONGEST_MESSAGE = 1000
_FAULTS = (checker.ValidationError, shape_inference.InferenceError, ValueError)


def is_of_our_making(module: ModuleOp) -> bool:
    """Whether its onnx ops come from our passes or a plug-in's, and not from IR text or an ONNX file."""
    is_model = program.FORMAT in module.attributes and onnx.IR_VERSION not in module.attributes
    return is_model and not position_of(module)


def check_model(model: Model, module: ModuleOp) -> None:
    """A model that we made and legalized must pass. IR text may say anything."""
    if onnx.IR_VERSION in module.attributes:  # Runtimes accept models of other producers that fail it.
        return
    rest = ModelProto()  # Protobuf reads two messages in a row as one, which saves a copy of the graph.
    graph = rest.graph
    inputs = {port.name for port in model.proto.graph.input}
    for each in model.initializers:
        if each.name in inputs:
            continue
        if isinstance(each.data, Dense) and each.data.numel <= INLINE_LIMIT:  # It may be a shape or axes.
            graph.initializer.add(name=each.name, raw_data=each.data.raw).MergeFrom(each.header)
        else:
            graph.input.append(
                helper.make_tensor_value_info(each.name, each.header.data_type, each.header.dims)
            )
    outline = model.proto.SerializeToString() + rest.SerializeToString()
    try:
        checker.check_model(outline, full_check=True)  # pyright: ignore[reportUnknownMemberType]
    except _FAULTS as error:
        message = f"the result would not be valid ONNX: {_reason(error)}"
        if program.WRITTEN_OPSET not in module.attributes:
            raise CompileError(f"{message}; run -p onnx-legalize") from None
        if not is_of_our_making(module):
            raise CompileError(message) from None
        raise InternalError(message) from error


def fault_at_any_shapes(model: ModelProto) -> str | None:
    """Why a small model is invalid, whatever the shapes of its inputs. None if it is not."""
    copy = ModelProto()
    copy.CopyFrom(model)
    graph = copy.graph
    ports = (*graph.input, *graph.output, *graph.value_info)
    tensors = [port.type.tensor_type for port in ports if port.type.HasField("tensor_type")]
    try:
        for tensor in tensors:
            tensor.shape.SetInParent()  # The checker wants one, and does not read it.
        checker.check_model(copy)  # pyright: ignore[reportUnknownMemberType]
        for tensor in tensors:
            tensor.ClearField("shape")
        shape_inference.infer_shapes(copy, check_type=True, strict_mode=True)
    except _FAULTS as error:
        return _reason(error)
    return None


def _reason(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:_LONGEST_MESSAGE]
