"""The facts of an onnx op's results: our shape and content rules, and ONNX's inference where it is right."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from ....ir.sizes import Dim, Expr, Shape
from ....ir.tensors import tensor_data
from ....support.diagnostics import invalid
from ....support.dtypes import DType
from .. import attribute_kind, schema_at
from . import window_shapes
from .contents import contents_of
from .facts import Facts
from .shapes import RULES, SINCE
from .trusted import is_trusted

if TYPE_CHECKING:
    from onnx import TypeProto

__all__ = ["disputed_shape", "infer", "signature", "window_shapes"]

AttributeItems: TypeAlias = tuple[tuple[str, Any], ...]

_ONNX_NAMES = {DType.F32: "float", DType.F64: "double"}
_INDEX_TYPES = ((DType.I64,), (DType.I32, DType.I64))


class Parameter(NamedTuple):
    """An input or output of an operator. Those with the same `variable` have the same element type."""

    variable: str
    dtypes: tuple[DType, ...]


class Signature(NamedTuple):
    inputs: tuple[Parameter, ...]
    outputs: tuple[Parameter, ...]
    attribute_kinds: dict[str, str]

    def input(self, position: int) -> Parameter:
        return self.inputs[min(position, len(self.inputs) - 1)]

    def output(self, position: int) -> Parameter:
        return self.outputs[min(position, len(self.outputs) - 1)]


@cache
def signature(op_type: str, opset: int) -> Signature:
    schema = schema_at(op_type, opset)

    def parameter(formal: Any) -> Parameter:
        allowed = " ".join(formal.types)
        dtypes = (dtype for dtype in DType if f"tensor({_ONNX_NAMES.get(dtype, dtype.long)})" in allowed)
        return Parameter(formal.type_str, tuple(dtypes))

    kinds = {name: attribute_kind(attribute) for name, attribute in schema.attributes.items()}
    return Signature(tuple(map(parameter, schema.inputs)), tuple(map(parameter, schema.outputs)), kinds)


@lru_cache(maxsize=16384)
def infer(
    op_type: str, opset: int, inputs: tuple[Facts | None, ...], attributes: AttributeItems, count: int
) -> tuple[Facts, ...]:
    """The facts of `count` results. Refuses inputs that contradict the operator or each other."""
    named = dict(attributes)
    if op_type == "SequenceEmpty" and named.get("dtype") == DType.BF16.onnx:
        return (Facts(DType.BF16, None, sequence=True),)  # ONNX has none, and `onnx-legalize` makes it f32.
    shapes = _ask_rules(op_type, opset, inputs, named)
    claimed = _ask_onnx(op_type, opset, inputs, named, count)
    trusted = is_trusted(op_type, named, inputs)
    results = [x if trusted else x._replace(shape=None) for x in claimed]
    for i, shape in enumerate(shapes[:count]):
        results[i] = results[i].refined(shape and _undisputed(shape, claimed[i].shape))
    target = inputs[-1] if op_type == "Reshape" and results[0].shape is None else None
    if target and target.elements is not None:
        results[0] = results[0].refined((None,) * len(target.elements))
    if any(isinstance(dim, int) and not 0 <= dim < 2**63 for result in results for dim in result.shape or ()):
        raise invalid(f"{op_type} would give a tensor of the impossible type {results[0].info}")
    return (contents_of(op_type, named, inputs, results[0]), *results[1:])


def disputed_shape(
    op_type: str, opset: int, inputs: tuple[Facts | None, ...], attributes: dict[str, Any]
) -> Shape | None:
    """The true shape of the first result, if ONNX's inference gives another number for one of its sizes."""
    shape = next(iter(_ask_rules(op_type, opset, inputs, attributes)), None)
    claimed = _ask_onnx(op_type, opset, inputs, attributes, 1)[0].shape
    return shape if shape and shape != _undisputed(shape, claimed) else None


def _undisputed(shape: Shape, claimed: Shape | None) -> Shape:
    """A type that contradicts ONNX's inference would fail its checker, true or not."""
    if claimed is None or len(claimed) != len(shape):
        return shape
    pairs = zip(shape, claimed)
    return tuple(None if isinstance(a, int) and isinstance(b, int) and a != b else a for a, b in pairs)


def _ask_rules(
    op_type: str, opset: int, inputs: Sequence[Facts | None], attributes: dict[str, Any]
) -> list[Shape | None]:
    if op_type not in RULES or opset < SINCE.get(op_type, 0) or inputs[0] is None or inputs[0].shape is None:
        return []
    for i, x in enumerate(inputs):
        if x and not x.dtype.is_integer and signature(op_type, opset).input(i).dtypes in _INDEX_TYPES:
            raise invalid(f"ONNX's {op_type} takes integers as its input number {i + 1}, and not {x.info}")
    shapes = RULES[op_type](attributes, *inputs)
    return [*shapes] if isinstance(shapes, list) else [shapes]


def _ask_onnx(
    op_type: str, opset: int, inputs: Sequence[Facts | None], attributes: dict[str, Any], count: int
) -> list[Facts]:
    from onnx import checker, helper, numpy_helper, shape_inference

    formal, schema = signature(op_type, opset), schema_at(op_type, opset)
    described = ", ".join(str(x.info) for x in inputs if x)
    node = helper.make_node(
        op_type, [f"i{i}" if x else "" for i, x in enumerate(inputs)], [f"o{i}" for i in range(count)]
    )
    for name, value in attributes.items():
        value = numpy_helper.from_array(data.read()) if (data := tensor_data(value)) else value
        kind: Any = schema.attributes[name].type
        node.attribute.append(helper.make_attribute(name, value, attr_type=kind.value))
    dtypes: dict[str, DType] = {}
    types: dict[str, TypeProto] = {}
    constants: dict[str, Any] = {}
    for i, x in enumerate(inputs):
        if x is None:
            continue
        parameter = formal.input(i)
        if dtypes.setdefault(parameter.variable, x.dtype) is not x.dtype:
            raise invalid(f"ONNX's {op_type} cannot take the mixed types {described}")
        # An element type that the standard lacks is left for `onnx-legalize` to widen.
        allowed = x.dtype in parameter.dtypes or not parameter.dtypes
        if not allowed and all(each.kind < x.dtype.kind for each in parameter.dtypes):
            raise invalid(f"ONNX's {op_type} cannot take {x.dtype} as input {i + 1}")
        types[f"i{i}"] = _type_proto(x if allowed else x._replace(dtype=parameter.dtypes[-1]))
        if allowed and (array := x.array) is not None:
            constants[f"i{i}"] = numpy_helper.from_array(array, f"i{i}")
    imports = [helper.make_opsetid("", max(opset, schema.since_version))]
    try:
        found = shape_inference.infer_node_outputs(schema, node, types, constants, opset_imports=imports)
    except (shape_inference.InferenceError, checker.ValidationError, ValueError, RuntimeError) as error:
        # The last two are what other exceptions of its C++ become.
        reason = str(error).rpartition("Error] ")[2].strip()
        raise invalid(f"ONNX's {op_type} cannot take {described}: {reason}") from None
    symbols = {dim.text: dim for x in inputs if x for dim in x.shape or () if isinstance(dim, Expr)}
    if "Sequence" in op_type and op_type != "SequenceLength" and inputs and inputs[0]:
        dtypes[formal.output(0).variable] = inputs[0].dtype  # A sequence and its elements have two variables.
    return [_facts(found.get(f"o{i}"), dtypes.get(formal.output(i).variable), symbols) for i in range(count)]


def _type_proto(x: Facts) -> "TypeProto":
    from onnx import helper

    shape = None if x.shape is None else [dim.text if isinstance(dim, Expr) else dim for dim in x.shape]
    tensor = helper.make_tensor_type_proto(x.dtype.onnx, shape)
    return helper.make_sequence_type_proto(tensor) if x.sequence else tensor


def _facts(proto: "TypeProto | None", dtype: DType | None, symbols: dict[str, Expr]) -> Facts:
    if proto is None:
        return Facts(dtype or DType.from_onnx(0), None)
    sequence = proto.HasField("sequence_type")
    tensor = (proto.sequence_type.elem_type if sequence else proto).tensor_type
    dims: list[Dim] = [
        dim.dim_value if dim.HasField("dim_value") else symbols.get(dim.dim_param) for dim in tensor.shape.dim
    ]
    shape = tuple(dims) if tensor.HasField("shape") else None
    return Facts(dtype or DType.from_onnx(tensor.elem_type), shape, None, sequence)
