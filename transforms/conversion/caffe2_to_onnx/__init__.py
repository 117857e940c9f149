import math
from dataclasses import dataclass

import numpy as np
from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, UnrealizedConversionCastOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Block, SSAValue
from xdsl.passes import ModulePass

from ....dialects import caffe2
from ....dialects.onnx import ConstantOp, OnnxOp
from ....dialects.onnx.builder import Value
from ....dialects.onnx.matching import data_of, producer
from ....ir import program
from ....ir.op import terminator, yielded
from ....ir.rewriting import erase, erase_unused
from ....ir.scopes import blocker_at, stamp
from ....ir.specs import Spec
from ....ir.tensors import DenseAttr
from ....ir.types import TensorInfo, tensor_type
from ....support.diagnostics import Blocker, CompileError, warn
from ....support.dtypes import DType
from ....support.limits import MAX_FILL_BYTES
from ..prim_to_onnx.check_tokens import lower_checks
from .idle_weights import drop_idle_state
from .inputs import match_specs
from .nets import Blob, Failed, NetConverter, StampingBuilder, present, unknown_operators
from .unwritten import require_written


@dataclass(frozen=True)
class ConvertCaffe2ToOnnx(ModulePass):
    """Bind the input specs, and make one function of onnx ops from a Caffe2 net and its init net.

    What the init net fills is a constant under its blob's name, unless it has a spec, or the net changes it
    for its next run: then it is state. An output that some path does not write gets a run-time check.
    """

    name = "convert-caffe2-to-onnx"
    needs = ("caffe2-ssa-rewrite",)

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        nets = caffe2.nets(op)
        if not nets:
            return
        main = program.main_function(op)
        _drop_masks(main)
        if main not in nets or not program.output_names(main):
            raise CompileError(
                "the net has no outputs, as an init net has none; give the predict net as the model, "
                "and the init net with --init-net"
            )
        init = next((net for net in nets if caffe2.is_init(net) and net is not main), None)
        try:
            specs = match_specs(program.specs(op), main, init)
        except CompileError as error:
            raise CompileError(*error.blockers, *unknown_operators(main)) from None
        drop_idle_state(main, specs)
        widened: dict[str, TensorInfo] = {}
        while (function := _converted(main, init, specs, widened)) is None:
            pass
        op.body.block.add_op(function)
        for net in nets:
            erase(net)
        program.put(op, program.SPECS, None)


def _drop_masks(main: FuncOp) -> None:
    """Caffe2's exporter lists every unread blob as an output, even a mask that inference never writes."""
    kept: list[tuple[str, SSAValue]] = []
    for name, value in zip(program.output_names(main), yielded(main.body.block)):
        op = value.owner
        if isinstance(op, caffe2.NetOp) and op.op_type == "Dropout" and value is not op.result:
            warn(
                blocker_at(
                    op, f"its mask '{name}' is not written at inference, so it is left out of the outputs"
                )
            )
        else:
            kept.append((name, value))
    terminator(main.body.block).operands = [value for _, value in kept]
    program.put(main, "outputs", [name for name, _ in kept])


def _converted(
    main: FuncOp, init: FuncOp | None, specs: dict[str, Spec], widened: dict[str, TensorInfo]
) -> FuncOp | None:
    """None if some state has turned out to change its sizes, which `widened` then allows for."""
    b, body = StampingBuilder(), Block()
    names, outputs = program.input_names(main), program.output_names(main)
    blobs = _run_init(b, init) if init else {}
    inputs: list[str] = []

    def add_input(name: str, type: Attribute) -> None:
        inputs.append(name)
        blobs[name] = b.wrap(body.insert_arg(type, len(body.args)))

    for name, spec in specs.items():
        if spec.info is None:
            blobs[name] = _frozen(b, spec, blobs.get(name))
        else:
            add_input(name, tensor_type(*spec.info))

    defaults: list[tuple[str, Attribute]] = []
    returned = dict(zip(outputs, yielded(main.body.block)))
    for name, argument in zip(names, main.body.block.args):
        if name in specs or not isinstance(weight := blobs.get(name), Value):
            continue
        constant = weight.ssa.owner if isinstance(weight.ssa.owner, ConstantOp) else None
        is_state = returned.get(name, argument) is not argument
        if is_state and (default := _default(weight)) is not None:
            defaults.append((name, default))
            add_input(name, tensor_type(*widened.get(name, weight.facts.info)))
        elif is_state:
            raise _unfit_state(name, "the init net computes its first value")
        elif constant is not None and constant.get("name") != name:
            named = ConstantOp.of(constant.value, name)
            stamp(named, constant)
            blobs[name] = b.wrap(b.add_outermost(named).result)

    converter = NetConverter(b, lazy=False)
    results = converter.run(main.body.block, [blobs.get(name) for name in names])
    blockers = converter.blockers
    for name, result in zip(outputs, results):
        if not isinstance(result, Value):
            blockers += result.blockers if result else [Blocker(f"nothing writes the output '{name}'")]
    if blockers:
        raise CompileError(*dict.fromkeys(blockers))
    before = dict(widened)
    for name, _ in defaults:
        old, new = present(blobs[name]).facts.info, present(results[outputs.index(name)]).facts.info
        if old.dtype is not new.dtype or old.join(new).shape is None:
            raise _unfit_state(name, f"it goes from {old} to {new}")
        if old.join(new) != old:
            widened[name] = old.join(new)
    if widened != before:
        return None
    values = [present(result).ssa for result in results]
    body.add_ops(b.take())
    function = program.new_function("main", body, values)
    erase_unused(function, lambda op: isinstance(op, (OnnxOp, ConstantOp)))
    program.put(function, "inputs", inputs)
    program.put(function, "outputs", [f"{name}.next" if name in inputs else name for name in outputs])
    program.put(function, "states", [name for name in inputs if name in outputs])
    program.put(function, "defaults", defaults)
    require_written(function, outputs, converter.fillers)
    lower_checks(function)
    erase_unused(function, lambda op: isinstance(op, UnrealizedConversionCastOp))
    return function


def _default(weight: Value) -> Attribute | None:
    """The value of a constant, or of a fill that was too large to store."""
    op, shape = weight.ssa.owner, weight.facts.static_shape
    if isinstance(op, ConstantOp):
        return op.value
    fill = producer(weight.ssa, "Expand")
    element = fill and data_of(fill.operands[0])
    if element is None or shape is None or math.prod(shape) * weight.dtype.itemsize > MAX_FILL_BYTES:
        return None
    return DenseAttr.of(np.broadcast_to(element.read(), shape))


def _unfit_state(name: str, fault: str) -> CompileError:
    return CompileError(
        f"the net overwrites the weight '{name}' for its next run, but {fault}; "
        f"give it a spec, as in --input '{name}:f32[...]', and list it in external_output to carry it over"
    )


def _run_init(b: StampingBuilder, init: FuncOp) -> dict[str, Blob]:
    missing = [
        Failed((Blocker(f"the init net reads '{name}', which nothing writes; is it the predict net?"),))
        for name in program.input_names(init)
    ]
    return dict(zip(program.output_names(init), NetConverter(b, lazy=True).run(init.body.block, missing)))


def _frozen(b: StampingBuilder, spec: Spec, filled: Blob) -> Value:
    """A literal has the element type of the blob's fill, or else is bool, i64 or f32."""
    try:
        value = b.constant(spec.value)
    except (ValueError, CompileError):
        raise CompileError(
            f"the blob '{spec.name}' can be frozen only to a number, a bool or a list"
        ) from None
    if not isinstance(filled, Value) or DType.BOOL in (value.dtype, filled.dtype):
        return value
    value = b.constant(spec.value, filled.dtype)
    return b.expand(value, b.Shape(filled)) if value.rank == 0 else value
