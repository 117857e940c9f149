"""The short text of types, attributes and constants."""

import io

from xdsl.ir import Attribute, Operation

from ...ir.literals import from_attribute, number_text, print_literal
from ...ir.scopes import module_path, scope_of
from ...ir.tensors import Dense, TensorData, tensor_data
from ...ir.text import TextPrinter
from ...ir.types import ClassType, PrimType, TensorInfo, tensor_info
from ...support.dtypes import DType

_MOST_ELEMENTS = 8
_LONGEST_LITERAL = 100


class _ShortPrinter(TextPrinter):
    def print_attribute(self, attribute: Attribute) -> None:
        if info := tensor_info(attribute):
            self.print_string(str(info))
        elif data := tensor_data(attribute):
            self.print_string(_elements(data) or f"const:{_type_of(data)}")
        elif isinstance(attribute, ClassType):
            self.print_string(attribute.short_name)
        elif isinstance(attribute, PrimType):
            self.print_string(attribute.name.removeprefix("prim."))
            attribute.print_parameters(self)
        else:
            super().print_attribute(attribute)


def type_text(type: Attribute) -> str:
    """`f32[batch,8]`, as in a spec, or `list<int>`."""
    stream = io.StringIO()
    print_literal(_ShortPrinter(stream), type)
    return stream.getvalue()


def literal_text(attribute: Attribute) -> str:
    text = type_text(attribute)
    return text if len(text) <= _LONGEST_LITERAL else f"{text[:_LONGEST_LITERAL]}..."


def constant_text(constant: Operation, user: Operation) -> str:
    """A weight goes by its name. One of the module that uses it needs only the end of that: `.bias`."""
    value, name = constant.attributes["value"], from_attribute(constant.attributes.get("name"))
    if not (data := tensor_data(value)) or not isinstance(name, str):
        return literal_text(value)
    if (path := module_path(scope_of(user))) and name.startswith(f"{path}."):
        name = name.removeprefix(path)
    return f"{name}:{_type_of(data)}"


def _type_of(data: TensorData) -> TensorInfo:
    return TensorInfo(data.dtype, data.shape)


def _elements(data: TensorData) -> str:
    """`0.5:f32` or `[0, -1]:i64`. Empty for a tensor that is large, or still in its file."""
    if not isinstance(data, Dense) or data.numel > _MOST_ELEMENTS or not (data.numel or data.shape == (0,)):
        return ""
    numbers = data.read()
    if data.dtype in (DType.F16, DType.F32):
        numbers = numbers.astype(str).astype(float)  # NumPy prints the fewest digits that suffice.
    return f"{_nested(numbers.tolist())}:{data.dtype}"


def _nested(numbers: "float | list[float]") -> str:
    return f"[{', '.join(map(_nested, numbers))}]" if isinstance(numbers, list) else number_text(numbers)
