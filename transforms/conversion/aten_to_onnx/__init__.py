from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue
from xdsl.passes import ModulePass

from ....analysis import memory_layout
from ....analysis.custom_ops import shared_tensors
from ....analysis.liveness import reaching
from ....analysis.memory_layout.index_arithmetic import Integers
from ....analysis.memory_layout.storage import overruns
from ....analysis.outputs import Served
from ....analysis.typed import Typed
from ....dialects import onnx, prim
from ....dialects.aten import AtenOp
from ....dialects.aten.layouts import QUESTIONS
from ....dialects.onnx.builder import Value
from ....ir import program, types
from ....ir.op import yielded
from ....ir.rewriting import ops_below, rewrite
from ....support.diagnostics import CompileError
from ....targets.others.doubles import computing_in_f64
from ....targets.runtimes import target_of
from . import bridging
from .aten_types import TypeInference, lower
from .calling import OnnxBuilder, no_lowering
from .custom_nodes import custom_node, refusal
from .lowering_table import find_lowering
from .replaying import Replayer
from .results import as_number

_ONLY_FOR_CHECKS = "; only an assertion needs it, which --no-checks leaves out"


@dataclass(frozen=True)
class ConvertAtenToOnnx(ModulePass):
    """Replace every aten op with onnx ops, or report all those that cannot be lowered.

    Among those are the ops that still need `functionalize` or `scalar-type-analysis`.
    """

    name = "convert-aten-to-onnx"
    needs = ("inline", "specialize", "differentiate")

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        keep_custom, b = bool(program.get(op, program.KEEP_CUSTOM)), OnnxBuilder()
        rewrite(op, b, _Conversion(op, keep_custom, Replayer(b)))
        bridging.erase_leftovers(op)


class _Conversion:
    def __init__(self, module: ModuleOp, keep_custom: bool, replayer: Replayer) -> None:
        self.module, self.replayer = module, replayer
        self.blind_reads = memory_layout.blind_reads(module, TypeInference())
        # What follows from a refused op cannot be judged, and would only add noise to the report.
        self.doubtful: set[SSAValue] = set()
        integers = Integers(TypeInference())
        ops = ops_below(module)
        self.overruns = {op for op in ops if overruns(op, integers)}
        # These are judged now, since converting the ops before them hides where their operands come from.
        unknown = [
            x for x in ops if isinstance(x, prim.CustomOp) and not find_lowering(prim.operator_name(x))
        ]
        self.refusals: dict[Operation, CompileError] = {op: refusal(op) for op in unknown if not keep_custom}
        if not (kernels := target_of(module).kernels).true_f64:
            lost = f"computes in f64, which {kernels.runtime} does in f32; pass --dtype f32 to accept that"
            self.refusals |= {op: CompileError(lost) for op in computing_in_f64(module)}
        self.impure: dict[Operation, bool] = {
            op: bool(shared_tensors(op)) for op in unknown if not op.get("pure")
        }
        """Ops that run even if nothing needs their results, and whether a write of theirs could show."""
        self.served = Served(program.functions(module))

    def __call__(self, b: OnnxBuilder, op: Operation) -> Sequence[SSAValue] | None:
        if type(op) is bridging.Bridge:
            return bridging.cancel(b, op)
        if not isinstance(op, (AtenOp, prim.CustomOp, prim.UnpackOp)):
            if self.doubtful and any(self._is_doubtful(inner) for inner in op.walk()):
                self.doubtful.update(op.results)
            return None
        try:
            return self._skip(op) if self.doubtful and self._is_doubtful(op) else self._convert(b, op)
        except CompileError as error:
            self.doubtful.update(result for result in op.results if Typed.of_type(result.type) is None)
            if self._serves_only_checks(op):
                error = error.reworded(after=_ONLY_FOR_CHECKS)
            if not self.impure.get(op):
                error = error.reworded(after=self.served.advice_against(op))
            named = f"{prim.operator_name(op)} " if isinstance(op, prim.CustomOp) else ""
            raise error.reworded(before=named) from None

    def _serves_only_checks(self, op: Operation) -> bool:
        by_results, by_checks = self._needed
        return (
            op not in self.impure
            and by_results.isdisjoint(op.results)
            and not by_checks.isdisjoint(op.results)
        )

    @cached_property
    def _needed(self) -> tuple[set[SSAValue], set[SSAValue]]:
        """By the results, and by the checks."""
        results = [x for function in program.functions(self.module) for x in yielded(function.body.block)]
        conditions = [op.operands[0] for op in ops_below(self.module) if isinstance(op, prim.CheckOp)]
        return reaching(results), reaching(conditions)

    def _is_doubtful(self, op: Operation) -> bool:
        return any(operand in self.doubtful or operand.type == types.TENSOR for operand in op.operands)

    def _skip(self, op: Operation) -> None:
        self.doubtful.update(op.results)
        gives_tensor = any(types.is_tensor(result.type) for result in op.results)
        if gives_tensor and not isinstance(op, prim.UnpackOp) and not op.name.startswith("aten.__getitem__"):
            name = prim.operator_name(op)
            if find_lowering(name) is None and find_lowering(name, complex=True) is None:
                raise no_lowering(name)

    def _convert(self, b: OnnxBuilder, op: Operation) -> Sequence[SSAValue]:
        name = prim.operator_name(op)
        if isinstance(op, AtenOp) and op.schema.written:
            raise CompileError("writes to its operand; run functionalize first")
        if onnx.IR_VERSION in self.module.attributes:  # Its opset may give the new ops another meaning.
            raise CompileError("cannot be lowered into a model from an ONNX file; add onnx ops instead")
        if op in self.blind_reads or (op.name in QUESTIONS and find_lowering(name) is None):
            raise CompileError(memory_layout.NOT_ADDRESSABLE)
        if op in self.overruns:
            raise CompileError("reaches memory beyond the end of its input")
        if op in self.refusals:
            raise self.refusals[op]
        if isinstance(op, AtenOp):
            return self.replayer.lowered(op, partial(self._lower, b, op, name))
        return self._lower(b, op, name)

    def _lower(self, b: OnnxBuilder, op: Operation, name: str) -> Sequence[SSAValue]:
        arguments = [bridging.argument(b, operand) for operand in op.operands]
        if isinstance(op, prim.UnpackOp):
            lowered = _unpack(b, arguments[0], len(op.results))
        elif isinstance(op, prim.CustomOp) and find_lowering(name) is None:
            return custom_node(b, op, arguments)
        else:
            keywords = op.keywords if isinstance(op, prim.CustomOp) else ()
            marks = op.marks if isinstance(op, AtenOp) else ()
            lowered = lower(b, name, arguments, len(op.results), keywords, marks, may_cast=False)
        for i, (value, old) in enumerate(zip(lowered, op.results)):
            if value is None and old.first_use is not None:
                raise CompileError(f"its result number {i + 1} is not supported")
        return [bridging.result(b, value, old.type) for value, old in zip(lowered, op.results)]


def _unpack(b: OnnxBuilder, items: Any, count: int) -> list[Any]:
    if not isinstance(items, Value):
        if len(items) != count:
            raise CompileError(f"cannot unpack {len(items)} values into {count}")
        return list(items)
    if items.facts.sequence:
        return [b.SequenceAt(items, i) for i in range(count)]
    return [as_number(b.Gather(items, i)) for i in range(count)]
