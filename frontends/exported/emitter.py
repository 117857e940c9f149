"""Appends ops to the function that is being read."""

from collections.abc import Generator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Attribute, Block, SSAValue
from xdsl.utils.exceptions import VerifyException

from ...dialects import aten, prim
from ...ir import types
from ...ir.op import Op
from ...ir.scopes import SCOPE
from ...ir.xdsl_internals import place
from ...support.diagnostics import CompileError
from ..prologue import Prologue
from .origins import Origin

_O = TypeVar("_O", bound=Op)


class Emitter:
    """Each new op is checked, gets the current `origin`, and goes to the end of the current `block`."""

    def __init__(self, origin: Origin) -> None:
        self.origin = origin
        self.block = self.entry = Block()
        self._constants: dict[tuple[str, Attribute], SSAValue] = {}
        self._prologue = Prologue(self.entry)
        self._scope_attribute = cache(StringAttr)

    def add(self, op: _O) -> _O:
        try:
            op.check()
        except VerifyException as error:
            raise CompileError(f"does not verify: {error}") from None
        place([self._stamped(op)], self.block)
        return op

    def call(self, name: str, result: Attribute, *operands: SSAValue) -> SSAValue:
        return self.add(aten.op_class(name).make(operands, [result])).result

    def constant(self, value: Any, type: Attribute | None = None) -> SSAValue:
        """A literal. Equal ones are shared, and stand at the start of the function."""
        type = type or prim.literal_type(value)
        key = repr(value), type  # Unlike `==`, this tells 0 from False, 0.0 and -0.0.
        if key not in self._constants:
            op = self._stamped(prim.ConstantOp.of(value, type))
            self._prologue.add(op)
            self._constants[key] = op.result
        return self._constants[key]

    def new_list(self, items: Sequence[SSAValue], element: Attribute = types.TENSOR) -> SSAValue:
        return self.add(prim.ListOp.make(items, [types.ListType(element)])).result

    @contextmanager
    def region(self, argument_types: Sequence[Attribute] = ()) -> Generator[Block]:
        """A new block for a branch or a loop, which takes the ops until `end` closes it."""
        outer, self.block = self.block, Block(arg_types=argument_types)
        try:
            yield self.block
        finally:
            self.block = outer

    def end(self, values: Sequence[SSAValue]) -> None:
        self.block.add_op(self._stamped(prim.YieldOp.make(values)))

    def _stamped(self, op: _O) -> _O:
        op.attributes[SCOPE] = self._scope_attribute(self.origin.scope)
        if self.origin.location is not None:
            op.location = self.origin.location
        return op


def plain_type(value: SSAValue) -> Attribute:
    """A value's type, without what is known of a tensor."""
    return types.TENSOR if types.is_tensor(value.type) else value.type
