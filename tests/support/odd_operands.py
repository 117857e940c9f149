"""Operands that fit an operator's schema and little else: odd ranks, sizes, dims and lengths of lists."""

import math

from torchdown.analysis.typed import Role, Typed
from torchdown.dialects.onnx.builder import Facts
from torchdown.ir.sizes import symbol
from torchdown.support.dtypes import DType

_SIZES = [0, 1, 1, 2, 2, 2, 3, 3, 4, 6, symbol("n"), None]
_INTEGERS = [*range(-3, 5), 0, 0, 1, 1, 1, 1, 2, 2, -1, -7, 9]
_EXTREMES = [2**31, 2**63 - 1, -(2**63)]
_FLOATS = [0.0, 0.5, 1.0, 2.0, -1.5, 1e-5, 1e30, math.inf, -math.inf, math.nan]
_DTYPES = [*[DType.F32] * 8, *[DType.I64] * 3, DType.BOOL, DType.F16, DType.F64, DType.U8, DType.C64]
_WORDS = ["", "none", "sum", "mean", "amax", "reflect", "same", "floor", "linear", "fro", "ij", "ij,jk->ik"]
_HOLDERS = {"int": DType.I64, "float": DType.F64, "bool": DType.BOOL}


def tensor(dtype, shape):
    return Typed(Role.TENSOR, Facts(dtype, shape))


def operands(rng, schema):
    """Tensors start out alike, and other arguments at their defaults, so that many calls are valid."""
    like = _draw(rng, schema.arguments[0].type) if schema.arguments else None
    return [
        like
        if each.type.kind == "Tensor" and isinstance(like, Typed) and rng.random() < 0.6
        else _listed(each.default)
        if each.has_default and rng.random() < 0.7
        else _draw(rng, each.type)
        for each in schema.arguments
    ]


def changed(rng, schema, given):
    """The operands, with one of them a little off, or drawn anew."""
    given = [*given, *(_listed(each.default) for each in schema.arguments[len(given) :])]
    if given:
        at = rng.randrange(len(given))
        given[at] = _nudge(rng, schema.arguments[at].type, given[at])
    return given


def _listed(default):
    return list(default) if isinstance(default, tuple) else default


def _draw(rng, type):
    match type.kind:
        case "Optional":
            return None if rng.random() < 0.3 else _draw(rng, type.required)
        case "List" if rng.random() < 0.05 and isinstance(item := _draw(rng, type.items[0]), Typed):
            return item.listed
        case "List":
            return [
                _draw(rng, type.items[0]) for _ in range(rng.choice([*range(5), *[type.length or 2] * 3]))
            ]
        case "Tensor" | "t":
            shape = tuple(rng.choices(_SIZES, k=rng.choice([0, 1, 1, 2, 2, 3, 3, 4, 4, 5])))
            return tensor(rng.choice(_DTYPES), None if rng.random() < 0.02 else shape)
        case "Scalar":
            return _number(rng, rng.choice(["int", "int", "float", "float", "bool"]))
        case "int" if type.spelled == "ScalarType":
            return rng.choice(_DTYPES).torch
        case "int" | "float" | "bool":
            return _number(rng, type.kind)
        case "str":
            return rng.choice(_WORDS)
        case other:
            return {"complex": 1j, "Device": "cpu"}.get(other)


def _number(rng, kind):
    if (draw := rng.random()) < 0.06:
        return Typed(Role.NUMBER, Facts(_HOLDERS[kind], ()))
    integers = _EXTREMES if draw < 0.08 else _INTEGERS
    return rng.choice({"int": integers, "float": _FLOATS, "bool": [False, True]}[kind])


def _nudge(rng, type, value):
    if rng.random() < 0.3:
        return _draw(rng, type)
    if isinstance(value, Typed) and value.role is Role.TENSOR and value.facts.shape is not None:
        if rng.random() < 0.15:
            return tensor(rng.choice(_DTYPES), value.facts.shape)
        return tensor(value.facts.dtype, tuple(_edited(rng, value.facts.shape, lambda _: rng.choice(_SIZES))))
    if isinstance(value, list) and type.required.kind == "List":
        return _edited(rng, value, lambda item: _nudge(rng, type.required.items[0], item))
    return _draw(rng, type)


def _edited(rng, items, new):
    """With one item dropped, added or replaced."""
    at = rng.randrange(len(items) or 1)
    old = list(items[at : at + 1])
    made = new(old[0] if old else None)
    return [*items[:at], *rng.choice([[], [made], [made], [*old, made]]), *items[at + 1 :]]
