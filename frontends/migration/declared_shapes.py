"""Format 1 repeats the shapes that an ONNX file declared. They are believed no more than the file is."""

from onnx import GraphProto, TypeProto, ValueInfoProto, helper
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute, Operation
from xdsl.rewriter import Rewriter

from ...dialects import onnx
from ...ir import program
from ...ir.scopes import stamp
from ...ir.sizes import Dim, Expr, symbol
from ...ir.types import TensorInfo, tensor_info, tensor_type
from ..onnx.types import declared_type, name_axes_apart


def doubt_declarations(module: ModuleOp) -> None:
    """Leave nothing for `derive_shapes` to start from but what a runtime or the user's specs enforce."""
    main = program.main_function(module)
    if onnx.AXIS_NAMES not in module.attributes:
        _separate_axes(module)
    for argument in main.body.block.args:
        if isinstance(argument.type, (onnx.SequenceType, onnx.OptionalType)):
            Rewriter.replace_value_with_new_type(argument, _shapeless(argument.type))
    for op in [op for op in main.walk() if op.name in ("onnx.Loop", "onnx.Scan")]:
        _declare_stacked(op)
    program.update_signature(main)


def _separate_axes(module: ModuleOp) -> None:
    arguments = program.main_function(module).body.block.args
    shaped = [(x, info) for x in arguments if (info := tensor_info(x.type)) and info.shape]
    graph = GraphProto(input=[ValueInfoProto(type=_proto(info)) for _, info in shaped])
    program.put(module, onnx.AXIS_NAMES, list(name_axes_apart(graph).items()))
    for (argument, info), port in zip(shaped, graph.input):
        names = (dim.dim_param for dim in port.type.tensor_type.shape.dim)
        shape = tuple(symbol(name) if name else size for name, size in zip(names, info.shape or ()))
        Rewriter.replace_value_with_new_type(argument, tensor_type(info.dtype, shape))


def _proto(info: TensorInfo) -> TypeProto:
    def spelt(size: Dim) -> int | str | None:
        return size.name or None if isinstance(size, Expr) else size

    return helper.make_tensor_type_proto(info.dtype.onnx, [*map(spelt, info.shape or ())])


def _shapeless(type: Attribute) -> Attribute:
    if isinstance(type, (onnx.SequenceType, onnx.OptionalType)):
        return type.new([_shapeless(type.element)])
    return tensor_type(info.dtype, None) if (info := tensor_info(type)) else type


def _declare_stacked(op: Operation) -> None:
    """The shape of what is stacked over no trips comes from the declaration, so that stays out of sight."""
    body = op.regions[0].block
    end, first = body.last_op, len(op.operands) - 1 if isinstance(op, onnx.LoopOp) else 0
    assert end is not None
    for index, value in list(enumerate(end.operands))[first:]:
        if (info := tensor_info(value.type)) and info.shape is not None:
            names = {onnx.OP_TYPE: "Identity", onnx.DOMAIN: ""}
            declaration = onnx.CustomOp.make([value], [declared_type(_proto(info))], **names)
            stamp(declaration, op)
            body.insert_op_before(declaration, end)
            end.operands[index] = declaration.result
