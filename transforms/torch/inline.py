import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

from xdsl.context import Context
from xdsl.dialects.builtin import LocationAttr, ModuleOp, StringAttr, UnknownLoc
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.passes import ModulePass

from ...dialects import caffe2, onnx, prim
from ...ir import program
from ...ir.op import yielded
from ...ir.positions import in_place_of
from ...ir.rewriting import Emitter, ops_below, replace
from ...ir.scopes import SCOPE, blocker_at, child_scope, line_in, root_scope
from ...ir.types import ClassType, ModuleType
from ...support.diagnostics import CompileError
from ...support.limits import MAX_CALL_DEPTH, MAX_INLINED_OPS

_CALLS = (prim.CallOp, prim.CallMethodOp)
_IN_PYTORCH = re.compile(r"(^|[/\\])torch[/\\]")
_REBINDS = "assigns a module to an attribute, so which class stands behind a module interface is not known"


@dataclass(frozen=True)
class Inline(ModulePass):
    """Replace every call in `main` with the body of its callee, and give each op its scope.

    A method call on another module opens a scope; functions and methods of the same module do not.
    An op that comes from PyTorch's own source takes the location of the user's call.
    """

    name = "inline"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        main = program.main_function(op)
        functions = {function.sym_name.data: function for function in program.functions(op)}
        if any(isinstance(each, _CALLS) for each in ops_below(main)):
            _Inliner(functions).inline_all(main)
        # An init net and ONNX's local functions are used in other ways than by calls.
        for function in () if caffe2.nets(op) else functions.values():
            if function is not main and onnx.OP_TYPE not in function.attributes:
                function.detach()


class _Frame(NamedTuple):
    """What an op inherits from the calls that lead to it. `path` is that of the current module."""

    scope: StringAttr | None
    path: tuple[str, ...]
    location: LocationAttr
    depth: int


class _Line(NamedTuple):
    """An op of a callee, with what all copies of it have in common."""

    op: Operation
    types: Sequence[Attribute]
    is_foreign: bool
    is_call: bool
    is_about_modules: bool

    @staticmethod
    def of(op: Operation) -> "_Line":
        is_call = isinstance(op, _CALLS)
        return _Line(op, op.result_types, _is_foreign(op.location), is_call, _is_about_modules(op))


class _Inliner:
    def __init__(self, functions: dict[str, FuncOp]) -> None:
        self.functions, self.emitter = functions, Emitter()
        self.paths: dict[SSAValue, tuple[str, ...]] = {}
        self.objects: dict[SSAValue, prim.ObjectOp] = {}
        self.fields: dict[prim.ObjectOp, dict[str, SSAValue]] = {}
        self.sizes: dict[str, int] = {}
        self.lines_of = cache(_lines)
        self.rebinding: Operation | None = None
        """An op by which the call gives an attribute another module."""
        self.has_interfaces = False

    def inline_all(self, main: FuncOp) -> None:
        body = main.body.block
        if self._inlined_size(main, 0) > MAX_INLINED_OPS:
            raise CompileError(f"the model has more than {MAX_INLINED_OPS:,} ops once its calls are inlined")
        marked = (op.operands[0].type for op in body.ops if isinstance(op, prim.LoadedOp))
        root = next((each for each in (*marked, *body.arg_types) if isinstance(each, ModuleType)), None)
        scope = StringAttr(root_scope(root.short_name)) if root else None
        frame = _Frame(scope, (), UnknownLoc(), 0)
        for op in ops_below(main):
            if isinstance(op, _CALLS):
                result = self._call(op, list(op.operands), frame._replace(location=op.location))
                self.emitter.insert_before(op)
                replace(op, [result])
            else:
                if _is_about_modules(op):
                    self._follow_modules(op)
                if scope is not None:
                    op.attributes.setdefault(SCOPE, scope)
        if self.rebinding and self.has_interfaces:
            raise CompileError(blocker_at(self.rebinding, _REBINDS))
        program.update_signature(main)

    def _inlined_size(self, function: FuncOp, depth: int) -> int:
        """Counted ahead, so that calls that multiply are refused before they fill the memory."""
        size = 0
        for op in ops_below(function):
            size += 1
            if isinstance(op, _CALLS) and (name := _callee_name(op, op.operand_types)) in self.functions:
                if name not in self.sizes:
                    _check_depth(op, depth)
                    self.sizes[name] = self._inlined_size(self.functions[name], depth + 1)
                size += self.sizes[name]
        return size

    def _copy_block(self, block: Block, values: dict[SSAValue, SSAValue], frame: _Frame) -> Block:
        new = Block(arg_types=block.arg_types) if block.args else Block()
        for old_arg, new_arg in zip(block.args, new.args):
            values[old_arg], new_arg.name_hint = new_arg, old_arg.name_hint
        with self.emitter.inside(new):
            self._copy(self.lines_of(block), values, frame)
        return new

    def _copy(self, lines: list[_Line], values: dict[SSAValue, SSAValue], frame: _Frame) -> None:
        scope, path, outer, depth = frame
        has_location = type(outer) is not UnknownLoc
        for op, types, is_foreign, is_call, is_about_modules in lines:
            operands = [*map(values.__getitem__, op.operands)]
            location = in_place_of(op.location, outer) if is_foreign and has_location else op.location
            if is_call:
                values[op.results[0]] = self._call(op, operands, _Frame(scope, path, location, depth))
                continue
            new = op.create(
                operands=operands,
                result_types=types,
                attributes=op.attributes if scope is None else {SCOPE: scope, **op.attributes},
                properties=op.properties,
                location=location,
            )
            for region in op.regions:
                new.add_region(Region(self._copy_block(region.block, values, frame)))
            self.emitter.add(new)
            for old, result in zip(op.results, new.results):
                values[old] = result
                if old.name_hint:
                    result.name_hint = old.name_hint
            if is_about_modules:
                self._follow_modules(new)

    def _follow_modules(self, op: Operation) -> None:
        if isinstance(op, prim.ObjectOp):
            self.objects[op.result], self.fields[op] = op, op.fields
        elif isinstance(op, prim.GetAttrOp):
            parent, name = op.operands[0], op.get("name")
            self.paths[op.result] = (*self.paths.get(parent, ()), name)
            held = self.fields[self.objects[parent]].get(name) if parent in self.objects else None
            if held is not None and held in self.objects:
                self.objects[op.result] = self.objects[held]
                self.has_interfaces |= self.objects[held].result.type != op.result.type
        elif isinstance(op, prim.SetAttrOp) and isinstance(op.operands[1].type, ModuleType):
            self.rebinding = op
        elif isinstance(op, prim.LoadedOp):
            self.rebinding = None

    def _call(self, op: Operation, operands: list[SSAValue], frame: _Frame) -> SSAValue:
        _check_depth(op, frame.depth)
        # Behind a module interface stands the class of the saved object.
        actual = [self.objects[x].result.type if x in self.objects else x.type for x in operands[:1]]
        name = _callee_name(op, actual)
        callee = self.functions.get(name)
        body = callee and callee.body.block
        if body is None or len(body.args) != len(operands) or len(yielded(body)) != 1:
            raise CompileError(
                blocker_at(op, f"no function {name} takes these arguments and gives one result")
            )
        scope, path = frame.scope, frame.path
        if isinstance(op, prim.CallMethodOp) and isinstance(receiver := actual[0], ModuleType) and scope:
            path = self.paths.get(operands[0], frame.path)
            if path != frame.path:
                relative = path[len(frame.path) :] if path[: len(frame.path)] == frame.path else path
                scope = StringAttr(child_scope(scope.data, receiver.short_name, ".".join(relative)))
        values: dict[SSAValue, SSAValue] = dict(zip(body.args, operands))
        lines = self.lines_of(body)
        self._copy(lines[:-1], values, _Frame(scope, path, frame.location, frame.depth + 1))
        return values[lines[-1].op.operands[0]]


def _lines(block: Block) -> list[_Line]:
    return [*map(_Line.of, block.ops)]


def _is_about_modules(op: Operation) -> bool:
    if isinstance(op, prim.GetAttrOp):
        return isinstance(op.result.type, ModuleType)
    return isinstance(op, (prim.ObjectOp, prim.SetAttrOp, prim.LoadedOp))


def _callee_name(op: Operation, operand_types: Sequence[Attribute]) -> str:
    if not isinstance(op, prim.CallMethodOp):
        return program.get(op, "callee")
    receiver = operand_types[0]
    return f"{receiver.class_name.data if isinstance(receiver, ClassType) else receiver}.{op.get('method')}"


def _check_depth(call: Operation, depth: int) -> None:
    if depth >= MAX_CALL_DEPTH:
        raise CompileError(blocker_at(call, f"calls are recursive, or nest more than {MAX_CALL_DEPTH} deep"))


def _is_foreign(location: LocationAttr) -> bool:
    line = line_in(location)
    return line is None or _in_pytorch(line.filename.data)


@lru_cache(maxsize=1024)
def _in_pytorch(file: str) -> bool:
    return _IN_PYTORCH.search(file) is not None
