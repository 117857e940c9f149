"""The classes and functions in an archive's `code` folder, each read when it is first named."""

import ast
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Attribute

from ...analysis.static_types import PLAIN_TYPES, container_type, list_of, tuple_of, union_of
from ...ir.types import ANY, NONE, ModuleType, ObjectType
from ...support.diagnostics import CompileError
from ...support.limits import MAX_CODE_BYTES
from ..archive import Archive
from ..pickles import load_debug_pickle
from .locations import SourceMap, fingerprint
from .syntax import Parser, Tree, dotted_name, literal_value, string_value

_NATIVE = "__torch__.torch.classes."
_OPAQUE = ("Generator", "Stream", "Storage", "Capsule", "PyObject", "AnyEnumType", "AnyClassType")
_TYPE_NAMES = {
    **PLAIN_TYPES,
    **dict.fromkeys((*_OPAQUE, "tuple"), ANY),
    **dict.fromkeys(("Layout", "ScalarType", "MemoryFormat", "QScheme"), PLAIN_TYPES["int"]),
    "list": list_of(ANY),
}


@dataclass(eq=False)
class File:
    library: "Library"
    path: str
    tree: Tree
    qualified_names: dict[str, str]

    @cached_property
    def source_map(self) -> SourceMap:
        return self.library.source_map(f"{self.path}.debug_pkl")

    def damaged(self, node: ast.expr | ast.stmt, reason: str) -> CompileError:
        return self.library.archive.damaged(f"in {self.path}, line {node.lineno}, {reason}")

    def type(self, node: ast.expr | None) -> Attribute:
        """The type that an annotation names. No annotation means a tensor."""
        if node is None:
            return PLAIN_TYPES["Tensor"]
        if isinstance(node, ast.Name):
            if node.id in _TYPE_NAMES:
                return _TYPE_NAMES[node.id]
            if node.id in self.qualified_names:
                return self.library.class_named(self.qualified_names[node.id]).type
        elif isinstance(node, ast.Constant) and node.value is None:
            return NONE
        elif isinstance(node, ast.Subscript):
            inside = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
            generic, parts = dotted_name(node.value), [self.type(part) for part in inside]
            if (container := container_type(generic, parts)) is not None:
                return container
            match generic, parts:
                case "Union", _:
                    return union_of(parts)
                case "Final" | "Future" | "Await" | "RRef", [element]:  # A fork is read as a plain call.
                    return element
                case _:
                    pass
        raise self.damaged(node, "a type is not one of TorchScript's")


class Parameter(NamedTuple):
    name: str
    type: Attribute
    default: ast.expr | None


@dataclass(eq=False)
class Function:
    """A function, or a method, whose first parameter is then `self`."""

    name: str
    file: File
    node: ast.FunctionDef

    @cached_property
    def parameters(self) -> list[Parameter]:
        listed = self.node.args
        defaults = [None] * (len(listed.args) - len(listed.defaults)) + [*listed.defaults]
        pairs = zip([*listed.args, *listed.kwonlyargs], [*defaults, *listed.kw_defaults])
        return [Parameter(each.arg, self.file.type(each.annotation), default) for each, default in pairs]

    @cached_property
    def result(self) -> Attribute:
        return self.file.type(self.node.returns)


@dataclass(eq=False)
class Class:
    """`base` is `Module`, `ModuleInterface`, `Interface`, `NamedTuple`, `Enum`, `Native` or empty."""

    name: str
    base: str
    file: File
    methods: dict[str, Function] = field(default_factory=dict[str, Function])
    annotations: dict[str, ast.expr] = field(default_factory=dict[str, ast.expr])
    values: dict[str, ast.expr] = field(default_factory=dict[str, ast.expr])
    """`Final` values, members of an enum, and lists such as `__parameters__`."""
    _types: dict[str, Attribute] = field(default_factory=dict[str, Attribute])

    @cached_property
    def type(self) -> Attribute:
        if self.base == "NamedTuple":
            return tuple_of([self.file.type(node) for node in self.annotations.values()], [*self.annotations])
        type = (ModuleType if self.base.startswith("Module") else ObjectType).new([StringAttr(self.name)])
        vars(type)["is_interface"] = self.is_interface
        return type

    @property
    def is_interface(self) -> bool:
        return self.base.endswith("Interface")

    @property
    def is_native(self) -> bool:
        """Whether it is written in C++, so that the archive has no code for it."""
        return self.base == "Native"

    @property
    def is_packed(self) -> bool:
        """Whether it is a native class for quantized weights, whose saved state is all that it holds."""
        return self.name.startswith((f"{_NATIVE}quantized.", f"{_NATIVE}rnn.CellParamsBase"))

    def attribute_type(self, name: str) -> Attribute | None:
        if name in self.annotations and name not in self._types:
            self._types[name] = self.file.type(self.annotations[name])
        return self._types.get(name)

    def listed(self, name: str) -> list[str]:
        """The names in a list such as `__forward_hooks__`."""
        node = self.values.get(name)
        items = node.elts if isinstance(node, ast.List) else []
        return [name for name in map(literal_value, items) if isinstance(name, str)]

    def declare(self, statement: ast.stmt) -> None:
        match statement:
            case ast.AnnAssign(ast.Name(name), annotation, value):
                self.annotations[name] = annotation
                if value is not None:
                    self.values[name] = value
            case ast.Assign([ast.Name(name)], value):
                self.values[name] = value
            case ast.FunctionDef(name):
                self.methods[name] = Function(f"{self.name}.{name}", self.file, statement)
            case ast.Assign([ast.Subscript(ast.Name("__annotations__"), ast.Constant(str(name)))], value):
                self.annotations[string_value(name)] = value
            case ast.Pass():
                pass
            case _:
                raise self.file.damaged(statement, "a class holds something other than a declaration")


class Library:
    def __init__(self, archive: Archive) -> None:
        self.archive = archive
        self._parser = Parser()
        self._files: dict[str, File] = {}
        self._found: dict[str, Class | Function | None] = {}
        self._source_maps: dict[bytes, SourceMap] = {}
        self._layers: dict[tuple[object, ...], Class] = {}
        self._comparing: set[str] = set()

    def find(self, name: str) -> Class | Function | None:
        """The definition of `__torch__.a.b.Name`."""
        if name not in self._found:
            self._found.setdefault(name, self._load(name))  # Loading a class can come back to it.
        return self._found[name]

    def class_named(self, name: str) -> Class:
        found = self.find(name)
        if not isinstance(found, Class):
            raise self.archive.damaged(f"the code of the class {name} is missing")
        return found

    def source_map(self, path: str) -> SourceMap:
        key = fingerprint(self.archive.read(path)) if path in self.archive else b""
        if key not in self._source_maps:
            self._source_maps[key] = SourceMap(key and load_debug_pickle(self.archive, path), path)
        return self._source_maps[key]

    def _load(self, name: str) -> Class | Function | None:
        module, _, short_name = name.rpartition(".")
        path = f"code/{module.replace('.', '/')}.py"
        if name.startswith(_NATIVE):
            return Class(name, "Native", File(self, path, Tree([], [], {}), {}))
        if path not in self.archive:
            return None
        file = self._file(path)
        node = file.tree.definitions.get(short_name)
        if not isinstance(node, ast.ClassDef):
            return node and Function(name, file, node)
        base = dotted_name(node.bases[0]) if node.bases else ""
        key = self._layer_key(name, file) if base == "Module" and len(file.tree.definitions) == 1 else None
        if key in self._layers:
            return self._layers[key]
        found = Class(name, base, file)
        if key:
            self._layers[key] = found
        for statement in node.body:
            found.declare(statement)
        return found

    def _layer_key(self, name: str, file: File) -> tuple[object, ...] | None:
        """A trace saves a class for every layer. Those with equal keys are equal, and are read once."""
        if name in self._comparing or "traced_inputs.pkl" not in self.archive:
            return None
        self._comparing.add(name)
        meanings = [each == name or self.find(each) or each for each in file.qualified_names.values()]
        self._comparing.remove(name)
        return id(file.tree), file.source_map, *meanings

    def _file(self, path: str) -> File:
        if path not in self._files:
            try:
                parsed = self._parser.parse(self.archive.read(path, MAX_CODE_BYTES).decode(errors="replace"))
            except SyntaxError as error:
                place = f", line {error.lineno}," if error.lineno else ""
                raise self.archive.damaged(f"{path}{place} does not parse ({error.msg})") from None
            self._files[path] = File(self, path, *parsed)
        return self._files[path]
