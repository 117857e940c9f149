"""`set-mode`: eval mode or the saved one, and a refusal if that matters and the user has not said."""

from collections.abc import Hashable
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, Operation, SSAValue
from xdsl.passes import ModulePass

from ...analysis import modes
from ...dialects import prim
from ...dialects.aten import AtenOp
from ...ir import program
from ...ir.positions import pinned_position
from ...ir.rewriting import ops_below
from ...ir.scopes import SCOPE, blocker_at, scope_of, source_of
from ...ir.types import ModuleType
from ...support.diagnostics import Blocker, BlockerKind, CompileError
from .. import pipeline
from ..conversion.aten_to_onnx.aten_builder import AtenBuilder

_CHOOSE_A_MODE = Blocker(
    "the model was saved in training mode, and that changes what it computes; "
    "give --mode eval to convert it as after eval(), or --mode saved to convert it as it is",
    kind=BlockerKind.NEEDS_MODE,
)
_SAVE_AGAIN = Blocker(
    "the model was saved in training mode, and that changes what it computes; "
    "call eval() before you trace or export it, or give --mode saved to convert it as it is"
)
_NO_SWITCH = (
    "the file holds this call as it was recorded, and does not say what --mode eval would make of it; "
    "call eval() before you trace or export the model, or convert it as it is with --mode saved"
)
_WITH_FAST_PATHS = ("MultiheadAttention", "TransformerEncoderLayer")


@dataclass(frozen=True)
class SetMode(ModulePass):
    """Put the model into the `mode` "eval", as `eval()` would, or leave it as "saved".

    `mode` defaults to the one that the module asks for. With none, a model in training mode is lowered in
    both, and refused if the results differ. `specialize` begins with this, too.
    """

    name = "set-mode"

    mode: str = ""

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        main, mode = program.main_function(op), self.mode or program.get(op, program.MODE)
        modes.require_mode(mode)
        if mode is None and _is_in_training(main):
            _require_no_difference(op)
        if mode == "eval":
            _clear_flags(_flags(main))
            _turn_off(_recorded_calls(main))
        program.put(op, program.MODE, mode)


def _flags(main: FuncOp) -> list[tuple[Operation, int]]:
    """The operands that give a module's attribute `training` its saved value, unless that is false."""
    found: list[tuple[Operation, int]] = []
    for op in main.body.block.ops:
        if isinstance(op, prim.LoadedOp):
            break
        if isinstance(op, prim.ObjectOp) and modes.TRAINING in op.get("fields", ()):
            found.append((op, list(op.fields).index(modes.TRAINING)))
        elif isinstance(op, prim.SetAttrOp) and op.get("name") == modes.TRAINING:
            found.append((op, 1))
    return [
        (op, position)
        for op, position in found
        if isinstance(_holder(op).type, ModuleType) and prim.constant_of(op.operands[position]) is not False
    ]


def _holder(op: Operation) -> SSAValue:
    return op.results[0] if isinstance(op, prim.ObjectOp) else op.operands[0]


def _recorded_calls(main: FuncOp) -> dict[AtenOp, str]:
    ops = ops_below(main)
    whole = any(isinstance(op, prim.LoadedOp) and op.get(modes.TRAINING) for op in ops)
    ops = ops if whole else [op for op in ops if modes.TRAINING in op.attributes]
    marks = {op: op.get(modes.TRAINING, whole and modes.CERTAIN) for op in ops if isinstance(op, AtenOp)}
    return {op: mark for op, mark in marks.items() if mark and modes.may_follow_mode(op)}


def _signs_of_training(main: FuncOp) -> dict[AtenOp, str]:
    """Other draws may be the model's own noise, as in a sampler."""
    calls = _recorded_calls(main).items()
    return {
        op: mark for op, mark in calls if mark == modes.CERTAIN and (modes.drops(op) or not modes.draws(op))
    }


def _is_in_training(main: FuncOp) -> bool:
    if _signs_of_training(main):
        return True
    return bool(_flags(main)) and any(
        isinstance(op, prim.GetAttrOp) and op.get("name") == modes.TRAINING for op in ops_below(main)
    )


def _set(op: Operation, position: int, value: bool | float) -> None:
    b = AtenBuilder()
    op.operands[position] = b.constant(value)
    b.insert_before(op)


def _clear_flags(flags: list[tuple[Operation, int]]) -> None:
    for op, position in flags:
        _set(op, position, False)


def _stuck(calls: dict[AtenOp, str]) -> list[AtenOp]:
    return [op for op, mark in calls.items() if mark == modes.POSSIBLE or not modes.switches(op)]


def _turn_off(calls: dict[AtenOp, str]) -> None:
    if stuck := _stuck(calls):
        raise CompileError(*(blocker_at(op, _NO_SWITCH) for op in stuck))
    for op in calls:
        for position, value in modes.switches(op).items():
            _set(op, position, value)
        if "momentum" in op.schema.positions:  # It may follow from a counter, which would stay as state.
            _set(op, op.schema.positions["momentum"], 0.0)


def _only_picks_a_kernel(flag: Operation) -> bool:
    """PyTorch's attention takes a faster path in eval mode, to the same result."""
    type = _holder(flag).type
    if not isinstance(flag, prim.ObjectOp) or not isinstance(type, ModuleType):
        return False
    is_stock = type.class_name.data.startswith("__torch__.torch.nn.") and type.short_name in _WITH_FAST_PATHS
    return is_stock and not prim.constant_of(flag.fields.get("dropout"))


def _require_no_difference(module: ModuleOp) -> None:
    """What stops both modes alike is left for the pass that it concerns to report."""
    saved, evaluating = module.clone(), module.clone()
    main = program.main_function(evaluating)
    refusal = CompileError(_SAVE_AGAIN if _stuck(_recorded_calls(main)) else _CHOOSE_A_MODE)
    _clear_flags([flag for flag in _flags(main) if not _only_picks_a_kernel(flag[0])])
    _turn_off(_signs_of_training(main))
    refusals = _lower(evaluating), _lower(saved)
    if any(refusals):
        if refusals[0] != refusals[1]:
            raise refusal
        return
    numbering = _Numbering()
    in_eval = numbering.of_block(program.main_function(evaluating).body.block)
    numbering.departures.clear()
    if numbering.of_block(program.main_function(saved).body.block) != in_eval:
        first = numbering.departures[0] if numbering.departures else saved
        raise refusal.at("", scope_of(first), source_of(first), pinned_position(first))


def _lower(module: ModuleOp) -> tuple[Blocker, ...]:
    """Far enough that a dropout of nothing and an unread counter are gone. Returns what refuses that."""
    program.put(module, program.MODE, "saved")
    program.put(module, program.AFTER, None)  # The user's passes are for the real conversion.
    try:
        pipeline.run_until(module, "onnx-fuse")
    except CompileError as error:
        return error.blockers
    return ()


class _Numbering:
    """Gives values that are computed alike one number, across programs."""

    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}
        self._of: dict[SSAValue, int] = {}
        self.departures: list[Operation] = []
        """The ops that were like none before them."""

    def of_block(self, block: Block, depth: int = 0) -> int:
        """The number of what the block gives."""
        for argument in block.args:
            self._of[argument] = self._number(("argument", depth, argument.index))
        number = 0
        for op in block.ops:
            labels = (SCOPE, "name", "onnx.notes")
            attributes = frozenset(item for item in op.attributes.items() if item[0] not in labels)
            regions = [self.of_block(region.block, depth + 1) for region in op.regions]
            key = op.name, attributes, *(self._of[operand] for operand in op.operands), "regions", *regions
            if key not in self._numbers and op.operands:
                self.departures.append(op)
            number = self._number(key)
            self._of.update({result: self._number((number, result.index)) for result in op.results})
        return number

    def _number(self, key: Hashable) -> int:
        return self._numbers.setdefault(key, len(self._numbers))
