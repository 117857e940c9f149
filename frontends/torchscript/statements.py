"""Statements: assignments become SSA values, and `if`, `for` and `while` become regions."""

import ast
import re
from collections.abc import Sequence

from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Block

from ...analysis.static_types import tuple_of, unify
from ...dialects import prim
from ...ir import program
from ...ir.types import BOOL, INT, NONE, STR, TENSOR, ListType, TupleType
from .calls import Calls
from .emitter import Emitter, Value, name_attribute
from .expressions import Meaning
from .library import File, Function
from .unit import Unit

_ENDLESS = 2**63 - 1
_AUTOCAST = re.compile(r"__torch__\.torch\.(\w+\.)?amp\.autocast_mode\.(\w+\.)?autocast")
_AUTOCAST_FIELDS = ("device", "_enabled", "fast_dtype")


def read_function(unit: Unit, function: Function) -> FuncOp:
    emit = Emitter([parameter.type for parameter in function.parameters])
    reader = Statements(unit, function.file, emit)
    for parameter, argument in zip(function.parameters, emit.entry.args):
        reader.names[parameter.name] = Value(argument, parameter.type)
    result = reader.function_body(function.node, function.result)
    made = program.new_function(function.name, emit.entry, [emit.fit(result, function.result).ssa])
    if function.parameters:
        made.attributes["inputs"] = name_attribute(tuple(each.name for each in function.parameters))
    return made


class Statements(Calls):
    def __init__(self, unit: Unit, file: File, emit: Emitter) -> None:
        super().__init__(unit, file, emit)
        self._shadowed: dict[str, Meaning | None] = {}
        """What the names that the current region has assigned meant before it."""

    def function_body(self, node: ast.FunctionDef, result: Attribute | None = None) -> Value:
        """Saved code has one `return` in a function, at its end."""
        *body, last = node.body
        if not isinstance(last, ast.Return) or last.value is None:
            self.run(node.body)
            return self.emit.constant(None)
        self.run(body)
        self.locate(last)
        return self.value(last.value, result)

    def forked(self, node: ast.Call, name: str) -> Value:
        """Run the nested function here and now."""
        definition = self.names.get(name)
        if not isinstance(definition, ast.FunctionDef):
            raise self.not_saved_code(node)
        self.names[name] = self.emit.constant(None)  # So that no body is read twice.
        outer = self._enter()
        result = self.function_body(definition)
        self._leave(outer)
        return result

    def run(self, statements: Sequence[ast.stmt]) -> None:
        for node in statements:
            self.locate(node)
            match node:
                case ast.Assign([ast.Tuple(targets)], source):
                    for target, value in zip(targets, self._several(source, len(targets))):
                        self._assign(target, value)
                case ast.Assign([target], source):
                    self._assign(target, self.meaning(source))
                case ast.AnnAssign(target, annotation, ast.expr() as source):
                    declared = self.file.type(annotation)
                    found = self.meaning(source, declared)
                    self._assign(target, found.declared(declared) if isinstance(found, Value) else found)
                case ast.Expr(source):
                    self.meaning(source)
                case ast.If():
                    self._if(node)
                case ast.For(ast.Name(counter), ast.Call(ast.Name("range"), [count]), _, []):
                    self._for(node, counter, self.value(count))
                case ast.While(ast.Name(condition), _, []):
                    self._while(node, condition)
                case ast.With([item], body):
                    self._with(node, item, body)
                case ast.FunctionDef(name):
                    self._bind(name, node)
                case ast.Pass():
                    pass
                case _:
                    raise self.not_saved_code(node)

    def _bind(self, name: str, meaning: Meaning) -> None:
        self._shadowed.setdefault(name, self.names.get(name))
        self.names[name] = meaning

    def _assign(self, target: ast.expr, meaning: Meaning) -> None:
        match target:
            case ast.Name(name):
                self._bind(name, meaning)
            case ast.Attribute(holder, name):
                self._set_attribute(target, self.value(holder), name, self.as_value(target, meaning))
            case ast.Subscript(container, key):
                operands = [self.value(container), self.value(key), self.as_value(target, meaning)]
                self.emit.operator("aten::_set_item", operands)
            case _:
                raise self.not_saved_code(target)

    def _set_attribute(self, node: ast.expr, holder: Value, name: str, value: Value) -> None:
        owner = self.class_of(holder)
        if owner is None or owner.is_native:
            self.emit.custom(f"setattr::{name}", [holder, value], NONE)
            return
        declared = owner.attribute_type(name)
        if declared is None or name in owner.values:
            raise self.file.damaged(node, f"{owner.name} has no attribute {name} that can be set")
        self.unit.used_attributes.add(name)
        self.emit.op(prim.SetAttrOp, [holder, self.emit.fit(value, declared)], name=name_attribute(name))

    def _several(self, source: ast.expr, count: int) -> Sequence[Meaning]:
        """The values for `a, b = source`."""
        if isinstance(source, ast.Tuple) and len(source.elts) == count:
            return [self.meaning(item) for item in source.elts]
        earlier = self.emit.block.last_op
        packed = self.value(source)
        packed.assume_tuple(count)
        if isinstance(packed.type, ListType):
            return self.emit.op(prim.UnpackOp, [packed], [packed.type.element] * count)
        if not isinstance(packed.type, TupleType):
            return self.emit.unpack(self.emit.custom("unpacking", [packed], tuple_of([TENSOR] * count)))
        if len(packed.type.elements) != count:
            raise self.file.damaged(source, f"a tuple does not have {count} items")
        made_by = packed.ssa.owner
        if isinstance(made_by, prim.TupleOp) and made_by is self.emit.block.last_op is not earlier:
            items = [Value(item, type) for item, type in zip(made_by.operands, packed.type.elements)]
            self.emit.block.erase_op(made_by)  # It only held the several results of an operator.
            return items
        return self.emit.unpack(packed)

    def _region(self, block: Block, body: Sequence[ast.stmt], given: dict[str, Value]) -> dict[str, Meaning]:
        """Read `body` into `block`. Returns the names that it assigned."""
        outer = self._enter()
        for name, value in given.items():
            self._bind(name, value)
        with self.emit.inside(block):
            self.run(body)
        return self._leave(outer)

    def _enter(self) -> dict[str, Meaning | None]:
        outer, self._shadowed = self._shadowed, {}
        return outer

    def _leave(self, outer: dict[str, Meaning | None]) -> dict[str, Meaning]:
        """Returns the names assigned since `_enter`, which get their old meanings back."""
        assigned = {name: self.names.pop(name) for name in self._shadowed}
        self.names.update((name, old) for name, old in self._shadowed.items() if old is not None)
        self._shadowed = outer
        return assigned

    def _if(self, node: ast.If) -> None:
        condition = self.emit.truth(self.value(node.test))
        blocks = Block(), Block()
        sides = [self._region(block, body, {}) for block, body in zip(blocks, (node.body, node.orelse))]
        names = [n for n in sides[0] | sides[1] if n in self.names or all(n in side for side in sides)]
        yields: list[list[Value]] = []
        for block, side in zip(blocks, sides):
            with self.emit.inside(block):
                yields.append([self.as_value(node, side.get(name) or self.names[name]) for name in names])
        for name, value in zip(names, self.emit.merge(condition, blocks, *yields)):
            self._bind(name, value)

    def _for(self, node: ast.For, counter: str, count: Value) -> None:
        if count.ssa.type is not INT:
            count = self.emit.custom("range", [count], INT)
        self._loop(node, count, self.emit.constant(True), counter=counter)

    def _while(self, node: ast.While, condition: str) -> None:
        self._loop(
            node, self.emit.constant(_ENDLESS), self.emit.truth(self.value(node.test)), condition=condition
        )

    def _loop(
        self, node: ast.For | ast.While, count: Value, start: Value, counter: str = "", condition: str = ""
    ) -> None:
        emit = self.emit
        assigned, read = _names_in(node.body)
        # Saved code sets the variable that a `while` tests just for that purpose.
        dropped = {counter} if condition in read else {counter, condition}
        names = [name for name in assigned if name in self.names and name not in dropped]
        initial = [self.as_value(node, self.names[name]) for name in names]
        block = Block(arg_types=[INT, *(value.type for value in initial)])
        given = {
            name: Value(argument, argument.type) for name, argument in zip([counter, *names], block.args)
        }
        final = self._region(block, node.body, given)
        with emit.inside(block):
            again = emit.truth(self.as_value(node, final[condition])) if condition in final else start
            carried = [self.as_value(node, final[name]) for name in names]
            emit.op(prim.YieldOp, [again, *carried])
        types = [unify(before.type, after.type) for before, after in zip(initial, carried)]
        if condition:
            self._bind(condition, emit.constant(False))
        for name, value in zip(names, emit.op(prim.LoopOp, [count, start, *initial], types, [block])):
            self._bind(name, value)

    def _with(self, node: ast.With, item: ast.withitem, body: Sequence[ast.stmt]) -> None:
        manager = self.value(item.context_expr)
        owner = self.class_of(manager)
        if owner is None or owner.is_native:
            self.emit.custom("with", [manager], NONE)
            self.run(body)
            return
        is_autocast = _AUTOCAST.fullmatch(owner.name) and owner.annotations.keys() >= set(_AUTOCAST_FIELDS)
        if is_autocast:  # Its class only holds the settings.
            settings = [self.attribute(item.context_expr, manager, name) for name in _AUTOCAST_FIELDS]
            self.emit.operator("prim::enter_autocast", [*settings, self.emit.constant(_is_literal(manager))])
        entered = self.call_method(node, manager, "__enter__", [])
        if item.optional_vars is not None:
            self._assign(item.optional_vars, entered)
        self.run(body)
        self.call_method(node, manager, "__exit__", [self.emit.constant(None)] * 3)
        if is_autocast:
            self.emit.operator("prim::exit_autocast", [])


def _is_literal(manager: Value) -> bool:
    """Whether this function gives an autocast a literal dtype. A frozen one has no `__init__`."""
    users = [use.operation for use in manager.ssa.uses if use.index == 0]
    setters = [op for op in users if isinstance(op, prim.CallMethodOp) and op.get("method") == "__init__"]
    stores = [op for op in users if isinstance(op, prim.SetAttrOp) and op.get("name") == "fast_dtype"]
    given = [x for op in (*setters, *stores) for x in op.operands[1:] if x.type not in (BOOL, STR)]
    return bool(given) and all(isinstance(x.owner, prim.ConstantOp) for x in given)


def _names_in(body: Sequence[ast.stmt]) -> tuple[dict[str, None], set[str]]:
    """The names that some statements assign, in a fixed order, and those that they read."""
    names = [node for statement in body for node in ast.walk(statement) if isinstance(node, ast.Name)]
    assigned = dict.fromkeys(name.id for name in names if isinstance(name.ctx, ast.Store))
    return assigned, {name.id for name in names if isinstance(name.ctx, ast.Load)}
