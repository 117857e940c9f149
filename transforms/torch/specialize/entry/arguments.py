"""Binding the user's specs to the arguments of `main`."""

import shlex
from collections.abc import Sequence

from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Block

from .....analysis.static_types import is_subtype, members
from .....analysis.typed import Role, Typed
from .....dialects import prim
from .....dialects.onnx.builder import Facts
from .....ir import program, types
from .....ir.sizes import Dim, Expr, differ, symbols
from .....ir.specs import Spec
from .....ir.types import DictType, ListType, OptionalType, TensorInfo, TupleType
from .....support.diagnostics import Blocker, BlockerKind, CompileError
from .....support.dtypes import Kind
from ..core.builder import Builder
from ..core.values import UNSET, Device, Memory, Runtime, Value, expect, make_tuple
from .spec_names import is_below, tuple_leaves

NUMBER_READERS = {
    types.INT: "aten.Int.Tensor",
    types.FLOAT: "aten.Float.Tensor",
    types.BOOL: "aten.Bool.Tensor",
}
_EXAMPLES = {types.INT: "=1", types.FLOAT: "=1.0", types.BOOL: "=True", types.STR: "='text'"}


class Arguments:
    """Makes the graph inputs, and the value of each argument."""

    def __init__(self, b: Builder, block: Block, specs: Sequence[Spec]) -> None:
        self.b, self.block = b, block
        self.specs = {spec.name: spec for spec in specs}
        self.used: set[str] = set()
        self.missing: list[str] = []
        self.inputs: dict[str, Runtime] = {}
        self.values: dict[str, Value] = {}
        """Of each argument, and of each member of one."""
        self.symbols: dict[str, tuple[str, Dim]] = {}

    def add_input(self, name: str, info: TensorInfo, memory: Memory) -> Runtime:
        if info.dtype.is_complex:
            raise CompileError(
                f"ONNX Runtime cannot take the complex input '{name}'; pass torch.view_as_real of it"
            )
        typed = Typed(Role.TENSOR, Facts(*info))
        arg = self.block.insert_arg(typed.type, len(self.block.args))
        if name.isidentifier() and name.isascii() and not name.rpartition("_")[2].isdigit():
            arg.name_hint = name
        for symbol in (symbol for size in info.shape or () for symbol in symbols(size)):
            self.b.emitter.declarations.sizes.setdefault(symbol, None)
        self.inputs[name] = Runtime(arg, typed, 0, frozenset({memory}))
        return self.inputs[name]

    def bind(self, main: FuncOp) -> list[Value]:
        """The value of each argument. One that has no spec, but a default, is unset."""
        pairs = list(zip(program.input_names(main), main.body.block.args))
        for spec in self.specs.values():
            if spec.info is not None and any(is_below(spec.name, name) for name, _ in pairs):
                self.add_input(spec.name, spec.info, Memory(0))
        values: list[Value] = []
        for name, arg in pairs:
            optional = any(isinstance(use.operation, prim.DefaultOp) for use in arg.uses)
            values.append(UNSET if optional and not self.labels_below(name) else self._value(name, arg.type))
        return values

    def require_all(self) -> None:
        if self.missing:
            lines = "".join(f"\n    --input {shlex.quote(spec)}" for spec in self.missing)
            message = f"the file does not record the types of some arguments; edit and add:{lines}"
            raise CompileError(Blocker(message, kind=BlockerKind.NEEDS_SPEC, specs=tuple(self.missing)))

    def labels_below(self, name: str) -> list[str]:
        """The next parts of the spec names that reach into `name`, with "" for `name` itself."""
        rests = (spec[len(name) + 1 :] for spec in self.specs if is_below(spec, name))
        return list(dict.fromkeys(rest.partition(".")[0] for rest in rests))

    def _value(self, name: str, type: Attribute) -> Value:
        self.values[name] = self._made(name, type)
        return self.values[name]

    def _made(self, name: str, type: Attribute) -> Value:
        if (spec := self.specs.get(name)) is not None:
            self.used.add(name)
            return self._input(name, spec.info, type) if spec.info else frozen(self.b, spec, spec.value, type)
        labels = self.labels_below(name)
        if isinstance(type, OptionalType) and labels:
            type = type.element
        if isinstance(type, TupleType):
            fields = type.field_names
            keys = [i if not fields or str(i) in labels else fields[i] for i in range(len(type.elements))]
            parts = (self._value(f"{name}.{key}", each) for key, each in zip(keys, type.elements))
            return make_tuple(parts, fields)
        if isinstance(type, ListType) and labels:
            return self.b.heap.box([self._value(f"{name}.{i}", type.element) for i in range(len(labels))])
        if isinstance(type, DictType) and labels:
            if types.is_tensor(type.value):  # A key may have dots of its own.
                labels = [spec[len(name) + 1 :] for spec in self.specs if is_below(spec, name)]
            key = int if type.key == types.INT and all(map(str.isdecimal, labels)) else str
            entries: Value = {key(label): self._value(f"{name}.{label}", type.value) for label in labels}
            return self.b.heap.box(entries)
        self.missing.append(_example(name, type))
        return UNSET

    def _input(self, name: str, info: TensorInfo, type: Attribute) -> Value:
        tensor = self.inputs[name]
        if (recorded := types.tensor_info(type)) is not None:
            self._check_recorded(name, info, recorded)
        if any(types.is_tensor(member) or member == types.ANY for member in members(type)):
            return tensor
        kind = info.dtype.kind
        for member in members(type):
            holder = types.NUMBER_DTYPES.get(member)
            if info.shape == () and (member == types.NUMBER or (holder and kind <= holder.kind)):
                return self.b.emit(NUMBER_READERS.get(member, "aten.item"), tensor)
            element = member.element if isinstance(member, ListType) else None
            is_alike = element in NUMBER_READERS and (kind is Kind.FLOAT) == (element == types.FLOAT)
            if is_alike and len(info.shape or ()) == 1:
                return _as_list(self.b, tensor, info)
        raise CompileError(f"the argument '{name}' cannot be a {info}; write it like {_example(name, type)}")

    def _check_recorded(self, name: str, info: TensorInfo, recorded: TensorInfo) -> None:
        """torch.export has specialised the program to the sizes that it recorded."""
        if recorded.shape is None or info.shape is None:
            return
        if info.dtype is not recorded.dtype or len(info.shape) != len(recorded.shape):
            raise CompileError(f"the argument '{name}' was exported as {recorded}, and cannot be {info}")
        for axis, (given, fixed) in enumerate(zip(info.shape, recorded.shape)):
            if isinstance(fixed, int) and given != fixed:
                raise CompileError(
                    f"dimension {axis} of '{name}' was fixed to {fixed} when the model was exported; "
                    f"write {fixed} for {'?' if given is None else given}, "
                    "or export again with dynamic_shapes"
                )
            if isinstance(fixed, Expr):
                other, size = self.symbols.setdefault(fixed.text, (name, given))
                if differ(size, given):
                    raise CompileError(f"dimension {axis} of '{name}' must be {size}, like that of '{other}'")
                if fixed.name:
                    self.b.emitter.declarations.sizes[fixed.name] = size


def _as_list(b: Builder, tensor: Runtime, info: TensorInfo) -> Value:
    numbers = b.emit("aten._tensor_to_list", tensor)
    count = info.shape[0] if info.shape else None
    if not isinstance(count, int):
        return numbers
    return b.heap.box([b.emit("aten.__getitem__.t", numbers, i) for i in range(count)])


def frozen(b: Builder, spec: Spec, value: Value, type: Attribute) -> Value:
    """The literal `value` as a value of `type`."""
    for member in members(type):
        if isinstance(value, (list, tuple)):
            if isinstance(member, ListType) or member == types.ANY:
                element = member.element if isinstance(member, ListType) else member
                return b.heap.box([frozen(b, spec, item, element) for item in value])
            if isinstance(member, TupleType) and len(member.elements) == len(value):
                parts = (frozen(b, spec, item, element) for item, element in zip(value, member.elements))
                return make_tuple(parts, member.field_names)
        elif is_subtype(prim.literal_type(value), member):
            return value
        elif member == types.FLOAT and value.__class__ is int and types.INT not in members(type):
            return float(expect(value, int))
        elif member == types.DEVICE and isinstance(value, str):
            return Device(value)
    if any(map(types.is_tensor, members(type))) and not isinstance(value, str | None):
        overload = "" if isinstance(value, (list, tuple)) else f".{value.__class__.__name__}"
        return b.emit(f"aten.tensor{overload}", value)
    raise CompileError(f"'{spec.name}' cannot be {spec.value!r}; write it like {_example(spec.name, type)}")


def _example(name: str, type: Attribute) -> str:
    if isinstance(type, OptionalType):
        return f"{name}=None"
    if isinstance(type, ListType):
        return f"{name}=[1,2]" if types.is_number(type.element) else _example(f"{name}.0", type.element)
    if isinstance(type, DictType):
        return _example(f"{name}.KEY", type.value)
    if isinstance(type, TupleType) and type.elements.data:
        return _example(*tuple_leaves(name, type)[0])
    return name + _EXAMPLES.get(type, ":f32[batch,SIZE]")
