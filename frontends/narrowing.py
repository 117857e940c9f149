"""Applies input specs to a model whose inputs have types already, as those of an ONNX model do."""

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, BlockArgument
from xdsl.rewriter import Rewriter

from ..dialects import onnx
from ..ir import program, wildcards
from ..ir.equations import solve
from ..ir.sizes import Dim, Expr, evaluate, symbol, symbols
from ..ir.specs import Spec
from ..ir.tensors import DenseAttr, tensor_data
from ..ir.types import TensorInfo, shape_in, tensor_info, tensor_type
from ..support.diagnostics import CompileError
from ..support.dtypes import Kind
from .onnx.derived_shapes import derive_shapes


def narrow_inputs(module: ModuleOp, specs: list[Spec]) -> None:
    """Fix or rename symbols throughout, and freeze inputs. A spec that contradicts the model is refused."""
    main = program.main_function(module)
    arguments = dict(zip(program.input_names(main), main.body.block.args))
    defaults = program.pairs(main, "defaults")
    bound = _bind(specs, list(arguments), [name for name in arguments if name not in defaults])
    for state in program.names(main, "states"):
        if state in bound and bound[state].info is None:
            raise CompileError(f"{state} is state by now; freeze it when converting the original model")
    wanted = {name: _wanted(name, spec, arguments[name]) for name, spec in bound.items()}
    sizes = _sizes(bound, arguments, wanted)
    if onnx.IR_VERSION in module.attributes:
        _keep_apart(module, sizes, [spec.info for spec in bound.values() if spec.info])
    _substitute(main, sizes)
    if sizes:
        for note in (program.EQUAL_SIZES, program.POSITIVE_SIZES):
            program.put(module, note, None)  # It speaks of the old symbols.

    block = main.body.block
    arguments = dict(zip(arguments, block.args))
    covers_all = all(name in bound or name in defaults for name in arguments)
    order = list({**bound, **arguments} if covers_all else arguments)
    for name in order:
        old, given = arguments[name], wanted.get(name)
        if isinstance(given, DenseAttr):
            constant = onnx.ConstantOp.of(given, name)
            assert block.first_op is not None
            block.insert_op_before(constant, block.first_op)
            old.replace_all_uses_with(constant.result)
        else:
            new = block.insert_arg(old.type if given is None else _filled(given, old.type), len(block.args))
            new.name_hint = old.name_hint
            old.replace_all_uses_with(new)
        block.erase_arg(old)
    kept = [name for name in order if not isinstance(wanted.get(name), DenseAttr)]
    program.put(main, "inputs", kept)
    if renamed := dict(zip(arguments, program.names(module, program.INPUT_NAMES))):  # They go by position.
        program.put(module, program.INPUT_NAMES, [renamed.get(name, name) for name in kept])
    program.put(
        main, "defaults", [each for each in defaults.items() if each[0] in kept and _fits(each, wanted)]
    )
    program.update_signature(main)
    if onnx.IR_VERSION in module.attributes:
        derive_shapes(module)


def _keep_apart(module: ModuleOp, sizes: dict[str, Dim], given: list[TensorInfo]) -> None:
    """An axis that no spec describes equals no other, even if a spec happens to use its name."""

    def symbols_in(infos: list[TensorInfo | None]) -> set[str]:
        dims = (dim for info in infos if info for dim in info.shape or ())
        return {name for dim in dims for name in symbols(dim)}

    own = symbols_in([tensor_info(type) for type in program.main_function(module).body.block.arg_types])
    used = symbols_in([*given])
    spelling = {
        name: old for name, old in program.pairs(module, onnx.AXIS_NAMES).items() if name not in sizes
    }
    for name in sorted(used & (own - sizes.keys())):
        fresh = name
        while fresh in {*own, *used, *spelling}:
            fresh += "_"
        sizes[name], spelling[fresh] = symbol(fresh), spelling.pop(name, name)
    program.put(module, onnx.AXIS_NAMES, [*spelling.items(), *((name, name) for name in sorted(used))])


def _bind(specs: list[Spec], names: list[str], required: list[str]) -> dict[str, Spec]:
    specs = wildcards.expand(specs, required, names)
    named = {spec.name for spec in specs}
    in_order = (name for name in dict.fromkeys([*required, *names]) if name not in named)
    bound: dict[str, Spec] = {}
    for spec in specs:
        name = spec.name or next(in_order, "")
        if name not in names or name in bound:
            problem = "repeats an earlier one" if name in bound else "matches no input"
            raise CompileError(f"the spec '{spec}' {problem}; the inputs are: {', '.join(names)}")
        bound[name] = spec
    return bound


def _contradiction(name: str, spec: Spec, argument: BlockArgument) -> CompileError:
    known = tensor_info(argument.type) or argument.type
    return CompileError(f"the spec '{spec}' contradicts the model, where {name} is {known}")


def _sizes(
    bound: dict[str, Spec], arguments: dict[str, BlockArgument], wanted: dict[str, TensorInfo | DenseAttr]
) -> dict[str, Dim]:
    """What the specs make of the model's symbols."""
    equations: list[tuple[Dim, Dim]] = []
    sizes: dict[str, Dim] | None = {}
    for name, given in wanted.items():
        shape = given.data.shape if isinstance(given, DenseAttr) else given.shape
        equations += zip(shape_in(arguments[name].type) or (), shape or ())
        if (sizes := solve(equations)) is None:
            raise _contradiction(name, bound[name], arguments[name])
    for old, new in equations:
        if new not in (None, old) and (unsettled := symbols(old) - sizes.keys()):
            raise CompileError(
                f"the specs make {new} of the model's size {old}, which leaves {min(unsettled)} open; "
                "give specs for the other inputs too, or convert the original model"
            )
    return sizes


def _wanted(name: str, spec: Spec, argument: BlockArgument) -> TensorInfo | DenseAttr:
    """What the spec makes of the input."""
    known, contradiction = tensor_info(argument.type), _contradiction(name, spec, argument)
    if known is None:
        raise contradiction
    frozen = None if spec.info else _frozen(spec.value, known, contradiction)
    dtype, shape = spec.info or (known.dtype, frozen.data.shape if frozen else ())
    shape = shape or ()
    if dtype is not known.dtype or (known.shape is not None and len(known.shape) != len(shape)):
        raise contradiction
    return frozen or TensorInfo(dtype, shape)


def _frozen(value: object, known: TensorInfo, contradiction: CompileError) -> DenseAttr:
    try:
        given = np.array(value)
        array = np.array(value, known.dtype.numpy)
    except (TypeError, ValueError, OverflowError):
        raise contradiction from None
    if given.dtype.kind not in "bif" or (known.dtype.kind < Kind.FLOAT and (array != given).any()):
        raise contradiction
    one_element = known.shape and not array.ndim and all(size == 1 for size in known.shape)
    return DenseAttr.of(array.reshape([1] * len(known.shape or ())) if one_element else array)


def _filled(given: TensorInfo, old: Attribute) -> Attribute:
    """The given type, with the old size where the spec has a `?`."""
    known, shape = tensor_info(old), given.shape or ()
    old_shape = (known and known.shape) or shape
    return tensor_type(given.dtype, tuple(was if new is None else new for was, new in zip(old_shape, shape)))


def _fits(default: tuple[str, Attribute], wanted: dict[str, TensorInfo | DenseAttr]) -> bool:
    given, data = wanted.get(default[0]), tensor_data(default[1])
    if not isinstance(given, TensorInfo) or data is None:
        return True
    return all(size == has or not isinstance(size, int) for size, has in zip(given.shape or (), data.shape))


def _substitute(function: FuncOp, sizes: dict[str, Dim]) -> None:
    def substituted(type: Attribute) -> Attribute:
        if isinstance(type, (onnx.SequenceType, onnx.OptionalType)):
            return type.new([substituted(type.element)])
        if (info := tensor_info(type)) is None or info.shape is None:
            return type
        shape = tuple(evaluate(dim.text, sizes) if isinstance(dim, Expr) else dim for dim in info.shape)
        return type if shape == info.shape else tensor_type(info.dtype, shape)

    for op in function.walk():
        arguments = [each for region in op.regions for block in region.blocks for each in block.args]
        for value in (*op.results, *arguments):
            if (new := substituted(value.type)) is not value.type:
                Rewriter.replace_value_with_new_type(value, new)
