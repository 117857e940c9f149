"""The `substitute-functions` pass."""

import re
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import SSAValue
from xdsl.passes import ModulePass

from ...dialects import aten, prim
from ...dialects.aten.schema import Schema, overloads
from ...ir import program
from ...ir.rewriting import Emitter, rewrite
from ...support.tables import Table

SUBSTITUTIONS: Table[str, str] = Table([("__torch__.torch.nn.functional.interpolate", "aten::__interpolate")])
"""The operator that stands for each function. A plugin may add to it."""

# TorchScript tells a function's overloads apart by this part of the qualified name.
_MANGLING = re.compile(r"\.___torch_mangle_\d+(?=\.)")


@dataclass(frozen=True)
class SubstituteFunctions(ModulePass):
    """Replace each call of a function in `SUBSTITUTIONS` by one op, which keeps the call's scope.

    It runs before inlining, and needs neither constants nor ranks. The whole qualified name must match.
    Arguments are bound by the names in the callee's saved signature, which differs between releases.
    A call that fits no overload of the operator stays, to be inlined. Callees are never changed.
    """

    name = "substitute-functions"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        functions = {function.sym_name.data: function for function in program.functions(op)}

        def substitute(emitter: Emitter, call: prim.CallOp) -> list[SSAValue] | None:
            callee = call.get("callee")
            operator = SUBSTITUTIONS.get(_MANGLING.sub("", callee))
            if operator is None or callee not in functions:
                return None
            arguments = _arguments(functions[callee], call)
            fitting = [each for each in overloads(operator) if _fits(each, arguments, call)]
            schema = min(fitting, key=lambda each: len(each.op_name), default=None)  # None fits them all.
            if schema is None:
                return None
            operands = [
                arguments.get(each.name) or emitter.add(prim.ConstantOp.of(each.default)).result
                for each in schema.arguments
            ]
            return [emitter.add(aten.op_class(schema.op_name).make(operands, call.result_types)).result]

        rewrite(op, Emitter(), {prim.CallOp.name: substitute})


def _arguments(callee: FuncOp, call: prim.CallOp) -> dict[str, SSAValue]:
    names = program.input_names(callee)
    return dict(zip(names, call.operands)) if len(names) == len(call.operands) else {}


def _fits(schema: Schema, arguments: dict[str, SSAValue], call: prim.CallOp) -> bool:
    declared = {each.name: each.type for each in schema.arguments}
    return (
        all(
            name in declared and aten.accepts(declared[name], value.type) for name, value in arguments.items()
        )
        and all(each.name in arguments for each in schema.arguments[: schema.required_count])
        and len(schema.results) == 1
        and aten.accepts(schema.results[0].type, call.result.type)
    )
