"""Whether two types can be true of one value."""

from collections.abc import Iterable
from typing import cast

from xdsl.dialects.builtin import ArrayAttr, StringAttr, TensorType
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.utils.exceptions import VerifyException

from ....analysis.static_types import may_be
from ....dialects import onnx
from ....ir import program, sizes
from ....ir.op import ConstantBase, require
from ....ir.sizes import Dim, Expr
from ....ir.types import (
    DEVICE,
    STR,
    TENSOR,
    ClassType,
    PrimType,
    TupleType,
    is_tensor,
    shape_in,
    shape_of,
    tensor_info,
)
from ....support.diagnostics import BlockerKind, CompileError


def require_type(what: str, type: Attribute, wanted: Attribute) -> None:
    if type != onnx.ABSENT and not may_be(type, wanted, _alike):
        raise VerifyException(f"{what} is a {type}, but must be a {wanted}")


def require_types(what: str, values: Iterable[SSAValue], wanted: Iterable[Attribute]) -> None:
    for number, (value, type) in enumerate(zip(values, wanted), 1):
        require_type(f"{what} {number}", value.type, type)


def require_inferred(op: Operation, inferred: list[Attribute]) -> None:
    require_types("result", op.results, inferred)
    for result, type in zip(op.results, inferred):
        for a, b in zip(shape_of(result) or (), shape_in(type) or ()) if type is not result.type else ():
            if a != b and all(isinstance(x, Expr) and x.name for x in (a, b)) and not _may_rename(op):
                raise VerifyException(f"result {result.index + 1} is a {result.type}, but must be a {type}")


def _may_rename(op: Operation) -> bool:
    """Two symbols are one size if an op needs that of its operands. In a model, that op may be long gone."""
    computed = {each for each in op.operands if not isinstance(each.owner, ConstantBase)}
    reads_one_tensor = len(computed) == 1 and is_tensor(computed.pop().type)
    is_model = program.FORMAT in getattr(op.get_toplevel_object(), "attributes", ())
    return is_model or not reads_one_tensor or op.name in ("onnx.Identity", "onnx.Reshape")


def reject_if_invalid(error: CompileError) -> None:
    """Inference also refuses what is only beyond it, which is no fault of the IR."""
    require(error.blockers[0].kind is not BlockerKind.INVALID, error.blockers[0].message)


def _alike(a: Attribute, b: Attribute) -> bool:
    """What TorchScript's subtyping does not know of: sizes, element types, and the types of ONNX."""
    if is_tensor(a) and is_tensor(b):
        x, y = tensor_info(a), tensor_info(b)
        if x is None or y is None:
            return TENSOR in (a, b)
        if x.shape is None or y.shape is None:
            return x.dtype is y.dtype
        return x.dtype is y.dtype and len(x.shape) == len(y.shape) and not any(map(_differ, x.shape, y.shape))
    if isinstance(a, onnx.OptionalType) or isinstance(b, onnx.OptionalType):
        return _alike(*(x.element if isinstance(x, onnx.OptionalType) else x for x in (a, b)))
    if isinstance(a, onnx.SequenceType) and isinstance(b, onnx.SequenceType):
        return _alike(a.element, b.element)
    if isinstance(a, ClassType) and isinstance(b, ClassType):
        return True  # Text does not tell which classes are interfaces.
    return any(isinstance(x, onnx.OpaqueType) for x in (a, b)) or (a in (STR, DEVICE) and b in (STR, DEVICE))


def _differ(a: Dim, b: Dim) -> bool:
    """Also where only an empty input would make two expressions equal, as for `n` and `2*n`."""
    if a == b or not (isinstance(a, Expr) and isinstance(b, Expr)):
        return sizes.differ(a, b)
    larger = {name: sizes.add(sizes.symbol(name), 1) for name in sizes.symbols(a) | sizes.symbols(b)}
    return sizes.differ(sizes.evaluate(a.text, larger), sizes.evaluate(b.text, larger))


def require_well_formed(type: Attribute) -> None:
    """A list as the encoding of a tensor type names its sizes."""
    if isinstance(type, TensorType) and type.encoding.__class__ is ArrayAttr:
        names = cast("ArrayAttr[Attribute]", type.encoding)
        if len(names) != type.get_num_dims() or not all(isinstance(name, StringAttr) for name in names):
            raise VerifyException(f'{type} must have one name, or "", for each of its dimensions')
    elif isinstance(type, (PrimType, onnx.SequenceType, onnx.OptionalType)):
        for part in type.elements if isinstance(type, TupleType) else type.parameters:
            require_well_formed(part)
