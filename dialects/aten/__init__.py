"""The aten dialect: one op per PyTorch schema, such as `aten.add.Tensor`, made on first use.

Operands follow the schema's arguments, keyword-only ones included; trailing ones that have a default
may be left out. Dtypes, layouts and memory formats are ints, numbered as in TorchScript.
The operators of the other `NAMESPACES`, and the `prim` ones that have a schema, work the same way.
"""

from functools import cache

from xdsl.ir import Attribute, Dialect, OpTraits, SSAValue
from xdsl.traits import OpTrait
from xdsl.utils.exceptions import VerifyException

from ...ir import types
from ...ir.op import Op, require
from ...ir.types import DictType, ListType, OptionalType, TupleType, UnionType, is_number, is_tensor
from .effects import traits_of
from .schema import Schema, SchemaType, find_schema, op_names

NAMESPACES = ("aten", "prims", "torchvision", "quantized", "quantized_decomposed", "torchao")

SAFE_SOFTMAX = "safe_softmax"
"""Marks attention that searches its scores for rows of -inf. Any other searches only its mask."""
SAVED = "saved"
"""Marks the op that makes a saved quantized tensor, which shares the memory of its integers."""


class AtenOp(Op):
    @property
    def schema(self) -> Schema:
        schema = find_schema(self.name)
        assert schema is not None
        setattr(type(self), "schema", schema)  # noqa: B010 - It hides this property, for all ops of the name.
        return schema

    def operand(self, name: str) -> SSAValue | None:
        """The operand for the schema's argument `name`. None if it is left to its default."""
        position = self.schema.positions[name]
        return self.operands[position] if position < len(self.operands) else None

    @property
    def marks(self) -> tuple[str, ...]:
        """The flags that the op sets for our decomposition, beyond its arguments."""
        return (SAFE_SOFTMAX,) if SAFE_SOFTMAX in self.attributes and self.get(SAFE_SOFTMAX) else ()

    def check(self) -> None:
        schema = self.schema
        self.require_counts(None, None if schema.variadic_results else len(schema.results))
        count = len(self.operands)
        fits = schema.required_count <= count and (schema.variadic or count <= len(schema.arguments))
        require(fits, f"{count} operands do not fit {schema.text}")
        may_be_marked = self.name == "aten.scaled_dot_product_attention"
        require(may_be_marked or SAFE_SOFTMAX not in self.attributes, f"only attention has '{SAFE_SOFTMAX}'")
        pairs = [*zip(schema.arguments, self.operands), *zip(schema.results, self.results)]
        for declared, value in pairs:
            if not accepts(declared.type, value.type):
                what = f"'{declared.name}'" if declared.name else "the result"
                raise VerifyException(f"{what} cannot be a {value.type} in {schema.text}")


def accepts(declared: SchemaType, actual: Attribute) -> bool:
    """Whether a value can stand for a schema's argument.

    Numbers and tensors can stand for each other: torch.export passes numbers as tensor arguments,
    and `scalar-type-analysis` gives Scalar arguments a dtype by making them tensors.
    """
    kind = declared.kind
    if kind in ("Tensor", "Scalar") and (is_tensor(actual) or is_number(actual)):
        return True
    if actual == types.ANY or isinstance(actual, UnionType):
        return True
    if kind == "Optional":
        inner = actual.element if isinstance(actual, OptionalType) else actual
        return inner == types.NONE or accepts(declared.items[0], inner)
    if kind == "List":
        if isinstance(actual, ListType):
            return accepts(declared.items[0], actual.element)
        return isinstance(actual, TupleType) or (declared.length is not None and is_number(actual))
    if kind in ("int", "float", "bool", "complex"):
        return is_number(actual)
    if kind in ("str", "Device"):
        return actual in (types.STR, types.DEVICE)
    if kind == "Dict":
        return isinstance(actual, DictType)
    return kind not in ("Tensor", "Scalar")


@cache
def _make_class(name: str) -> type[AtenOp]:
    def traits() -> tuple[OpTrait, ...]:
        schema = find_schema(name)
        assert schema is not None
        return tuple(traits_of(schema))

    return type(name, (AtenOp,), {"name": name, "traits": OpTraits(traits)})


@cache
def op_class(name: str) -> type[AtenOp]:
    """The class of `aten.add.Tensor`. Raises KeyError for a name without a schema."""
    if find_schema(name) is None:
        raise KeyError(name)
    return _make_class(name)


def op_classes(namespace: str) -> list[type[AtenOp]]:
    return [_make_class(name) for name in op_names(namespace)]


def dialect(namespace: str = "aten") -> Dialect:
    return Dialect(namespace, [*op_classes(namespace)])
