"""The specs to try, the likelier first."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import SSAValue

from ...analysis.usual_float import usual_float
from ...dialects import prim
from ...dialects.aten import AtenOp
from ...ir import program, types
from ...ir.sizes import symbol
from ...ir.specs import Spec, parse_spec
from ...ir.types import DictType, ListType, TensorInfo
from ...support.dtypes import DType

Guess: TypeAlias = tuple[Spec, ...]

_AXES = {
    2: ("batch", "SIZE"),
    3: ("batch", "length", "SIZE"),
    4: ("batch", "channels", "height", "width"),
    5: ("batch", "channels", "depth", "height", "width"),
    1: ("SIZE",),
    0: (),
}
_INTEGERS = re.compile(r"(^|[_.])(ids?|idx|index|indices|tokens?|labels?|lengths?|lens?|offsets)\d*$")
_LENGTHS = re.compile(r"(^|[_.])(lengths?|lens?|offsets)\d*$")
_OTHER_LITERALS: dict[type, tuple[object, ...]] = {int: (0, 2), bool: (False,), str: ("nearest", "mean")}
_READ_AS = {"aten.Bool.Tensor": DType.BOOL, "aten.Int.Tensor": DType.I64}
_PASSED_AS = {"mask": DType.BOOL, "condition": DType.BOOL, "indices": DType.I64, "index": DType.I64}
_VIEWS = ("slice", "select", "unsqueeze", "squeeze", "view", "reshape", "expand", "transpose", "bitwise_not")
_MOST_MEMBERS = 16


def first_guesses(module: ModuleOp, asked: Sequence[str]) -> Iterator[Guess]:
    """For each rank, all tensors with it, except that integers seldom have many axes."""
    main = program.main_function(module)
    arguments = dict(zip(program.input_names(main), main.body.block.args))
    specs = [x for text in asked for x in _members(parse_spec(text), arguments)]
    usual = usual_float(module)
    dtypes = [
        next(_dtypes_by_use(arguments.get(x.name)), DType.I64 if _INTEGERS.search(x.name) else usual)
        for x in specs
    ]
    limits = [
        1 if _LENGTHS.search(x.name) else 2 if dtype is DType.I64 else max(_AXES)
        for x, dtype in zip(specs, dtypes)
    ]
    for rank in _AXES:
        yield tuple(_typed(specs, i, dtype, min(rank, limits[i])) for i, dtype in enumerate(dtypes))


def _dtypes_by_use(value: SSAValue | None) -> Iterator[DType]:
    """A trial cannot tell these, since a lowering takes floats for a mask or a flag too."""
    for use in value.uses if value else ():
        if not isinstance(op := use.operation, AtenOp):
            continue
        role = next((name for name, position in op.schema.positions.items() if position == use.index), "")
        if dtype := _READ_AS.get(op.name) or _PASSED_AS.get(role):
            yield dtype
        elif use.index == 0 and op.schema.base_name.removeprefix("aten.") in _VIEWS:
            yield from _dtypes_by_use(op.results[0])


def neighbours(guess: Guess) -> Iterator[Guess]:
    """With one input changed."""
    infos = {i: spec.info for i, spec in enumerate(guess) if spec.info}
    floats = [info.dtype for info in infos.values() if info.dtype.is_float][:1] or [DType.F32]
    changes = [(i, dtype, len(guess[i].shape)) for dtype in (DType.I64, *floats, DType.BOOL) for i in infos]
    changes += [(i, info.dtype, rank) for rank in (1, *_AXES) for i, info in infos.items()]
    yield from with_other_literals(guess)
    yield from ((*guess[:i], _typed(guess, i, dtype, rank), *guess[i + 1 :]) for i, dtype, rank in changes)


def with_other_literals(guess: Guess) -> Iterator[Guess]:
    for i, spec in enumerate(guess):
        for value in _OTHER_LITERALS.get(spec.value.__class__, ()):
            yield (*guess[:i], Spec(spec.name, None, value), *guess[i + 1 :])


def batched(guess: Guess) -> Iterator[Guess]:
    """With one more axis on all floats, or on one."""
    infos = {i: x.info for i, x in enumerate(guess) if x.info and x.info.dtype.is_float}
    wider = {
        i: _typed(guess, i, info.dtype, rank)
        for i, info in infos.items()
        if (rank := len(guess[i].shape) + 1) in _AXES
    }
    for chosen in (wider, *({i: spec} for i, spec in wider.items())):
        yield tuple(chosen.get(i, spec) for i, spec in enumerate(guess))


def _typed(specs: Sequence[Spec], index: int, dtype: DType, rank: int) -> Spec:
    """With symbols of its own, since equal ones would be a promise."""
    if specs[index].info is None:
        return specs[index]
    number = sum(spec.info is not None for spec in specs[: index + 1])
    shape = tuple(symbol(axis + str(number) * (number > 1)) for axis in _AXES[rank])
    return Spec(specs[index].name, TensorInfo(dtype, shape))


def _members(spec: Spec, arguments: Mapping[str, SSAValue]) -> list[Spec]:
    """A refusal asks for `xs.0`, `batch.KEY` or `mode='text'`. The code tells what it reads."""
    name, _, label = spec.name.partition(".")
    if name not in arguments:
        return [spec]
    type, rest = arguments[name].type, "".join(label.partition(".")[1:])
    users = [use.operation for use in arguments[name].uses]
    reading = (op for op in users if op.name.startswith(("aten.__getitem__", "aten.eq", "aten.ne")))
    keys = [x for op in reading for x in map(prim.constant_of, op.operands) if isinstance(x, int | str)]
    labels: Sequence[object] = ()
    if type == types.STR and keys:
        return [Spec(name, None, min(keys))]
    if isinstance(type, DictType):
        labels = sorted(set(keys))
    elif isinstance(type, ListType) and label:
        lengths = [max(key + 1, -key) for key in keys if isinstance(key, int)]
        lengths += [len(op.results) for op in users if isinstance(op, prim.UnpackOp)]
        labels = range(min(max(lengths, default=1), _MOST_MEMBERS))
    return [Spec(f"{name}.{each}{rest}", spec.info, spec.value) for each in labels] or [spec]
