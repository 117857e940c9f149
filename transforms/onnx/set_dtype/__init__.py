"""Changing the float type of a model."""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from ....dialects import onnx
from ....ir import program
from ....support.diagnostics import CompileError
from ....support.dtypes import DType
from ...exemptions import take_request
from . import retyping
from .choice import Choice
from .groups import Groups
from .ports import convert_defaults, port_types, require_range

_FIRST_OPSETS = {DType.F16: 9, DType.BF16: 13, DType.F32: 7}


@dataclass(frozen=True)
class OnnxSetDtype(ModulePass):
    """Store weights in `dtype`, and compute in it what is known to be safe there. The rest is in f32.

    With `keep_io_types`, inputs and outputs keep their types. The modules of `except_scopes` keep theirs.
    What the options do not say comes from the module's attributes, which are then removed.
    """

    name = "onnx-set-dtype"
    needs = ("convert-aten-to-onnx", "convert-prim-to-onnx", "convert-caffe2-to-onnx")

    dtype: str = ""
    keep_io_types: bool = False
    except_scopes: tuple[str, ...] = ()

    @property
    def as_settings(self) -> dict[str, object]:
        return {program.DTYPE: self.dtype, program.EXCEPT_SCOPES: self.except_scopes}

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        name, is_exempt = take_request(op, program.DTYPE, self.dtype, self.except_scopes)
        target, keep = DType.named(name), self.keep_io_types or program.KEEP_IO_TYPES in op.attributes
        program.put(op, program.KEEP_IO_TYPES, None)
        if (opset := onnx.opset_of(op)) < _FIRST_OPSETS[target]:
            raise CompileError(
                f"--dtype {target} needs opset {_FIRST_OPSETS[target]} or later, and the model has {opset}; "
                "raise it with onnx.version_converter"
            )
        for function in program.functions(op):
            if onnx.OP_TYPE in function.attributes:
                continue
            groups = Groups(function, is_exempt)
            choice = Choice(groups, target, port_types(function, groups, target, keep))
            require_range(function, choice)
            retyping.apply(choice)
            convert_defaults(function)
            program.update_signature(function)
        if onnx.IR_VERSION in op.attributes:
            program.put(op, onnx.RETYPED, True)
