"""The floats of a function, in groups that must have one element type. Casts can go between any two."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Operation, SSAValue, Use

from ....dialects import onnx
from ....dialects.onnx.builder.inference import signature
from ....dialects.onnx.matching import data_of, is_absent, number_of
from ....ir.op import Op, terminator
from ....ir.rewriting import ops_below
from ....ir.tensors import TensorData
from ....ir.types import dtype_of, tensor_info
from ....support.dtypes import DType
from .operators import EXACT, EXACT_OPERANDS, JOIN, MEASURES, PORT

_Part = tuple[Sequence[Use], Sequence[SSAValue]]
_CONTAINERS = (onnx.SequenceType, onnx.OptionalType)
_F32_ROUNDING = 2.0**-24


def float_in(type: Attribute) -> DType | None:
    """The element type of a tensor, sequence or optional of floats."""
    while isinstance(type, _CONTAINERS):
        type = type.element
    info = tensor_info(type)
    return info.dtype if info and info.dtype.is_float else None


def read_by(use: Use) -> SSAValue:
    return use.operation.operands[use.index]


@dataclass(eq=False)
class Group:
    """Most are the float operands and results of one op."""

    op: Operation
    op_type: str
    dtype: DType
    """The one that it has so far."""
    reads: list[Use]
    values: list[SSAValue]
    is_frozen: bool = False
    """It keeps its type."""
    is_exact: bool = False
    """It needs all the digits that it has."""
    is_carried: bool = False
    """It goes round a loop, or from call to call."""
    ports: list["Group"] = field(default_factory=list["Group"])
    """The inputs and outputs that it has swallowed, since no cast can stand between."""

    @property
    def operands(self) -> list[SSAValue]:
        return [read_by(use) for use in self.reads]

    @property
    def data(self) -> TensorData | None:
        return data_of(self.values[0]) if self.op_type == "Constant" else None


class Groups(list[Group]):
    """In the order of the program."""

    def __init__(self, function: FuncOp, is_exempt: Callable[[Operation], bool]) -> None:
        body, self.opset = function.body.block, onnx.opset_of(function)
        self.inputs = _groups(function, PORT, [([], [argument]) for argument in body.args])
        self.outputs = _groups(function, PORT, [([use], []) for use in _uses(terminator(body))])
        self.known: set[SSAValue] = set()
        """The values that follow from constants alone."""
        found = list(self.inputs)
        converging = {inner for op in ops_below(function) if _converges_in_f64(op) for inner in op.walk()}
        for op in ops_below(function):
            if isinstance(op, Op) and not isinstance(op, onnx.YieldOp):
                is_frozen = _is_obscure(op) or (op.__class__ is not onnx.ConstantOp and is_exempt(op))
                for group in _joins(op) if op.regions else self._groups_of(op):
                    group.is_frozen |= is_frozen or (op in converging and group.dtype is DType.F64)
                    found.append(group)
                if not op.regions and self.known.issuperset(op.operands) and "Random" not in op.name:
                    self.known.update(op.results)
        super().__init__(_merged([*found, *self.outputs]))
        self.place = {group: place for place, group in enumerate(self)}
        self.of_value = {value: group for group in self for value in group.values}
        self.of_use = {(use.operation, use.index): group for group in self for use in group.reads}

    def sources(self, group: Group) -> list[Group]:
        return [self.of_value[value] for value in group.operands]

    def readers(self, group: Group) -> list[Group]:
        found = (self.of_use.get((use.operation, use.index)) for x in group.values for use in x.uses)
        return [reader for reader in found if reader is not None and reader is not group]

    def is_known(self, group: Group) -> bool:
        return bool(group.values) and self.known.issuperset(group.values)

    def _groups_of(self, op: Op) -> Iterator[Group]:
        op_type = "Identity" if onnx.is_declaration(op) else op.name.removeprefix("onnx.")
        reads = [use for use in _uses(op) if float_in(read_by(use).type) and op_type not in MEASURES]
        values = [value for value in op.results if float_in(value.type)]
        if op_type in ("Custom", "BitCast"):
            yield from _groups(op, op_type, _each_alone(reads, values))
            return
        if op_type == "CastLike" and len(reads) > len(values):  # Its first operand is converted anyway.
            yield from _groups(op, "Identity", [(reads[:1], [])])
            reads = reads[1:]
        main = next((float_in(x.type) for x in (*values, *map(read_by, reads))), None)
        apart = [use for use in reads if op_type != "Cast" and self._stands_apart(op_type, use, main)]
        for group in _groups(op, op_type, [([use], []) for use in apart]):
            group.op_type, group.is_exact = "", True
            yield group
        own = [x for x in values if float_in(x.type) is main and not self._is_statistic(op_type, x)]
        for group in _groups(op, "", [([], [x]) for x in values if x not in own]):
            group.is_frozen = True
            yield group
        for group in _groups(op, op_type, [([use for use in reads if use not in apart], own)]):
            to_integer = op_type == "Cast" and not own and dtype_of(op.result) is not DType.BOOL
            group.is_exact = op_type in EXACT or to_integer
            yield group

    def _stands_apart(self, op_type: str, use: Use, main: DType | None) -> bool:
        formal = signature(op_type, self.opset)
        parameter = formal.input(use.index)
        shares_type = use.index and parameter.variable == formal.input(0).variable
        is_exact = use.index in EXACT_OPERANDS.get(op_type, ()) and not shares_type
        is_fixed = len(parameter.dtypes) == 1 and parameter.variable != formal.output(0).variable
        return is_exact or is_fixed or float_in(read_by(use).type) is not main

    def _is_statistic(self, op_type: str, value: SSAValue) -> bool:
        """A further result with a type of its own, as the mean that a norm has found."""
        position = getattr(value, "index", 0)
        return position > 0 and op_type in ("LayerNormalization", "DynamicQuantizeLinear")


def _uses(op: Operation) -> list[Use]:
    return [Use(op, position) for position in range(len(op.operands))]


def _each_alone(reads: Sequence[Use], values: Sequence[SSAValue]) -> list[_Part]:
    return [*(([use], ()) for use in reads), *(((), [value]) for value in values)]


def _groups(op: Operation, op_type: str, parts: Iterable[_Part]) -> list[Group]:
    """One for each part that has floats. A part with a type that we do not know keeps its others."""
    found: list[Group] = []
    for reads, values in parts:
        dtypes = [float_in(x.type) for x in (*values, *map(read_by, reads)) if not is_absent(x)]
        if dtype := next(filter(None, dtypes), None):
            reads = [use for use in reads if float_in(read_by(use).type)]
            values = [value for value in values if float_in(value.type)]
            found.append(Group(op, op_type, dtype, reads, values, is_frozen=None in dtypes))
    return found


def _is_obscure(op: Operation) -> bool:
    """Whether we cannot tell what a change of its types would do."""
    if op.name == "onnx.BitCast" or (isinstance(op, onnx.CustomOp) and not onnx.is_declaration(op)):
        return True
    types = (value.type for value in (*op.operands, *op.results))
    if not op.regions and any(isinstance(type, onnx.OpaqueType) for type in types):
        return True
    outer = op.parent_op()
    while outer is not None and not isinstance(outer, onnx.CustomOp):
        outer = outer.parent_op()
    return outer is not None


def _converges_in_f64(op: Operation) -> bool:
    """A loop that may end early, and holds a tolerance that f32 could never meet."""
    if not isinstance(op, onnx.LoopOp):
        return False
    body = op.blocks[0]
    if (going := terminator(body).operands[0]) is body.args[1] or number_of(going) is not None:
        return False
    read = (x for inner in ops_below(op) for x in inner.operands if dtype_of(x) is DType.F64)
    return any(0 < abs(number_of(x) or 0) < _F32_ROUNDING for x in read)


def _joins(op: Op) -> list[Group]:
    operands, results = _uses(op), list[SSAValue](op.results)
    ends = [_uses(terminator(block)) for block in op.blocks]
    if isinstance(op, onnx.IfOp):
        return _groups(op, JOIN, [([*sides], [result]) for result, *sides in zip(results, *ends)])
    arguments = [argument for block in op.blocks for argument in block.args]
    if isinstance(op, onnx.CustomOp):
        return _groups(op, "Custom", _each_alone([*operands, *chain(*ends)], [*arguments, *results]))
    (yields,) = ends
    if isinstance(op, onnx.LoopOp):
        operands, arguments, yields = operands[2:], arguments[2:], yields[1:]
    count = 0 if op.name == "onnx.SequenceMap" else len(operands) - op.get("num_scan_inputs", 0)
    carried = _groups(
        op, JOIN, [([operands[i], yields[i]], [arguments[i], results[i]]) for i in range(count)]
    )
    for group in carried:
        group.is_carried = True
    others = zip((*operands[count:], *yields[count:]), (*arguments[count:], *results[count:]))
    return carried + _groups(op, JOIN, [([use], [value]) for use, value in others])


def _merged(groups: Sequence[Group]) -> list[Group]:
    """A sequence or an optional cannot be cast, so all that touch it become one group."""
    leader: dict[Group, Group] = {}
    first_to_touch: dict[SSAValue, Group] = {}

    def find(group: Group) -> Group:
        while leader.setdefault(group, group) is not group:
            group = leader[group]
        return group

    for group in groups:
        for value in (*group.operands, *group.values):
            if isinstance(value.type, _CONTAINERS):
                leader[find(group)] = find(first_to_touch.setdefault(value, group))
    merged: dict[Group, Group] = {}
    for group in groups:
        if group not in leader:
            merged[group] = group
            continue
        whole = merged.setdefault(find(group), Group(group.op, JOIN, group.dtype, [], []))
        whole.reads += group.reads
        whole.values += group.values
        whole.is_frozen |= group.is_frozen
        whole.is_carried |= group.is_carried
        whole.ports += [group] * (group.op_type == PORT)
    return list(merged.values())
