"""Calls: of operators, of the program's functions and methods, and of TorchScript's built-ins."""

import ast
from abc import abstractmethod
from collections.abc import Sequence

from xdsl.ir import Attribute

from ...analysis.static_types import list_of, members, mentions_interface, tuple_of, union_of
from ...dialects import prim
from ...ir.types import (
    ANY,
    BOOL,
    COMPLEX,
    DEVICE,
    FLOAT,
    INT,
    NONE,
    NUMBER,
    STR,
    TENSOR,
    ClassType,
    ListType,
    TupleType,
    is_number,
)
from .emitter import LiteralList, Operand, Value
from .expressions import Expressions, Meaning, Pick
from .library import Class, Function, Parameter
from .packed_methods import packed_method
from .syntax import dotted_name, literal_value

_BUILTIN_OPERATORS = {
    **{"int": "aten::Int", "float": "aten::Float", "bool": "aten::Bool", "complex": "aten::Complex"},
    **{"str": "aten::str", "len": "aten::len", "sorted": "aten::sorted", "print": "prim::Print"},
}
_LITERAL_LISTS = {int: list_of(INT), float: list_of(FLOAT), bool: list_of(BOOL), str: list_of(STR)}
_LONGEST_UNTYPED_TUPLE = 16
_PROFILER_HANDLE = "__torch__.torch.classes.profiler._RecordFunction"


class Calls(Expressions):
    @abstractmethod
    def forked(self, node: ast.Call, name: str) -> Value: ...

    def call(self, node: ast.Call) -> Value:
        callee = node.func
        name = dotted_name(callee)
        head, _, rest = name.partition(".")
        if head == "torch" and rest:
            return self._operator(node, f"aten::{rest.rpartition('.')[2]}")
        if head == "ops" and "." in rest:
            return self._operator(node, rest.replace(".", "::", 1))
        if isinstance(callee, ast.Attribute):
            return self._method(node, self.meaning(callee.value), callee.attr)
        if name in self.file.qualified_names:
            class_name, _, member = self.file.qualified_names[name].rpartition(".")
            if member == "__new__":
                return self._new(node, self.unit.library.class_named(class_name))
        elif name in _BUILTIN_OPERATORS and not isinstance(self.names.get(name), Function):
            return self._operator(node, _BUILTIN_OPERATORS[name])
        elif name and name not in self.names:
            return self._special_form(node, name)
        return self._call_of(node, self.meaning(callee))

    def _operator(self, node: ast.Call, name: str) -> Value:
        emit = self.emit
        if name == "aten::device" and len(node.args) == 1:
            text = literal_value(node.args[0])
            if isinstance(text, str):
                return emit.constant(text, DEVICE)
        arguments = [self._operand(each) for each in node.args]
        arguments += [self._operand(each.value) for each in node.keywords]
        self.locate(node)
        match name, arguments:
            case "prim::RaiseException", [Value() as message, *_]:
                emit.op(prim.RaiseOp, [message])
                return emit.constant(None)
            case "aten::wait", [Value() as result]:
                return result
            case "profiler::_record_function_enter_new", _:  # Profiling changes no value.
                return emit.value(prim.ObjectOp, [], self.unit.library.class_named(_PROFILER_HANDLE).type)
            case "profiler::_record_function_enter", _:
                return emit.operator("aten::tensor", [emit.constant(0)])
            case "profiler::_record_function_exit", _:
                return emit.constant(None)
            case "prim::unchecked_unwrap_optional", [Value() as optional]:
                present = [member for member in members(optional.type) if member is not NONE]
                return emit.value(prim.NarrowOp, [optional], union_of(present))
            case (("aten::eq" | "aten::ne"), [Value() as first, Value() as second]) if self._is_enum(first):
                return emit.operator(name, [self.attribute(node, each, "value") for each in (first, second)])
            case _:
                keywords = [each.arg or "" for each in node.keywords]
                return self.unit.upgrader.operator(emit, name, arguments, keywords)

    def _is_enum(self, value: Value) -> bool:
        owner = self.class_of(value)
        return owner is not None and owner.base == "Enum"

    def _operand(self, node: ast.expr) -> Operand:
        if isinstance(node, ast.List) and node.elts:
            items = [literal_value(item) for item in node.elts]
            kind = items[0].__class__
            if kind in _LITERAL_LISTS and all(item.__class__ is kind for item in items):
                return LiteralList(items, _LITERAL_LISTS[kind])
        return self.value(node)

    def _call_of(self, node: ast.Call, callee: Meaning) -> Value:
        if isinstance(callee, Function):
            arguments = self._arguments(node, callee)
            self.locate(node)
            self.unit.request(callee)
            arguments = self._fitted(arguments, callee.parameters)
            return self.emit.value(prim.CallOp, arguments, callee.result, callee=callee.name)
        if isinstance(callee, Class) and isinstance(callee.type, TupleType):
            if len(node.args) != len(callee.type.elements) or node.keywords:
                raise self.file.damaged(node, f"{callee.name} does not get one value for each field")
            items = list(map(self.value, node.args, callee.type.elements))
            return self.emit.value(
                prim.TupleOp, list(map(self.emit.fit, items, callee.type.elements)), callee.type
            )
        if isinstance(callee, Class):
            made = self._new(node, callee)
            self._method(node, made, "__init__")
            return made
        return self._method(node, callee, "forward")

    def _new(self, node: ast.Call, owner: Class) -> Value:
        if not isinstance(owner.type, ClassType):
            raise self.not_saved_code(node)
        self.locate(node)
        if owner.is_native:
            return self.emit.custom(owner.name.removeprefix("__torch__."), [], owner.type)
        self.unit.instantiated[owner] = None
        return self.emit.value(prim.ObjectOp, [], owner.type)

    def _method(self, node: ast.Call, receiver: Meaning, name: str) -> Value:
        if isinstance(receiver, Pick):
            arguments = [self.value(argument) for argument in node.args]
            return self.for_each_module(receiver, lambda each: self.call_method(node, each, name, arguments))
        receiver = self.as_value(node, receiver)
        owner = self.class_of(receiver)
        if owner is not None and name in owner.methods:
            return self.call_method(node, receiver, name, self._arguments(node, owner.methods[name], 1))
        arguments = [receiver, *map(self.value, node.args), *(self.value(k.value) for k in node.keywords)]
        self.locate(node)
        if owner is None:
            return self.emit.operator(f"aten::{name}", arguments, [each.arg or "" for each in node.keywords])
        if not owner.is_native:
            raise self.file.damaged(node, f"{owner.name} has no method {name}")
        if len(arguments) == 1 and (found := packed_method(self.emit, owner, name, receiver)):
            return found
        return self.emit.custom(f"{owner.name.removeprefix('__torch__.')}::{name}", arguments)

    def call_method(
        self, node: ast.expr | ast.stmt, receiver: Value, name: str, rest: Sequence[Value]
    ) -> Value:
        owner = self.class_of(receiver)
        if owner is None or name not in owner.methods or len(owner.methods[name].parameters) != len(rest) + 1:
            raise self.file.damaged(node, f"an object has no method {name} for {len(rest)} arguments")
        self.locate(node)
        self.unit.request_method(owner, name)
        method = owner.methods[name]
        operands = [receiver, *self._fitted(rest, method.parameters[1:])]
        return self.emit.value(prim.CallMethodOp, operands, method.result, method=name)

    def _fitted(self, values: Sequence[Value], parameters: Sequence[Parameter]) -> list[Value]:
        return [self.emit.fit(value, parameter.type) for value, parameter in zip(values, parameters)]

    def _arguments(self, node: ast.Call, function: Function, skipped: int = 0) -> list[Value]:
        """One value for each of the function's parameters after the first `skipped`."""
        parameters = function.parameters[skipped:]
        values = [self.value(given, parameter.type) for given, parameter in zip(node.args, parameters)]
        named = {each.arg: self.value(each.value) for each in node.keywords}
        for parameter in parameters[len(values) :]:
            if parameter.name in named:
                values.append(named.pop(parameter.name))
            elif parameter.default is not None:
                values.append(self.declared_value(function.file, parameter.default, parameter.type))
        if named or len(values) != len(parameters) or len(node.args) > len(parameters):
            raise self.file.damaged(node, f"the arguments do not fit {function.name}")
        return values

    def _special_form(self, node: ast.Call, name: str) -> Value:
        emit = self.emit
        match name, node.args:
            case "getattr", [holder, ast.Constant(str()) as attribute]:
                return self.attribute(node, self.value(holder), literal_value(attribute))
            case "annotate", [type, expression]:
                return self._annotated(expression, self.file.type(type))
            case "unchecked_cast", [type, expression]:
                return emit.value(prim.NarrowOp, [self.value(expression)], self.file.type(type))
            case "uninitialized", [type]:
                return emit.value(prim.UninitializedOp, [], self.file.type(type))
            case "isinstance", [expression, types]:
                return self._is_instance(self.value(expression), types)
            case "fork", [ast.Name(body)]:
                return self.forked(node, body)
            case "awaitable", _:
                return emit.custom("prim::awaitable", [])
            case _:
                raise self.file.damaged(node, f"TorchScript has no function {name} for these arguments")

    def _is_instance(self, value: Value, types: ast.expr) -> Value:
        listed = types.elts if isinstance(types, ast.Tuple) else [types]
        tested = [type for each in listed for type in self._tested(each, value)]
        if any(map(mentions_interface, tested)):  # The IR does not tell which classes implement it.
            return self.emit.custom("prim::isinstance_of_interface", [], BOOL)
        return self.emit.is_instance(value, tested)

    def _tested(self, node: ast.expr, value: Value) -> list[Attribute]:
        """The types that `isinstance` looks for. The IR has no type for a tuple of any length."""
        if dotted_name(node) != "tuple":
            return [self.file.type(node)]
        if value.type is ANY:
            return [tuple_of([ANY] * length) for length in range(_LONGEST_UNTYPED_TUPLE + 1)]
        return [member for member in members(value.type) if isinstance(member, TupleType)]

    def _annotated(self, node: ast.expr, type: Attribute) -> Value:
        """`annotate` gives an expression a type, and turns a tensor into the number that it asks for."""
        match node:
            case ast.Call(ast.Attribute(tensor, "tolist"), []) if isinstance(type, ListType) or is_number(
                type
            ):
                operand = self.value(tensor)
                self.locate(node)
                return self.emit.value(prim.ToListOp, [operand], type)
            case _:
                value = self.value(node, type)
        if value.type is TENSOR and type in (INT, FLOAT, COMPLEX, NUMBER):
            return self.emit.convert(value, type)
        if isinstance(value.type, TupleType) and isinstance(type, ListType):
            return self.emit.convert(value, type)
        return value.declared(type) if value.type is NONE else value
