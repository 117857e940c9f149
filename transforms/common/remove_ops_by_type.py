from collections.abc import Collection
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.passes import ModulePass
from xdsl.traits import IsTerminator

from ...dialects import caffe2, onnx, prim
from ...ir import program
from ...ir.op import ConstantBase
from ...ir.program import spellings
from ...ir.rewriting import erase, is_unused, ops_below
from ...ir.scopes import blocker_at, is_within, scope_of
from ...ir.types import TENSOR, is_tensor, tensor_info
from ...support.diagnostics import warn


@dataclass(frozen=True)
class RemoveOpsByType(ModulePass):
    """Remove every op of the given types, also inside regions, and connect its readers to its input.

    A type is `Dropout` or `caffe2.Dropout`, `aten.dropout` for all overloads, `onnx.Identity`, or `ns::op`.
    Without `types`, the pass takes those of `--remove-ops`, and leaves the `onnx.` ones to a run after
    lowering. `scope` is a scope or an attribute path. An op that cannot be bypassed stays, with a warning.
    """

    name = "remove-ops-by-type"

    types: tuple[str, ...] = ()
    scope: str = ""

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        wanted = self.types or _take_stored_types(op)
        if not wanted:
            return
        if caffe2.nets(op, caffe2.BLOBS):
            from ..caffe2.ssa_rewrite import Caffe2SsaRewrite

            Caffe2SsaRewrite().apply(ctx, op)
        unmatched = dict.fromkeys(wanted)
        # The init net makes the weights, and is not part of the model that runs.
        for each in (each for top in op.ops if not caffe2.is_init(top) for each in ops_below(top)):
            names = _names_of(each).intersection(wanted)
            if names and (not self.scope or is_within(scope_of(each), self.scope)):
                for name in names:
                    unmatched.pop(name, None)
                _remove(each)
        for name in unmatched:
            warn(f"there is no operator {name} to remove" + f" in {self.scope}" * bool(self.scope))
        for function in program.functions(op):
            program.update_signature(function)


def _names_of(op: Operation) -> set[str]:
    if isinstance(op, (caffe2.NetOp, onnx.OnnxOp)):
        dialect = op.name.partition(".")[0]
        domain = op.get(onnx.DOMAIN) or dialect
        return {op.op_type, f"{dialect}.{op.op_type}", f"{domain}.{op.op_type}", f"{domain}::{op.op_type}"}
    return spellings(op.get("operator") if isinstance(op, prim.CustomOp) else op.name)


def _take_stored_types(module: ModuleOp) -> Collection[str]:
    stored = program.names(module, program.REMOVE_OPS)
    later = [name for name in stored if name.startswith("onnx.")]
    if later and not caffe2.nets(module):
        is_lowered = all(op.name.startswith(("onnx.", "func.")) for op in ops_below(module))
        later = [] if is_lowered else later
    program.put(module, program.REMOVE_OPS, later)
    return [name for name in stored if name not in later]


def _remove(op: Operation) -> None:
    source = next((x for x in op.operands if _is_data(x.type)), None)
    if reason := _obstacle(op, source):
        name = f"{op.op_type} " if isinstance(op, (caffe2.CustomOp, onnx.CustomOp)) else ""
        warn(blocker_at(op, f"{name}is not removed, since {reason}"))
        return
    if source is not None and op.results:
        op.results[0].replace_all_uses_with(source)
    erase(op)


def _obstacle(op: Operation, source: SSAValue | None) -> str | None:
    if op.regions or op.has_trait(IsTerminator):
        return "it is control flow"
    if is_unused(op):
        return None
    if source is None:
        return "it has no input for its readers to take instead"
    if used := [result.index + 1 for result in op.results[1:] if result.first_use is not None]:
        return f"its output number {used[0]} is used"
    others = [x for x in op.operands if _is_data(x.type)][1:]
    if not all(isinstance(x.owner, ConstantBase) for x in others):
        return f"it has {len(others) + 1} inputs, and its readers could take any of them"
    if not _can_stand_for(source.type, made := op.results[0].type):
        return f"it turns {tensor_info(source.type) or source.type} into {tensor_info(made) or made}"
    return None


def _is_data(type: Attribute) -> bool:
    return is_tensor(type) or type.name.startswith(("caffe2.", "onnx."))


def _can_stand_for(given: Attribute, needed: Attribute) -> bool:
    """Whether all that the readers may assume of `needed` holds of `given`."""
    have, want = tensor_info(given), tensor_info(needed)
    if have is None or want is None:
        return needed in (given, TENSOR, onnx.UNKNOWN)
    return have.dtype is want.dtype and have.join(want) == want
