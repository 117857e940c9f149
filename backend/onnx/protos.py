"""Types and attributes of the IR as ONNX messages."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any, TypeAlias, cast

from onnx import AttributeProto, TensorProto, TypeProto, ValueInfoProto
from xdsl.ir import Attribute

from ...dialects import onnx
from ...ir.sizes import Expr
from ...ir.tensors import TensorData, tensor_data
from ...ir.types import tensor_info
from ...support.diagnostics import CompileError
from ...support.protobuf_text import merge_text

Namer: TypeAlias = Callable[[Expr, int], str | None]
"""What a size at some axis is called."""


def _as_in_the_ir(size: Expr, _axis: int) -> str:
    return size.name or size.text


def fill_type(proto: TypeProto, type: Attribute, namer: Namer) -> None:
    if (info := tensor_info(type)) is not None:
        proto.tensor_type.elem_type = info.dtype.onnx
        if info.shape is not None:
            proto.tensor_type.shape.SetInParent()
        for axis, size in enumerate(info.shape or ()):
            dim = proto.tensor_type.shape.dim.add()
            if isinstance(size, Expr):
                if name := namer(size, axis):
                    dim.dim_param = name
            elif size is not None:
                if size >= 2**63:
                    raise CompileError(f"ONNX has no type {type}")
                dim.dim_value = size
    elif isinstance(type, onnx.SequenceType):
        fill_type(proto.sequence_type.elem_type, type.element, namer)
    elif isinstance(type, onnx.OptionalType):
        fill_type(proto.optional_type.elem_type, type.element, namer)
    elif isinstance(type, onnx.OpaqueType):
        merge_text(type.text.data, proto)
    else:
        raise CompileError(f"ONNX has no type {type}")


def value_info(name: str, type: Attribute, namer: Namer = _as_in_the_ir) -> ValueInfoProto:
    proto = ValueInfoProto(name=name)
    fill_type(proto.type, type, namer)
    return proto


def port(name: str, type: Attribute, declared: ValueInfoProto | None, namer: Namer) -> ValueInfoProto:
    """A graph's input or output, with the description and metadata that it was read with."""
    proto = value_info(name, type, namer)
    if declared is None:
        return proto
    if type != onnx.UNKNOWN:
        declared.ClearField("type")
    declared.MergeFrom(proto)
    return declared


def tensor_header(data: TensorData) -> TensorProto:
    """Tensors of one type share it, so it must not be changed."""
    return _header(data.dtype.onnx, data.shape)


@lru_cache(maxsize=1024)
def _header(data_type: int, shape: tuple[int, ...]) -> TensorProto:
    return TensorProto(data_type=data_type, dims=shape)


def inline_tensor(header: TensorProto, data: TensorData | None) -> TensorProto:
    proto = TensorProto()
    proto.CopyFrom(header)
    if data is not None:
        proto.raw_data = b"".join(data.chunks())
    return proto


def encoded(text: str | bytes) -> bytes:
    return text.encode() if isinstance(text, str) else text


def _tensor(value: object) -> TensorProto:
    if (data := tensor_data(value)) is None:
        raise ValueError
    return inline_tensor(tensor_header(data), data)


def _type(value: Attribute) -> TypeProto:
    return value_info("", value).type


# Per kind of attribute: the field for one value, the field for a list, and how to make a value.
_FIELDS: dict[str, tuple[str, str, Callable[[Any], object]]] = {
    "INT": ("i", "ints", int),
    "FLOAT": ("f", "floats", float),
    "STRING": ("s", "strings", encoded),
    "TENSOR": ("t", "tensors", _tensor),
    "TYPE_PROTO": ("tp", "type_protos", _type),
}
_KINDS: dict[type, str] = {bool: "INT", int: "INT", float: "FLOAT", str: "STRING", bytes: "STRING"}


def _kind_of(value: object) -> str:
    """The kind of an attribute that no schema describes."""
    if isinstance(value, tuple):
        kinds = {_kind_of(item) for item in cast("tuple[object, ...]", value)} or {"INT"}
        return "FLOATS" if kinds == {"FLOAT", "INT"} else f"{kinds.pop()}S" if len(kinds) == 1 else "MIXED"
    return _KINDS.get(type(value)) or ("TENSOR" if tensor_data(value) else "TYPE_PROTO")


def attribute(name: str, value: Any, kind: str | None) -> AttributeProto:
    kind = kind or _kind_of(value)
    if kind.removesuffix("S") in _FIELDS:
        one, many, make = _FIELDS[kind.removesuffix("S")]
        with suppress(ValueError):  # How protobuf rejects an integer that is too large.
            fields: Any = {many: list(map(make, value))} if kind.endswith("S") else {one: make(value)}
            return AttributeProto(name=name, type=kind, **fields)
    raise CompileError(f"ONNX cannot hold the value of the attribute '{name}'")
