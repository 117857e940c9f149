"""Conditions of a PyTorch program: what they say about sizes, and how they read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TypeAlias

from xdsl.ir import Block, Operation, OpResult, SSAValue

from ..dialects import prim
from ..dialects.aten import AtenOp
from ..dialects.aten.arithmetic import ON_SIZES
from ..ir import sizes, types
from ..ir.op import yielded
from ..ir.sizes import Dim, Expr

RELATIONS = {
    "aten.eq": "==",
    "aten.ne": "!=",
    "aten.lt": "<",
    "aten.le": "<=",
    "aten.gt": ">",
    "aten.ge": ">=",
}
_OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">", "and": "or", "or": "and"}
_INFIX = {
    **{"aten.add": "+", "aten.sub": "-", "aten.mul": "*", "aten.div": "/", "aten.pow": "**"},
    **{"aten.floordiv": "//", "aten.remainder": "%", **RELATIONS},
}
_UNSPOKEN = ("aten.Bool", "aten.Int.Tensor", "aten.Float", "aten.item")
_DEEPEST_TEXT = 4
_MOST_SPOKEN_OPERANDS = 3
_DEEPEST_CONDITION = 8
_DEEPEST_SIZE = 40


@dataclass(frozen=True)
class Comparison:
    left: int | Expr
    relation: str
    right: int | Expr


@dataclass(frozen=True)
class Junction:
    word: str
    parts: "tuple[Condition, ...]"


@dataclass(frozen=True)
class Computed:
    """That a flag is `wanted`, where that is no matter of known sizes."""

    flag: SSAValue
    wanted: bool


Condition: TypeAlias = Comparison | Junction | Computed


class Reader:
    """Reads conditions off the ops that compute them. `name` may say what a value is called.

    Until the specs are bound, the sizes in types are the file's and not the user's.
    """

    def __init__(self, name: Callable[[SSAValue], str | None], *, specs_are_bound: bool) -> None:
        self._name, self._specs_are_bound = name, specs_are_bound
        self.size = cache(self._size)

    def _size(self, value: SSAValue, depth: int = 0) -> Dim:
        op = value.owner
        if isinstance(op, prim.ConstantOp):
            return op.value if op.value.__class__ is int else None
        if not isinstance(op, AtenOp) or depth > _DEEPEST_SIZE:
            return None
        if op.name in ON_SIZES:
            return ON_SIZES[op.name](*(self.size(each, depth + 1) for each in op.operands))
        if op.name == "aten.neg.int":
            return sizes.mul(self.size(op.operands[0], depth + 1), -1)
        if not (self._specs_are_bound and op.operands and (shape := types.shape_in(op.operands[0].type))):
            return None
        if op.name in ("aten.size.int", "aten.sym_size.int"):
            axis = self.size(op.operands[1])
            return shape[axis] if isinstance(axis, int) and -len(shape) <= axis < len(shape) else None
        if op.name in ("aten.numel", "aten.sym_numel"):
            return sizes.product(shape)
        return shape[0] if op.name == "aten.len.Tensor" else None

    def condition(self, flag: SSAValue, wanted: bool = True, depth: int = 0) -> Condition:
        """That `flag` is `wanted`, with the negations moved into the comparisons."""
        op = flag.owner
        if depth > _DEEPEST_CONDITION or isinstance(op, Block):
            return Computed(flag, wanted)
        if op.name == "aten.__not__":
            return self.condition(op.operands[0], not wanted, depth + 1)
        if joined := _junction(flag):
            word, flags = joined
            # A constant that does not decide the matter adds nothing to it.
            neutral = word == "and"
            flags = [
                (x, sense) for x, sense in flags if prim.constant_of(x) is not (neutral == sense)
            ] or flags
            parts = [self.condition(each, sense == wanted, depth + 1) for each, sense in flags]
            return _join(word if wanted else _OPPOSITES[word], parts)
        relation = "!=" if op.name == "aten.Bool.int" else RELATIONS.get(_base_name(op))
        if relation is not None:
            relation = relation if wanted else _OPPOSITES[relation]
            if parts := [Comparison(a, relation, b) for a, b in self._compared(op)]:
                return _join("and" if relation == "==" else "or", parts)
        return Computed(flag, wanted)

    def _compared(self, op: Operation) -> list[tuple[int | Expr, int | Expr]]:
        """The pairs of sizes in two numbers or two lists, if all are known."""
        sides = [self._sizes(each) for each in op.operands] + [[0]] * (len(op.operands) == 1)
        if len(sides) != 2 or len(sides[0]) != len(sides[1]):
            return []
        pairs = [(a, b) for a, b in zip(*sides) if a is not None and b is not None]
        return [pair for pair in pairs if pair[0] != pair[1]] if len(pairs) == len(sides[0]) else []

    def _sizes(self, value: SSAValue) -> list[Dim]:
        op = value.owner
        if isinstance(op, prim.ListOp):
            return [self.size(item) for item in op.operands]
        if isinstance(op, prim.ConstantOp) and value.type == types.ListType(types.INT):
            return list(op.value)
        return [self.size(value)]

    def text(self, condition: Condition) -> str:
        """As Python would spell it."""
        match condition:
            case Comparison(left, relation, right):
                return f"{size_text(left)} {relation} {size_text(right)}"
            case Junction(word, parts):
                texts = (f"({self.text(x)})" if isinstance(x, Junction) else self.text(x) for x in parts)
                return f" {word} ".join(texts)
            case Computed(flag, wanted):
                op = flag.owner
                if isinstance(op, AtenOp) and len(op.operands) == 2 and _base_name(op) in RELATIONS:
                    relation = RELATIONS[_base_name(op)]
                    left, right = (self._spelled(each, 1) for each in op.operands)
                    return f"{left} {relation if wanted else _OPPOSITES[relation]} {right}"
                return self._spelled(flag, 0) if wanted else f"not {self._spelled(flag, 0, inner=True)}"

    def _spelled(self, value: SSAValue, depth: int, inner: bool = False) -> str:
        op = value.owner
        if (size := self.size(value)) is not None:
            return str(size) if inner and isinstance(size, Expr) and size.atom else _grouped(size, inner)
        if (name := self._name(value)) is not None:
            return name
        if isinstance(op, prim.ConstantOp):
            return op.get("name", "...") if types.is_tensor(value.type) else repr(op.value)
        if depth > _DEEPEST_TEXT or not isinstance(op, (AtenOp, prim.ListOp)):
            return "..."
        base = _base_name(op)
        if base in _UNSPOKEN or op.name in _UNSPOKEN:
            return self._spelled(op.operands[0], depth, inner)
        if base == "aten.__contains__":
            return " in ".join(self._spelled(each, depth + 1, True) for each in reversed(op.operands))
        if base in _INFIX and len(op.operands) == 2:
            text = f" {_INFIX[base]} ".join(self._spelled(each, depth + 1, True) for each in op.operands)
            return f"({text})" if inner else text
        given = [each for each in op.operands if each.type != types.NONE]
        is_method = bool(given) and types.is_tensor(given[0].type) and isinstance(op, AtenOp)
        if is_method and len(given) > _MOST_SPOKEN_OPERANDS:
            return f"{base.partition('.')[2]}(...)"
        arguments = ", ".join(self._spelled(each, depth + 1) for each in given[is_method:])
        if isinstance(op, prim.ListOp):
            return f"[{arguments}]"
        receiver = f"{self._spelled(given[0], depth + 1, True)}." if is_method else ""
        return f"{receiver}{base.partition('.')[2].lower()}({arguments})"


def size_text(size: int | Expr) -> str:
    """Without the parentheses that a lone quotient or remainder has."""
    is_enclosed = isinstance(size, Expr) and size.atom and size.atom.function in ("//", "%")
    text = str(size)[1:-1] if is_enclosed else str(size)
    return text.replace("%", " % ").replace("//", " // ")


def _grouped(size: int | Expr, inner: bool) -> str:
    return f"({size})" if inner and isinstance(size, Expr) else size_text(size)


def _base_name(op: Operation) -> str:
    return op.schema.base_name if isinstance(op, AtenOp) else op.name


def _join(word: str, parts: Sequence[Condition]) -> Condition:
    flat = [inner for part in parts for inner in parts_of(part, word)]
    return flat[0] if len(flat) == 1 else Junction(word, tuple(flat))


def parts_of(condition: Condition, word: str) -> tuple[Condition, ...]:
    """What `word` joins in the condition, which may be just itself."""
    return condition.parts if isinstance(condition, Junction) and condition.word == word else (condition,)


def _junction(flag: SSAValue) -> tuple[str, list[tuple[SSAValue, bool]]] | None:
    """The word that joins some flags into `flag`, and for each whether it counts as it is or negated."""
    op = flag.owner
    if isinstance(op, AtenOp) and op.name in ("aten.__and__.bool", "aten.__or__.bool"):
        return op.schema.base_name.removeprefix("aten.").strip("_"), [(each, True) for each in op.operands]
    if not isinstance(op, prim.IfOp) or not isinstance(flag, OpResult):
        return None
    test = op.operands[0]
    then, otherwise = (yielded(block)[flag.index] for block in op.blocks)
    for fixed, other, is_then in ((otherwise, then, False), (then, otherwise, True)):
        if isinstance(answer := is_then if fixed is test else prim.constant_of(fixed), bool):
            return "or" if answer else "and", [(test, answer == is_then), (other, True)]
    return None
