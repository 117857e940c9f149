"""The inputs and outputs of a model that was read from an ONNX file, under the names that it gave its axes.

The IR holds only what is certain. What the file declared beyond that returns only where it cannot be wrong.
"""

from collections import Counter

from onnx import GraphProto, ModelProto, TensorShapeProto, TypeProto, ValueInfoProto
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import SSAValue

from ...dialects import onnx
from ...ir import program, size_names, sizes
from ...ir.op import yielded
from ...ir.sizes import Dim, Expr, evaluate, formula, symbol
from ...ir.types import shape_in, tensor_info
from ...support.protobuf_text import merge_text


def restore_declarations(graph: GraphProto, module: ModuleOp) -> None:
    main, rest = program.main_function(module), ModelProto()
    merge_text(program.get(module, onnx.REST), rest)
    inputs, outputs = ({x.name: x.type for x in ports} for ports in (rest.graph.input, rest.graph.output))
    spelling = {name: str(old) for name, old in program.pairs(module, onnx.AXIS_NAMES).items()}
    taken: set[str] = set()
    for port, name in zip(graph.input, program.input_names(main)):
        if name in inputs and inputs[name].ListFields():
            element = _innermost(port.type).elem_type  # `onnx-set-dtype` may have changed it.
            port.type.CopyFrom(inputs[name])
            if element:
                _innermost(port.type).elem_type = element
        for dim in port.type.tensor_type.shape.dim:
            if dim.dim_param:
                dim.dim_param = spelling.get(dim.dim_param, dim.dim_param)
                taken.add(dim.dim_param)
    symbols = {name: symbol(old) for name, old in spelling.items()}
    uses = Counter(spelling.values())
    lone = {name for name, old in spelling.items() if name == old and uses[old] == 1}
    formulas = {
        size: dim.dim_param
        for port, value in zip(graph.input, main.body.block.args)
        for size, dim in zip(shape_in(value.type) or (), port.type.tensor_type.shape.dim)
        if isinstance(size, Expr) and not size.name
    }
    for port, name, value in zip(graph.output, program.output_names(main), yielded(main.body.block)):
        if not port.type.HasField("tensor_type"):
            continue
        stated, shape = outputs.get(name, TypeProto()).tensor_type, shape_in(value.type)
        labels = [dim.dim_param for dim in stated.shape.dim]
        if shape is None and not stated.HasField("shape"):
            continue
        shape = (None,) * len(labels) if shape is None else shape  # ONNX's checker insists on a rank.
        dims: list[TensorShapeProto.Dimension] = []
        for size, label in zip(shape, labels if len(labels) == len(shape) else [""] * len(shape)):
            if isinstance(size, Expr) and size not in formulas and _is_better(size, label, lone, taken):
                taken.add(formulas.setdefault(size, size_names.spelling(size)))
            if isinstance(size, Expr) and size in formulas:
                dims.append(TensorShapeProto.Dimension(dim_param=formulas[size]))
            else:
                spelt = evaluate(size.text, symbols) if isinstance(size, Expr) else size
                dims.append(_axis(spelt, size, label, taken))
        port.type.tensor_type.shape.CopyFrom(TensorShapeProto(dim=dims))


def _is_better(size: Expr, label: str, lone: set[str], taken: set[str]) -> bool:
    """Whether a formula is to stand in place of no label, or of a formula in symbols that are gone."""
    old = formula(label)
    is_stale = isinstance(old, Expr) and not old.name and not sizes.symbols(old) <= taken
    is_clear = not size.name and size_names.is_readable(size) and sizes.symbols(size) <= lone
    return is_clear and (not label or is_stale) and size_names.spelling(size) not in taken


def _innermost(type: TypeProto) -> TypeProto.Tensor:
    """The tensor in a sequence or an optional. It is empty for any other type."""
    while (kind := type.WhichOneof("value")) in ("sequence_type", "optional_type"):
        type = getattr(type, kind).elem_type
    return type.tensor_type


def written_type(port: ValueInfoProto, value: SSAValue) -> str:
    """The type of an input or output, with its axes named as in the written file."""
    info, dims = tensor_info(value.type), port.type.tensor_type.shape.dim
    if info is None or not info.shape:
        return str(info or value.type)
    names = (x.dim_param if formula(x.dim_param) else str(symbol(x.dim_param)) for x in dims)
    sizes = (
        str(size) if isinstance(size, int) else name if dim.dim_param else "?"
        for size, name, dim in zip(info.shape, names, dims)
    )
    return f"{info.dtype}[{','.join(sizes)}]"


def _axis(spelt: Dim, size: Dim, label: str, taken: set[str]) -> TensorShapeProto.Dimension:
    """A label that another axis has would claim that the two are equal."""
    if isinstance(size, int):
        return TensorShapeProto.Dimension(dim_value=size)
    if isinstance(spelt, Expr) and spelt.name:
        return TensorShapeProto.Dimension(dim_param=spelt.name)
    if not label or label in taken:
        return TensorShapeProto.Dimension()
    taken.add(label)
    return TensorShapeProto.Dimension(dim_param=label)
