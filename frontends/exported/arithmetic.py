"""Python's arithmetic on sizes and other numbers, as TorchScript's number ops."""

from xdsl.ir import Attribute, Block, Operation, SSAValue

from ...dialects import prim
from ...dialects.aten.schema import overloads
from ...ir import types
from ...ir.types import BOOL, FLOAT, INT
from ...support.diagnostics import CompileError
from .emitter import Emitter

_TYPES = {"bool": BOOL, "int": INT, "float": FLOAT}
_KINDS = {type: kind for kind, type in _TYPES.items()}

_SAME_NAME = (
    *("add", "sub", "mul", "floordiv", "pow", "neg", "eq", "ne", "lt", "le", "gt", "ge"),
    *("floor", "ceil", "round", "sqrt", "sin", "cos", "tan", "sinh", "cosh", "tanh", "asin", "acos", "atan"),
)
_OPERATORS = {
    **{name: f"aten::{name}" for name in _SAME_NAME},
    **{name: f"aten::__{name.rstrip('_')}__" for name in ("and_", "or_", "xor", "not_", "lshift", "rshift")},
    **{name: f"prim::{name}" for name in ("min", "max", "abs")},
    **{"truediv": "aten::div", "mod": "aten::remainder", "not": "aten::__not__"},
}
_CONVERSIONS = {"int": INT, "trunc": INT, "float": FLOAT}
_MODULES = ("_operator.", "operator.", "math.", "builtins.", "torch.sym_", "torch._sym_")


def function_name(target: str) -> str | None:
    """`max` for `torch.sym_max`. None if the target is not a function of numbers."""
    return next((target.removeprefix(module) for module in _MODULES if target.startswith(module)), None)


def compute(
    emit: Emitter, function: str, operands: list[SSAValue], result: Attribute | None = None
) -> SSAValue:
    """Without a `result` type, it has the one that Python gives."""
    if all(value.type in _KINDS for value in operands):
        widest = max((value.type for value in operands), key=list(_KINDS).index, default=INT)
        value = _apply(emit, function, operands, result or widest)
        if value is not None:
            return convert(emit, value, result or value.type)
    raise CompileError("this function is not supported on these values; compute it with tensors instead")


def convert(emit: Emitter, value: SSAValue, wanted: Attribute) -> SSAValue:
    """A number, or a tensor of one element, as a bool, an int or a float."""
    if value.type == wanted:
        return value
    source = "Tensor" if types.is_tensor(value.type) else _KINDS.get(value.type)
    if source is None or wanted not in _KINDS:
        raise CompileError(f"a value of type {value.type} cannot serve as a {wanted}")
    return emit.call(f"aten.{_KINDS[wanted].title()}.{source}", wanted, value)


def _apply(emit: Emitter, function: str, operands: list[SSAValue], result: Attribute) -> SSAValue | None:
    match function, operands:
        case "pos", [value]:
            return value
        case ("ge", [offset, zero]) | ("le", [zero, offset]) if _is_offset(offset) and zero is emit.constant(
            0
        ):
            return emit.constant(True)  # Export asserts this of views whose layout may not be known here.
        case _, [value] if function in _CONVERSIONS:
            return convert(emit, value, _CONVERSIONS[function])
        case "pow", [base, exponent] if base.type == exponent.type == result == INT:
            return emit.call("aten.pow.int_to_int", INT, base, exponent)
        case "log2", [value]:
            return _log2(emit, convert(emit, value, FLOAT))
        case "ite", [condition, *choices] if len(choices) == 2:
            return _choose(emit, condition, choices, result)
        case _ if function in _OPERATORS:
            return _overloaded(emit, _OPERATORS[function], operands)
        case _:
            return None


def _is_offset(value: SSAValue) -> bool:
    return isinstance(value.owner, Operation) and value.owner.name == "aten.storage_offset"


def _log2(emit: Emitter, value: SSAValue) -> SSAValue:
    """Exact for a power of two, where the result is usually rounded next."""
    two = emit.constant(2.0)
    rough = emit.call("aten.log.float_float", FLOAT, value, two)
    whole = emit.call("aten.round.float", FLOAT, rough)
    is_power = emit.call("aten.eq.float", BOOL, emit.call("aten.pow.float", FLOAT, two, whole), value)
    return _choose(emit, is_power, [whole, rough], FLOAT)


def _choose(emit: Emitter, condition: SSAValue, choices: list[SSAValue], result: Attribute) -> SSAValue:
    def branch(value: SSAValue) -> Block:
        with emit.region() as block:
            emit.end([convert(emit, value, result)])
        return block

    return emit.add(prim.IfOp.make([condition], [result], [branch(value) for value in choices])).result


def _overloaded(emit: Emitter, operator: str, operands: list[SSAValue]) -> SSAValue | None:
    """Where no overload takes the operands as they are, Python widens bools to ints, and ints to floats."""
    for widened in ({}, {BOOL: INT}, {BOOL: FLOAT, INT: FLOAT}):
        wanted = [widened.get(value.type, value.type) for value in operands]
        for schema in overloads(operator):
            if [_TYPES.get(argument.type.kind) for argument in schema.arguments] == wanted:
                converted = [convert(emit, value, type) for value, type in zip(operands, wanted)]
                return emit.call(schema.op_name, _TYPES[schema.results[0].type.kind], *converted)
    return None
