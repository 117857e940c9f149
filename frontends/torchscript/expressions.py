"""Expressions other than calls: names, literals, containers, attributes and subscripts."""

import ast
import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

from xdsl.ir import Attribute, Block

from ...analysis.static_types import dict_of, is_subtype, list_of, members, union_of
from ...dialects import prim
from ...ir.types import INT, STR, TENSOR, ClassType, DictType, ListType, ModuleType, TupleType
from ...support.diagnostics import CompileError
from ...support.limits import MAX_INDEXED_MODULES
from .emitter import Emitter, Value
from .library import Class, File, Function
from .loader import Loader, enum_member
from .syntax import NOT_LITERAL, literal_value
from .unit import Unit

_CONSTANT = re.compile(r"c(\d{1,9})")
_MOST_CUSTOM_RESULTS = 256


class Pick(NamedTuple):
    """`modules[key]` with a key that only the running program knows."""

    modules: Value
    key: Value


Meaning = Value | Pick | Function | Class | ast.FunctionDef
"""What a name can stand for. A definition inside a function is the body of a `fork`."""


class Expressions(ABC):
    def __init__(self, unit: Unit, file: File, emit: Emitter) -> None:
        self.unit, self.file, self.emit = unit, file, emit
        self.names: dict[str, Meaning] = {}
        self._is_declaration = False

    @abstractmethod
    def call(self, node: ast.Call) -> Value: ...

    def locate(self, node: ast.expr | ast.stmt) -> None:
        """Give the next ops the author's line for `node`, if it has one."""
        found = self.file.source_map.line_at(self.file.tree.offset(node))
        if found is not None:
            self.emit.location = found

    def meaning(self, node: ast.expr, hint: Attribute | None = None) -> Meaning:
        """`hint` is the type that is expected, which an empty list or dict does not show."""
        if isinstance(node, ast.Name):
            if node.id in self.names:
                return self.names[node.id]
            if node.id in self.file.qualified_names:
                return self.qualified(node, self.file.qualified_names[node.id])
        elif isinstance(node, ast.Call):
            return self.call(node)
        elif isinstance(node, ast.Attribute):
            if isinstance(node.value, ast.Name) and node.value.id == "CONSTANTS":
                return self._saved_constant(node)
            return self.attribute(node, self.value(node.value), node.attr)
        elif isinstance(node, ast.Subscript):
            return self._subscript(node)
        elif isinstance(node, (ast.List, ast.Tuple, ast.Dict)):
            return self._container(node, hint)
        if (literal := literal_value(node)) is not NOT_LITERAL:
            return self.emit.constant(literal)
        if isinstance(node, ast.Name):
            raise self.file.damaged(node, f"the name {node.id} is not defined")
        raise self.not_saved_code(node)

    def value(self, node: ast.expr, hint: Attribute | None = None) -> Value:
        found = self.meaning(node, hint)
        return found if isinstance(found, Value) else self.as_value(node, found)

    def as_value(self, node: ast.expr | ast.stmt, found: Meaning) -> Value:
        if isinstance(found, Pick):
            return self.for_each_module(found, lambda module: module)
        if not isinstance(found, Value):
            raise self.file.damaged(node, f"{found.name} is used as a value")
        return found

    def not_saved_code(self, node: ast.expr | ast.stmt) -> CompileError:
        return self.file.damaged(node, f"there is a {type(node).__name__} that PyTorch would not have saved")

    def class_of(self, value: Value) -> Class | None:
        if isinstance(value.type, ClassType):
            return self.unit.library.class_named(value.type.class_name.data)
        return None

    def qualified(self, node: ast.expr, name: str) -> Meaning:
        if found := self.unit.library.find(name):
            return found
        class_name, _, member = name.rpartition(".")
        owner = self.unit.library.find(class_name)
        if isinstance(owner, Class) and member in owner.methods:
            return owner.methods[member]
        if isinstance(owner, Class) and owner.base == "Enum" and member in owner.values:
            return enum_member(self.emit, owner, member)
        raise self.file.damaged(node, f"the code of {name} is missing")

    def _saved_constant(self, node: ast.Attribute) -> Value:
        number = _CONSTANT.fullmatch(node.attr)
        if number is None or int(number[1]) >= len(self.unit.constants):
            raise self.file.damaged(node, f"the constant {node.attr} is missing")
        return Loader(self.unit, self.emit, self.unit.constant_tensors).load(
            self.unit.constants[int(number[1])]
        )

    def _container(self, node: ast.List | ast.Tuple | ast.Dict, hint: Attribute | None) -> Value:
        hints = members(hint) if hint else ()
        if isinstance(node, ast.Tuple):
            shape = next((h for h in hints if isinstance(h, TupleType)), None)
            if shape is None or len(shape.elements) != len(node.elts):
                return self.emit.tuple([self.value(item) for item in node.elts])
            items = list(map(self.value, node.elts, shape.elements))
            return self.emit.tuple(items, shape.field_names)
        if isinstance(node, ast.List):
            elements = [h.element for h in hints if isinstance(h, ListType)]
            items = [self.value(item, elements[0] if elements else None) for item in node.elts]
            return self.emit.value(prim.ListOp, items, list_of(_element_type(items, elements, TENSOR)))
        dicts = [h for h in hints if isinstance(h, DictType)]
        items: list[Value] = []
        for key, item in zip(node.keys, node.values):
            if key is None:
                raise self.not_saved_code(node)
            items += self.value(key), self.value(item, dicts[0].value if dicts else None)
        keys = _element_type(items[::2], [h.key for h in dicts], STR)
        values = _element_type(items[1::2], [h.value for h in dicts], TENSOR)
        return self.emit.value(prim.DictOp, items, dict_of(keys, values))

    def attribute(self, node: ast.expr, holder: Value, name: str) -> Value:
        emit = self.emit
        if isinstance(holder.type, TupleType) and name in holder.type.field_names:
            return self._tuple_item(node, holder, emit.constant(holder.type.field_names.index(name)))
        owner = self.class_of(holder)
        if owner is None or owner.is_native:
            return emit.custom(f"getattr::{name}", [holder])
        if owner.base == "Enum" and name in ("name", "value"):
            literals = [literal_value(member) for member in owner.values.values()]
            types = [prim.literal_type(literal) for literal in literals if literal is not NOT_LITERAL]
            return emit.value(prim.GetAttrOp, [holder], STR if name == "name" else union_of(types), name=name)
        declared = owner.attribute_type(name)
        if declared is None:
            raise self.file.damaged(node, f"{owner.name} has no attribute {name}")
        if name in owner.values:
            return self.declared_value(owner.file, owner.values[name], declared)
        self.unit.used_attributes.add(name)
        return emit.value(prim.GetAttrOp, [holder], declared, name=name)

    def declared_value(self, file: File, node: ast.expr, type: Attribute) -> Value:
        """A default or a `Final` value. It stands in `file`, but is computed anew at each use."""
        if self._is_declaration:  # Values that are made of each other could double at every step.
            raise self.not_saved_code(node)
        reader = self.__class__(self.unit, file, self.emit)
        reader._is_declaration = True
        return reader.value(node, type)

    def _subscript(self, node: ast.Subscript) -> Meaning:
        container = self.value(node.value)
        if isinstance(node.slice, ast.Slice):
            return self._tuple_slice(node, container, node.slice)
        key = self.value(node.slice)
        self.locate(node)
        if isinstance(container.type, ModuleType):
            return Pick(container, key)
        position = _known_int(key)
        if position is not None and 0 <= position < _MOST_CUSTOM_RESULTS:
            container.assume_tuple(position + 1)
        if isinstance(container.type, TupleType):
            return self._tuple_item(node, container, key)
        return self.emit.operator("aten::__getitem__", [container, key])

    def _tuple_item(self, node: ast.expr, packed: Value, index: Value) -> Value:
        assert isinstance(packed.type, TupleType)
        elements, position = packed.type.elements.data, _known_int(index)
        if not -len(elements) <= (position or 0) < len(elements):
            raise self.file.damaged(node, "a tuple has no such item")
        type = union_of(elements) if position is None else elements[position]
        return self.emit.value(prim.TupleIndexOp, [packed, self.emit.fit(index, INT)], type)

    def _tuple_slice(self, node: ast.expr, packed: Value, cut: ast.Slice) -> Value:
        bounds = [bound and literal_value(bound) for bound in (cut.lower, cut.upper, cut.step)]
        are_literal = all(isinstance(bound, int | None) for bound in bounds) and bounds[2] != 0
        if not (isinstance(packed.type, TupleType) and are_literal):
            raise self.not_saved_code(node)
        return self.emit.tuple(self.emit.unpack(packed)[slice(*bounds)])

    def for_each_module(self, pick: Pick, use: Callable[[Value], Value]) -> Value:
        """One branch for each module that the key can pick, so that no module is a run-time value."""
        emit, key, owner = self.emit, pick.key, self.class_of(pick.modules)
        assert owner is not None
        types = {name: owner.attribute_type(name) for name in owner.annotations}
        modules = {name: type for name, type in types.items() if isinstance(type, ModuleType)}
        if not 0 < len(modules) <= MAX_INDEXED_MODULES:
            raise CompileError(
                f"the model picks one of {len(modules)} modules by a computed index; "
                f"torchdown can follow that for 1 to {MAX_INDEXED_MODULES} modules"
            )
        # Built from the innermost branch outwards, which takes no recursion.
        rest, result = Block(), None
        for position, (name, type) in reversed([*enumerate(modules.items())]):
            with emit.inside(taken := Block()):
                chosen = use(emit.value(prim.GetAttrOp, [pick.modules], type, name=name))
            if result is None:
                with emit.inside(rest):
                    emit.op(prim.RaiseOp, [emit.constant(f"{owner.name} has no module for this index")])
                    result = emit.value(prim.UninitializedOp, [], chosen.type)
            with emit.inside(outer := Block() if position else emit.block):
                label = emit.constant(position if key.type is INT else name)
                matches = emit.truth(emit.operator("aten::eq", [key, label]))
                [result] = emit.merge(matches, (taken, rest), [chosen], [result])
            rest = outer
        assert result is not None
        return result


def _known_int(value: Value) -> int | None:
    made_by = value.ssa.owner
    return made_by.value if isinstance(made_by, prim.ConstantOp) and value.ssa.type is INT else None


def _element_type(items: list[Value], hints: list[Attribute], if_empty: Attribute) -> Attribute:
    for hint in hints:
        if all(is_subtype(item.type, hint) for item in items):
            return hint
    return union_of(item.type for item in items) if items else if_empty
