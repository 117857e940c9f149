"""The onnx dialect: one op per operator of the standard domain, such as `onnx.Conv`, made on first use.

Ops mean what they mean in the module's `onnx.opset`, or in `BASE_OPSET` if it has none; an operator
that came later than that means what it did when it came. Attributes are those of ONNX, and a graph
attribute is a region: `then_branch` before `else_branch`. An omitted input is an `onnx.NoValue`, and an
omitted output has the type `none`.

A local function is a further `func.func` with the attributes `onnx.domain` and `onnx.op_type` (and
`onnx.overload`, if it has one). An `onnx.Custom` with the same attributes calls it. Its symbol name is
free. Its constants are written as Constant nodes, so weights are best passed as arguments.

What a model from another producer has, and the IR has no form for, is kept as protobuf text and merged
back by the writer: in `onnx.rest` on the module, a function or an `onnx.Custom`, and in `!onnx.opaque`.
Such a module has an `onnx.ir_version`, and lists its other domains in `onnx.imports` as `[name, version]`.
Its inputs share a symbol only by a spec. `onnx.axis_names` has each as `[symbol, name in the file]`.
A node keeps its name and metadata in `onnx.notes`, as `[key, text]`. Like the scope, they carry no meaning.
"""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from xdsl.dialects.builtin import NoneType, StringAttr, TensorType, UnrankedTensorType
from xdsl.ir import Attribute, Dialect, Operation, ParametrizedAttribute, SSAValue, TypeAttribute
from xdsl.irdl import irdl_attr_definition, traits_def
from xdsl.traits import IsTerminator, Pure, RecursiveMemoryEffect
from xdsl.utils.exceptions import VerifyException

from ...ir import program
from ...ir.folding import Constant, Simplifies, of_same_types, splice
from ...ir.literals import from_attribute
from ...ir.op import ConstantBase, Op, require, yielded
from ...ir.quantized import QuantizedAttr
from ...ir.rewriting import Emitter
from ...ir.scopes import SCOPE
from ...ir.tensors import tensor_data
from ...ir.traits import Distinct, Draws, Raises, UnknownEffects
from ...ir.types import dtype_of, tensor_info, tensor_type

if TYPE_CHECKING:
    from onnx.defs import OpSchema

BASE_OPSET = 20
"""The opset that lowerings are written for."""

OPSET = program.WRITTEN_OPSET
IMPORTS = "onnx.imports"
IR_VERSION = "onnx.ir_version"
DOMAIN = "onnx.domain"
OP_TYPE = "onnx.op_type"
OVERLOAD = "onnx.overload"
GRAPHS = "onnx.graphs"
REST = "onnx.rest"
NOTES = "onnx.notes"
AXIS_NAMES = "onnx.axis_names"
UNFOLDED = "torchdown.unfolded"
"""Marks an op on a weight that is to stay, since the weight is stored in a smaller form than its result."""
RETYPED = "torchdown.retyped"
"""On a module from an ONNX file whose element types have changed, until `onnx-legalize` has seen to them."""

# The keys of a node's metadata that hold its scope and location, and the notes that are not metadata.
SCOPE_KEY, SOURCE_KEY = "namespace", "source"
NAME_NOTE, DOC_NOTE = ":name", ":doc"
CHECK_KEY = "check"
"""The metadata of a node that fails for inputs which the model rejects. It says what is required."""
FORMER_NAME_KEY = "torchdown.name"
"""The metadata of an input that has been renamed: what the model calls it."""

ABSENT = NoneType()


@irdl_attr_definition
class SequenceType(ParametrizedAttribute, TypeAttribute):
    name = "onnx.sequence"
    element: Attribute


@irdl_attr_definition
class OptionalType(ParametrizedAttribute, TypeAttribute):
    name = "onnx.optional"
    element: Attribute


@irdl_attr_definition
class OpaqueType(ParametrizedAttribute, TypeAttribute):
    """Any other type, such as a map or a tensor of strings, as the text of its TypeProto."""

    name = "onnx.opaque"
    text: StringAttr


UNKNOWN = OpaqueType(StringAttr(""))
_VALUE_TYPES = frozenset({TensorType, UnrankedTensorType, SequenceType, OptionalType, OpaqueType, NoneType})


def opset_of(op: Operation) -> int:
    """The opset that the ops around `op` are written in."""
    while op.parent and op.parent.parent and (outer := op.parent.parent.parent):
        op = outer
    opset = from_attribute(op.attributes.get(OPSET))
    return opset if isinstance(opset, int) else BASE_OPSET


@cache
def schema_at(op_type: str, opset: int) -> "OpSchema":
    """The schema in force at `opset`, or the first one if the operator came later."""
    from onnx import defs

    for version in range(opset, max(opset, defs.onnx_opset_version()) + 1):
        if defs.has(op_type, version) and not (schema := defs.get_schema(op_type, version)).deprecated:
            return schema
    if not defs.has(op_type):
        raise KeyError(op_type)
    return defs.get_schema(op_type)


_ATTRIBUTE_CLASSES: dict[str, tuple[type, ...]] = {
    "INT": (int,),
    "FLOAT": (float, int),
    "STRING": (str, bytes),
}


def attribute_kind(attribute: Any) -> str:
    """`INT`, `FLOATS`, `GRAPH` and so on, for an attribute of a schema."""
    return attribute.type.name


@cache
def _signature(op_type: str, opset: int) -> tuple[range, range, dict[str, str], list[str]]:
    """Input counts, output counts, attribute kinds and required attributes. Schemas are slow to ask."""
    schema = schema_at(op_type, opset)
    kinds = {name: attribute_kind(attribute) for name, attribute in schema.attributes.items()}
    required = [name for name, each in schema.attributes.items() if each.required and kinds[name] != "GRAPH"]
    inputs = range(schema.min_input, schema.max_input + 1)
    return inputs, range(schema.min_output, schema.max_output + 1), kinds, required


def _is_of_kind(value: Any, kind: str) -> bool:
    if kind.endswith("S"):
        return value.__class__ is tuple and all(_is_of_kind(item, kind[:-1]) for item in value)
    return isinstance(value, _ATTRIBUTE_CLASSES.get(kind, Attribute))


class OnnxOp(Op):
    """A standard operator. Attributes with a dot in their name are ours, and not the operator's."""

    traits = traits_def(RecursiveMemoryEffect())

    @property
    def op_type(self) -> str:
        return self.name.removeprefix("onnx.")

    @property
    def onnx_attributes(self) -> dict[str, Any]:
        own = self.attributes.items()
        return {name: from_attribute(value) for name, value in own if name != SCOPE and "." not in name}

    @property
    def graph_names(self) -> list[str]:
        """The attribute that each region stands for."""
        kinds = _signature(self.op_type, opset_of(self))[2]
        return sorted((name for name, kind in kinds.items() if kind == "GRAPH"), reverse=True)

    @property
    def spelled_for(self) -> int:
        """The module's opset. An op that awaits `onnx-legalize` may have `BASE_OPSET`, or the one to come."""
        opset = opset_of(self)
        inputs, _, kinds, _ = _signature(self.op_type, opset)
        fits = len(self.operands) in inputs and self.onnx_attributes.keys() <= kinds.keys()
        if (
            fits
            or not isinstance(top := self.get_toplevel_object(), Operation)
            or IR_VERSION in top.attributes
        ):
            return opset
        return max(opset, BASE_OPSET, program.get(top, program.TARGET_OPSET, opset))

    def check(self) -> None:
        inputs, outputs, kinds, required = _signature(self.op_type, self.spelled_for)
        self.require_counts(None, None, regions=list(kinds.values()).count("GRAPH"))
        for values, allowed, noun in ((self.operands, inputs, "inputs"), (self.results, outputs, "outputs")):
            if len(values) not in allowed:
                raise VerifyException(f"{self.op_type} cannot have {len(values)} {noun}")
        for name, value in self.onnx_attributes.items():
            require(name in kinds, f"{self.op_type} has no attribute '{name}'")
            require(_is_of_kind(value, kinds[name]), f"the attribute '{name}' must be of kind {kinds[name]}")
        for name in required:
            require(name in self.attributes, f"{self.op_type} needs the attribute '{name}'")
        for value in (*self.operands, *self.results):
            if value.type.__class__ not in _VALUE_TYPES:
                raise VerifyException(f"ONNX has no type {value.type}")
        for block in self.blocks:
            require(isinstance(block.last_op, YieldOp), "a region must end in onnx.Yield")


def _flag(value: SSAValue) -> bool | None:
    """The value of a constant condition."""
    data = tensor_data(value.owner.value) if isinstance(value.owner, ConstantOp) else None
    return bool(data.read().item()) if data and data.numel == 1 else None


def take_branch(b: Emitter, op: OnnxOp) -> Sequence[SSAValue] | None:
    if (condition := _flag(op.operands[0])) is None:
        return None
    block = op.blocks[0 if condition else 1]
    pairs = zip(yielded(block), op.results)
    if any(type(new.type) is not type(old.type) and not dtype_of(old) for new, old in pairs):
        return None  # A branch may give a tensor where the If gives an optional.
    return splice(b, block)


def skip_identity(_: Emitter, op: OnnxOp) -> Sequence[SSAValue] | None:
    """Unless it states a type."""
    return of_same_types(op.operands, op)


class IfOp(OnnxOp):
    name = "onnx.If"
    traits = traits_def(RecursiveMemoryEffect(), Simplifies(take_branch))

    def check(self) -> None:
        super().check()
        for block in self.blocks:
            fits = not block.args and len(yielded(block)) == len(self.results)
            require(fits, "a branch takes no arguments, and yields one value per result")


class LoopOp(OnnxOp):
    """The body takes (trip, condition, carried...) and yields (condition, carried..., scanned...)."""

    name = "onnx.Loop"

    def check(self) -> None:
        super().check()
        (body,) = self.blocks
        require(len(body.args) == len(self.operands), "the body takes one argument per operand")
        require(len(yielded(body)) == len(self.results) + 1, "the body yields a condition and the results")
        require(len(self.results) >= len(self.operands) - 2, "every carried value is a result")


def _is_enclosed(op: Operation) -> bool:
    """The subgraph of an unknown operator may be unable to see the values around it."""
    outer = op.parent_op()
    return outer is not None and (isinstance(outer, CustomOp) or _is_enclosed(outer))


class ConstantOp(ConstantBase):
    """A constant tensor. It is written as an initializer, under its `name` if it has one."""

    name = "onnx.Constant"
    traits = traits_def(Constant(), Distinct(when=_is_enclosed))

    @staticmethod
    def of(value: Attribute, name: str | None = None) -> "ConstantOp":
        data = tensor_data(value)
        assert data is not None
        attributes = {"value": value, "name": StringAttr(name)} if name else {"value": value}
        return ConstantOp.create(result_types=[tensor_type(data.dtype, data.shape)], attributes=attributes)

    def check(self) -> None:
        self.require_counts(0, 1)
        data = tensor_data(self.attributes.get("value"))
        if data is None or tensor_info(self.result.type) != (data.dtype, data.shape):
            raise VerifyException(f"the value is not a {self.result.type}")


class OpaqueConstantOp(ConstantBase):
    """An initializer of an opaque type. Its value is its strings, or its raw data as a tensor of u8."""

    name = "onnx.OpaqueConstant"
    traits = traits_def(Distinct(when=_is_enclosed))

    def check(self) -> None:
        self.require_counts(0, 1)
        require(isinstance(self.result.type, OpaqueType), "the result must have an opaque type")
        value = self.get("value")
        require(tensor_data(value) or _is_of_kind(value, "STRINGS"), "expected bytes or a list of strings")


class NoValueOp(Op):
    """Stands for an optional input that is left out."""

    name = "onnx.NoValue"
    traits = traits_def(Pure())

    def check(self) -> None:
        self.require_counts(0, 1)
        require(self.result.type == ABSENT, "the result must have the type none")


class YieldOp(Op):
    """Ends a subgraph."""

    name = "onnx.Yield"
    traits = traits_def(IsTerminator(), Pure())

    def check(self) -> None:
        self.require_counts(None, 0)


class CustomOp(OnnxOp):
    """A node that passes leave alone: the operator `onnx.op_type` of `onnx.domain`.

    The domain is empty for a standard node with attributes that only `onnx.rest` can hold.
    `onnx.graphs` names the attribute that each region stands for.
    """

    name = "onnx.Custom"
    traits = traits_def(UnknownEffects())

    @property
    def op_type(self) -> str:
        return self.get(OP_TYPE)

    @property
    def graph_names(self) -> list[str]:
        return list(self.get(GRAPHS, ()))

    def check(self) -> None:
        self.require_text(OP_TYPE)
        self.require_text(DOMAIN)
        require(_is_of_kind(self.get(GRAPHS, ()), "STRINGS"), f"{GRAPHS} must be a list of strings")
        self.require_counts(None, None, regions=len(self.graph_names))
        for block in self.blocks:
            require(isinstance(block.last_op, YieldOp), "a region must end in onnx.Yield")


def is_declaration(op: Operation) -> bool:
    """An Identity that gives a subgraph's result the type that a file declares, out of the passes' sight."""
    is_identity = isinstance(op, CustomOp) and (op.get(DOMAIN), op.op_type) == ("", "Identity")
    return is_identity and len(op.operands) == len(op.results) == 1


_WRITTEN_OUT = {
    op.name: op for op in (IfOp, LoopOp, ConstantOp, OpaqueConstantOp, NoValueOp, YieldOp, CustomOp)
}

RANDOM = (
    "RandomNormal",
    "RandomNormalLike",
    "RandomUniform",
    "RandomUniformLike",
    "Bernoulli",
    "Multinomial",
)


def _may_train(dropout: OnnxOp) -> bool:
    if opset_of(dropout) < 7:
        return not dropout.get("is_test")
    return any(mode.type != ABSENT and _flag(mode) is not False for mode in dropout.operands[2:])


_TRAITS = {
    **dict.fromkeys(RANDOM, traits_def(Draws())),
    "Identity": traits_def(Pure(), Simplifies(skip_identity)),
    "Dropout": traits_def(Draws(when=_may_train)),
    "Gather": traits_def(Raises(when=lambda op: CHECK_KEY in program.pairs(op, NOTES))),
    **dict.fromkeys(("Scan", "SequenceMap"), OnnxOp.traits),
    **dict.fromkeys(("SequenceEmpty", "Optional"), OpaqueConstantOp.traits),
}
"""Of the operators that are not simply pure."""
_PURE = traits_def(Pure())


@cache
def op_class(op_type: str) -> type[Op]:
    """The class of `Conv`."""
    name = f"onnx.{op_type}"
    members = {"name": name, "op_type": op_type, "traits": _TRAITS.get(op_type, _PURE)}
    return _WRITTEN_OUT.get(name) or type(op_type, (OnnxOp,), members)


@cache
def dialect() -> Dialect:
    from onnx import defs

    standard = {schema.name for schema in defs.get_all_schemas() if not schema.domain}
    op_types = sorted(standard | {name.removeprefix("onnx.") for name in _WRITTEN_OUT})
    return Dialect(
        "onnx", [*map(op_class, op_types)], [SequenceType, OptionalType, OpaqueType, QuantizedAttr]
    )
