"""The prim dialect: the structure of a TorchScript program, around its aten ops."""

from collections.abc import Sequence
from typing import Any

from xdsl.ir import Attribute, Block, Dialect, Operation, SSAValue
from xdsl.irdl import traits_def
from xdsl.traits import IsTerminator, MemoryReadEffect, Pure, RecursiveMemoryEffect
from xdsl.utils.exceptions import VerifyException

from ...ir import types
from ...ir.computed import ComputedAttr
from ...ir.folding import Constant, Simplifies
from ...ir.literals import from_attribute, to_attribute
from ...ir.op import ConstantBase, Op, require, yielded
from ...ir.tensors import DenseAttr, tensor_data
from ...ir.traits import ByReference, Distinct, Raises, UnknownEffects, Views, Writes
from ...ir.types import ClassType, DictType, ListType, TupleType, tensor_type
from ...ir.weights import WeightAttr
from .. import aten
from . import folds

_LITERAL_TYPES: dict[type, Attribute] = {
    type(None): types.NONE,
    bool: types.BOOL,
    int: types.INT,
    float: types.FLOAT,
    complex: types.COMPLEX,
    str: types.STR,
}


class ConstantOp(ConstantBase):
    """None, a number, a string, a device, a tensor, or a list of numbers or strings that nothing changes.

    A tensor with a `name` is a parameter or buffer. `overlaps = true` says that it shares memory
    with another constant, so that a write to it cannot be followed. One without a name may have an `index`
    among the archive's constants: those with the same index are one tensor, and a 0-d one counts as a
    number where TorchScript takes it for one.
    """

    name = "prim.constant"
    traits = traits_def(Constant(), ByReference())

    @staticmethod
    def of(value: Any, type: Attribute | None = None, **attributes: object) -> "ConstantOp":
        type = type or literal_type(value)
        held = (value.real, value.imag) if isinstance(value, complex) else value
        return ConstantOp.make((), [type], value=to_attribute(held), **attributes)

    @property
    def value(self) -> Any:
        """A Python value, with a tuple for a list and the attribute for a tensor."""
        value = from_attribute(self.attributes["value"])
        return complex(*value) if value.__class__ is tuple and self.result.type == types.COMPLEX else value

    def check(self) -> None:
        self.require_counts(0, 1)
        require("value" in self.attributes, "expected a value")
        if not _holds(self.result.type, super().value):  # Printing a type takes longer than the check.
            raise VerifyException(f"the value is not a {self.result.type}")


def constant_of(value: SSAValue | None) -> Any:
    """The value of a constant, and None for anything else."""
    return value.owner.value if value is not None and isinstance(value.owner, ConstantOp) else None


def items_of(value: SSAValue) -> Sequence[SSAValue]:
    """The items of a `prim.list`, and any other value by itself."""
    return value.owner.operands if isinstance(value.owner, ListOp) else [value]


def literal_type(value: Any) -> Attribute:
    if (data := tensor_data(value)) is not None:
        return tensor_type(data.dtype, data.shape)
    if isinstance(value, (list, tuple)):
        items: Sequence[Any] = value  # pyright: ignore[reportUnknownVariableType]
        return ListType(literal_type(items[0]) if items else types.INT)
    return _LITERAL_TYPES[value.__class__]


def _holds(type: Attribute, value: Any) -> bool:
    if value.__class__ is tuple:
        if isinstance(type, ListType):
            return all(_holds(type.element, item) for item in value)
        return type == types.COMPLEX and [item.__class__ for item in value] == [float, float]
    if value.__class__ not in _LITERAL_TYPES and tensor_data(value) is None:
        return False
    return literal_type(value) == (types.STR if type == types.DEVICE else type)


class UninitializedOp(Op):
    """A value that is never read. It fills the results of a branch that raises, breaks or returns."""

    name = "prim.uninitialized"
    traits = traits_def(Pure())

    def check(self) -> None:
        self.require_counts(0, 1)


class ListOp(Op):
    """A new list of its operands."""

    name = "prim.list"
    traits = traits_def(ByReference(), Views())

    def check(self) -> None:
        self.require_counts(None, 1)
        require(isinstance(self.result.type, ListType), "the result must be a list")


class TupleOp(Op):
    """A tuple of its operands. The field names of a named tuple are in its type."""

    name = "prim.tuple"
    traits = traits_def(ByReference(), Views())

    def check(self) -> None:
        self.require_counts(None, 1)
        made = self.result.type
        fits = isinstance(made, TupleType) and len(made.elements) == len(self.operands)
        require(fits, "the result must be a tuple with one element per operand")


class DictOp(Op):
    """A new dict. The operands are key, value, key, value."""

    name = "prim.dict"
    traits = traits_def(ByReference(), Views())

    def check(self) -> None:
        self.require_counts(None, 1)
        require(isinstance(self.result.type, DictType), "the result must be a dict")
        require(len(self.operands) % 2 == 0, "every key needs a value")


class UnpackOp(Op):
    """The elements of a tuple or list, which must have as many as the op has results."""

    name = "prim.unpack"
    traits = traits_def(ByReference(), Views(), Simplifies(folds.unpack))

    def check(self) -> None:
        self.require_counts(1, None)


class TupleIndexOp(Op):
    """`tuple[index]`, with the index as the second operand."""

    name = "prim.tuple_index"
    traits = traits_def(Pure(), Views(), Simplifies(folds.tuple_index))

    def check(self) -> None:
        self.require_counts(2, 1)


class ObjectOp(Op):
    """A new module or object, whose attributes `fields` hold the operands.

    A member of an enum is an object with the fields `name` and `value`.
    """

    name = "prim.object"
    traits = traits_def(ByReference(), Views())

    @property
    def fields(self) -> dict[str, SSAValue]:
        return dict(zip(self.get("fields", ()), self.operands))

    def check(self) -> None:
        names = self.get("fields", ())
        require(names.__class__ is tuple and all(isinstance(n, str) for n in names), "fields must be names")
        self.require_counts(len(names), 1)
        require(isinstance(self.result.type, ClassType), "the result must be a module or an object")


class GetAttrOp(Op):
    """The attribute `name` of a module or object."""

    name = "prim.get_attr"
    traits = traits_def(MemoryReadEffect(), Views())

    def check(self) -> None:
        self.require_counts(1, 1)
        self.require_text("name")


class SetAttrOp(Op):
    """Bind the attribute `name` of the first operand to the second."""

    name = "prim.set_attr"
    traits = traits_def(Writes((0,)), Views())

    def check(self) -> None:
        self.require_counts(2, 0)
        self.require_text("name")


class LoadedOp(Op):
    """Ends the ops that load the model. What its operand, the root module, holds now is what was saved.

    `training = true` stands for `training = "certain"` on every call, which `set-mode` reads.
    `trainable` names the saved tensors that require a gradient, if the program asks that of any tensor.
    """

    name = "prim.loaded"
    traits = traits_def(UnknownEffects())

    def check(self) -> None:
        self.require_counts(1, 0)


class DefaultOp(Op):
    """The first operand, an argument of `main`, if it has a spec, and otherwise the second.

    With `fixed = true` the program was recorded for that value, and a spec must agree with it.
    """

    name = "prim.default"
    traits = traits_def(Pure(), Views())

    def check(self) -> None:
        self.require_counts(2, 1)


class CallOp(Op):
    """A call of the function `callee`, with every argument given."""

    name = "prim.call"
    traits = traits_def(UnknownEffects())

    def check(self) -> None:
        self.require_counts(None, 1)
        self.require_text("callee")


class CallMethodOp(Op):
    """A call of the `method` of the first operand's class, with every argument given."""

    name = "prim.call_method"
    traits = traits_def(UnknownEffects())

    def check(self) -> None:
        self.require_counts(None, 1)
        self.require_text("method")
        require(self.operands and isinstance(self.operands[0].type, ClassType), "expected an object to call")


class CustomOp(Op):
    """An `operator`, such as `ns::op`, whose schema is not known.

    `keywords` names the last operands, if the call may have skipped arguments before them.
    `pure = true` says that it only gives results, as one with a lowering does.
    `renews = N` says that it does not write: its last N results are new values for its last N operands.
    """

    name = "prim.custom"
    RENEWS = "renews"
    traits = traits_def(Distinct(), UnknownEffects(when=lambda op: not op.get("pure")))

    @property
    def keywords(self) -> tuple[str, ...]:
        return self.get("keywords", ())

    def check(self) -> None:
        self.require_counts(None, None)
        are_names = self.keywords.__class__ is tuple and {each.__class__ for each in self.keywords} <= {str}
        require(are_names and len(self.keywords) <= len(self.operands), "keywords must be names of operands")
        self.require_text("operator")
        renews, most = self.get(self.RENEWS, 0), min(len(self.operands), len(self.results))
        require(renews.__class__ is int and 0 <= renews <= most, "renews must count operands and results")


def operator_name(op: Operation) -> str:
    """`aten.add.Tensor` or `ns::op`: the name that a lowering or a decomposition is registered under."""
    return op.get("operator") if isinstance(op, CustomOp) else op.name


class IsInstanceOp(Op):
    """Whether the operand has one of the `types`. `!prim.any` inside one matches every element type."""

    name = "prim.isinstance"
    traits = traits_def(ByReference())

    def check(self) -> None:
        self.require_counts(1, 1)
        wanted = self.get("types")
        require(wanted.__class__ is tuple and all(isinstance(t, Attribute) for t in wanted), "expected types")


class NarrowOp(Op):
    """The operand, an optional or union, as the member that the program has found it to be."""

    name = "prim.narrow"
    traits = traits_def(Pure(), Views())

    def check(self) -> None:
        self.require_counts(1, 1)


class ToListOp(Op):
    """`tensor.tolist()`. The result type gives the depth and the kind of number."""

    name = "prim.to_list"
    traits = traits_def(ByReference())

    def check(self) -> None:
        self.require_counts(1, 1)


class RaiseOp(Op):
    """Raise an exception, with the first operand as its message. The rest of the block never runs."""

    name = "prim.raise"
    traits = traits_def(Raises())

    def check(self) -> None:
        self.require_counts(None, 0)


class CheckOp(Op):
    """Fail with the `message` unless the operand is true: an assertion of the author's, or a guard.

    `condition`, if it is there, spells the operand for the user.
    """

    name = "prim.check"
    traits = traits_def(Raises(), Simplifies(folds.passed_check))

    def check(self) -> None:
        self.require_counts(1, 0)
        self.require_text("message")
        require(self.operands[0].type == types.BOOL, "the condition must be a !prim.bool")


class YieldOp(Op):
    """Ends a region of `prim.if` or `prim.loop`."""

    name = "prim.yield"
    traits = traits_def(IsTerminator(), Pure())

    def check(self) -> None:
        self.require_counts(None, 0)
        require(isinstance(self.parent_op(), (IfOp, LoopOp)), "expected to end a prim.if or prim.loop")


def _require_yield(block: Block, arguments: int, values: int) -> None:
    require(len(block.args) == arguments, f"expected a region with {arguments} arguments")
    require(isinstance(block.last_op, YieldOp), "a region must end in prim.yield")
    require(len(yielded(block)) == values, f"a region must yield {values} values")


class IfOp(Op):
    """`prim.if(%condition) ({ then }, { else })`. Each region yields the results."""

    name = "prim.if"
    traits = traits_def(RecursiveMemoryEffect(), Views(), Simplifies(folds.take_branch))

    def check(self) -> None:
        self.require_counts(1, None, regions=2)
        require(self.operands[0].type == types.BOOL, "the condition must be a !prim.bool")
        for block in self.blocks:
            _require_yield(block, 0, len(self.results))


class LoopOp(Op):
    """`prim.loop(%most_trips, %condition, %carried...) ({ ^body(%trip, %carried...) })`

    The body yields the next condition and the next carried values. The results are the last of those.
    """

    name = "prim.loop"
    traits = traits_def(RecursiveMemoryEffect(), Views())

    def check(self) -> None:
        self.require_counts(len(self.results) + 2, None, regions=1)
        head = [operand.type for operand in self.operands[:2]]
        require(head == [types.INT, types.BOOL], "expected a !prim.int trip count and a !prim.bool condition")
        _require_yield(self.blocks[0], len(self.results) + 1, len(self.results) + 1)


OPS: list[type[Op]] = [
    *(ConstantOp, UninitializedOp, ListOp, TupleOp, DictOp, UnpackOp, TupleIndexOp),
    *(ObjectOp, GetAttrOp, SetAttrOp, LoadedOp, DefaultOp, CallOp, CallMethodOp, CustomOp),
    *(IsInstanceOp, NarrowOp, ToListOp, RaiseOp, CheckOp, IfOp, LoopOp, YieldOp),
]


def dialect() -> Dialect:
    """The ops above, and PyTorch's `prim::` operators that have a schema, such as `prim.dtype`."""
    attributes = [*types.TYPES, DenseAttr, WeightAttr, ComputedAttr]
    return Dialect("prim", [*OPS, *aten.op_classes("prim")], attributes)
