"""Replacing ops of a program by their decompositions. This is for any pass to call.

The program must be past `functionalize`, since a decomposition may give a view for a copy, or the reverse.
"""

from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager
from typing import Any

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, OpResult, SSAValue

from ...analysis import memory_layout
from ...analysis.promotion import result_type
from ...analysis.typed import Described, Inference, Typed
from ...dialects import prim
from ...dialects.aten import AtenOp
from ...dialects.aten.layouts import CONTIGUOUS_FORMAT
from ...dialects.aten.schema import Schema
from ...dialects.onnx.builder import Facts
from ...ir import program, types
from ...ir.rewriting import erase_unused, is_unused, ops_below, replace, rewrite
from ...ir.scopes import blocker_at
from ...ir.traits import has_effect
from ...ir.xdsl_internals import retype
from ...support.diagnostics import CompileError, InternalError
from ..building.builder import TorchBuilder
from ..building.parameters import is_default
from ..building.value import AtenValue
from .running import operand_of, run
from .table import find_decomposition, plugged_in

_DEEPEST = 32
_ABOUT_LAYOUT = ("aten.is_contiguous", "aten.stride", "aten.sym_stride", "aten.storage_offset")


def expand(
    module: ModuleOp,
    inference: Inference,
    is_chosen: Callable[[str], bool],
    *,
    among: Callable[[Operation], bool] = lambda _: True,
    is_required: Callable[[str], bool] = lambda _: True,
) -> bool:
    """Decompose each op whose name is chosen, and then the chosen ops that this gives. True if there was one.

    Only ops `among` those accepted are looked at. A chosen op that cannot be decomposed is refused, together
    with all others, if its name `is_required`. Otherwise it stays.
    """

    def is_wanted(op: Operation) -> bool:
        return isinstance(op, AtenOp | prim.CustomOp) and is_chosen(prim.operator_name(op)) and among(op)

    def pattern(b: Expander, op: Operation) -> Sequence[SSAValue] | None:
        return b.replacements(op) if is_wanted(op) else None

    if not any(map(is_wanted, ops_below(module))):
        return False
    b = Expander(inference, is_chosen, is_required)
    with _keeping_memory_order(module, b):
        changed = rewrite(module, b, pattern)
        _unpack_new_lists(module, b.made)
        erase_unused(module, lambda op: op in b.made or isinstance(op, prim.ConstantOp | prim.ListOp))
    return changed


def _unpack_new_lists(module: ModuleOp, made: set[Operation]) -> None:
    for op in ops_below(module):
        source = op.operands[0].owner if isinstance(op, prim.UnpackOp) else None
        if isinstance(source, prim.ListOp) and source in made and len(source.operands) == len(op.results):
            for old, new in zip(op.results, source.operands):
                if new.owner in made and (info := types.tensor_info(new.type)):
                    retype(new, Facts(*info).refined(types.shape_of(old)).type)
            replace(op, source.operands)
    for function in program.functions(module):
        program.update_signature(function)


@contextmanager
def _keeping_memory_order(module: ModuleOp, b: TorchBuilder) -> Generator[None]:
    """New tensors need not lie in memory as the old ones did, so nothing may find that out from them."""
    questions = (op for op in ops_below(module) if op.name.startswith(_ABOUT_LAYOUT) and not is_unused(op))
    if unsettled := {*questions, *memory_layout.blind_reads(module, b.inference)}:
        in_order = filter(unsettled.__contains__, ops_below(module))
        raise CompileError(*(blocker_at(op, memory_layout.NOT_ADDRESSABLE) for op in in_order))
    yield
    for op in memory_layout.blind_reads(module, b.inference):
        op.operands[0] = b.call("aten.clone", op.operands[0], CONTIGUOUS_FORMAT, type=op.operands[0].type)
        b.insert_before(op)


class Expander(TorchBuilder):
    """Where a decomposition calls a chosen op, it runs the decomposition of that in turn."""

    def __init__(
        self, inference: Inference, is_chosen: Callable[[str], bool], is_required: Callable[[str], bool]
    ) -> None:
        super().__init__(inference)
        self.made: set[Operation] = set()
        """The new ops that can go if nothing uses them."""
        self._is_chosen, self._is_required, self._depth = is_chosen, is_required, 0
        self._constants: dict[str, SSAValue] = {}
        self._contents: dict[SSAValue, Typed] = {}

    def replacements(self, op: Operation) -> list[SSAValue] | None:
        keywords = op.keywords if isinstance(op, prim.CustomOp) else ()
        arguments = [self.wrap(each) for each in op.operands]
        count, name = len(arguments) - len(keywords), prim.operator_name(op)
        named = dict(zip(keywords, arguments[count:]))
        if isinstance(op, AtenOp) and not plugged_in(name):
            named |= dict.fromkeys(op.marks, True)
        try:
            returned = self._decomposed(name, arguments[:count], named)
            results = [returned] if len(op.results) == 1 else list(returned or ())
            if len(results) != len(op.results):
                raise CompileError(f"its decomposition gives {len(results)} results, not {len(op.results)}")
            return [self._standing_for(old, new) for old, new in zip(op.results, results)]
        except CompileError as error:
            if self._is_required(name):
                raise error.reworded(before=f"{name} " * isinstance(op, prim.CustomOp)) from None
            self.discard()
            return None

    def apply(self, schema: Schema, arguments: Sequence[object]) -> Any:
        name, given = schema.op_name, list(arguments)
        if self._is_chosen(name):
            try:
                return self._decomposed(name, given, {})
            except CompileError as error:
                if self._is_required(name):
                    raise error.reworded(before=f"needs {name}: ") from None
        if len(given) > 1 and schema.arguments[0].type.kind == "Tensor":
            given[0] = self._as_tensor(*given[:2])
        while len(given) > schema.required_count and _is_spare(schema, given):
            given.pop()
        return super().apply(schema, given)

    def constant(self, value: object) -> SSAValue:
        if value.__class__ not in (bool, int, float, str, list, type(None)):
            return super().constant(value)
        if (key := repr(value)) not in self._constants:  # It tells 1 from 1.0 and True, and 0.0 from -0.0.
            self._constants[key] = super().constant(value)
        return self._constants[key]

    def take(self) -> list[Operation]:
        self._constants.clear()
        ops = super().take()
        self.made.update(op for top in ops for op in top.walk() if not op.regions and not has_effect(op))
        return ops

    def _as_tensor(self, first: Any, second: Any) -> Any:
        """In `1 - x`, the operator takes a tensor where Python has a number."""
        is_number = first.is_number if isinstance(first, AtenValue) else isinstance(first, int | float)
        return self.to(first, result_type(map(operand_of, (first, second)))) if is_number else first

    def _decomposed(self, name: str, arguments: Sequence[Any], keywords: dict[str, Any]) -> Any:
        if (decomposition := find_decomposition(name)) is None:
            raise CompileError("has no decomposition")
        if self._depth == _DEEPEST:
            raise InternalError(f"the decomposition of {name} calls itself without end")
        self._depth += 1
        try:
            return run(self, decomposition, name, arguments, keywords)
        finally:
            self._depth -= 1

    def _standing_for(self, old: OpResult, new: object) -> SSAValue:
        """The value that takes the place of a result, with all that the old type says."""
        if new is None and old.first_use is not None:
            raise CompileError(f"its decomposition does not give its result number {old.index + 1}")
        if isinstance(new, AtenValue) and types.tensor_info(new.ssa.type):
            self.refine(new, types.shape_of(old))
        return self.operand(new)

    def _infer(
        self, schema: Schema, operands: Sequence[SSAValue], describe: Callable[[SSAValue], Described]
    ) -> tuple[list[Described], None]:
        """The op that is replaced has types, and so must those that replace it."""
        found, why_open = super()._infer(schema, operands, describe)
        if why_open:
            raise why_open
        return found, None

    def _result(self, value: SSAValue, known: Described, why_open: CompileError | None) -> object:
        if isinstance(known, Typed) and known.facts.contents is not None:
            self._contents[value] = known
        return super()._result(value, known, why_open)

    def _describe(self, value: SSAValue, depth: int = 0) -> Described:
        """Nothing writes to a new tensor, so what is known of its elements stays true."""
        return self._contents.get(value) or super()._describe(value, depth)


def _is_spare(schema: Schema, arguments: Sequence[object]) -> bool:
    """Whether the last argument is what the schema would take in its absence."""
    declared, last = schema.arguments[len(arguments) - 1], arguments[-1]
    is_same_kind = isinstance(last, list | tuple) or type(last) is type(declared.default)
    return not isinstance(last, AtenValue) and is_same_kind and is_default(declared, last)
