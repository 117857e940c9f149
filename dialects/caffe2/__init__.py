"""The caffe2 dialect. A net is a function: `main`, and `init` for the net that fills its weights.

The attribute `caffe2.form` of the function says which of two forms its ops have.

"blobs" is the net as it is written. Ops assign to names, and have neither operands nor results:

    caffe2.FC ["x", "w", "b"] -> ["y"] {axis = 1}

"ssa" has values. The function's `inputs` are data and weights alike, and `caffe2.outputs` is only a hint:

    %y = caffe2.FC(%x, %w, %b) {axis = 1, caffe2.outputs = ["y"]} : !caffe2.blob

An argument is an attribute, and one that holds a net is a region, listed in `caffe2.nets`. The net's own
fields are attributes of the function, or of the `caffe2.yield` that ends the region. Fields that mean
nothing to us, such as `engine`, are kept as protobuf text in `caffe2.rest`.
"""

from collections.abc import Mapping
from functools import cache
from typing import Any

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Block, Dialect, Operation, OpTraits, ParametrizedAttribute, TypeAttribute
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import IsTerminator

from ...ir import program
from ...ir.literals import from_attribute, parse_literal, print_literal, to_attribute
from ...ir.op import Op, require, terminator, yielded
from ...ir.positions import pinned_position
from ...ir.scopes import SCOPE, blocker_at, scope_of, source_of
from ...ir.unpacked import UnpackedAttr
from ...support.diagnostics import Blocker, BlockerKind, CompileError

INIT = "init"
FORM, BLOBS, SSA = "caffe2.form", "blobs", "ssa"

INPUTS, OUTPUTS = "caffe2.inputs", "caffe2.outputs"
EXTERNAL_INPUT, EXTERNAL_OUTPUT = "external_input", "external_output"
NAME = "caffe2.name"
TYPE = "caffe2.type"
NETS = "caffe2.nets"
REST = "caffe2.rest"
ODD_ARGUMENTS = "caffe2.odd_arguments"
"""Protobuf text of the arguments that no attribute can hold: tensors, lists of nets, a name given twice."""
IN_PLACE = "caffe2.in_place"
"""In SSA form, for each result the operand that Caffe2 may need it to overwrite, or -1."""
OVERWRITTEN = "caffe2.overwritten"
"""On a net in SSA form: the weights that it returns only because it overwrites them for its next run."""

UNSET_FILL = "torchdown.unset"
"""The name of the empty fill that stands for `caffe2.unset` in a NetDef."""

_ESCAPE = "arg."

OP_TYPES = frozenset(
    """
    Abs Acos Add AffineChannel Alias And ArgMax ArgMin Asin AsyncIf Atan AveragePool AveragePool1D
    AveragePool2D AveragePool3D BatchGather BatchMatMul BitwiseAnd BitwiseOr BitwiseXor Cast Ceil
    ChannelShuffle Clip ColwiseMax Concat Conditional ConstantFill Conv Conv1D Conv2D Conv3D ConvTranspose
    Copy CopyCPUToGPU CopyFromCPUInput CopyGPUToCPU Cos Cosh CosineSimilarity CreateScope Cube DepthConcat
    DepthSplit Div Do DotProduct Dropout EQ ElementwiseLinear Elu EnsureCPUOutput EnsureDense Erf Exp Expand
    ExpandDims FC FCTransposed Flatten FlattenToVec FloatToHalf Floor GE GT Gather GaussianFill Gelu
    GivenTensorBoolFill GivenTensorByteStringToUInt8Fill GivenTensorDoubleFill GivenTensorFill
    GivenTensorInt16Fill GivenTensorInt64Fill GivenTensorIntFill Glu GroupNorm HalfToFloat HardSigmoid If
    InstanceNorm IsNaN L1Distance LE LRN LT LayerNorm LeakyRelu LengthsMax LengthsMean LengthsSum
    LengthsWeightedSum Log Logit LpNorm MSRAFill MatMul Max MaxPool MaxPool1D MaxPool2D MaxPool3D Mean
    MergeDim Min Mish Mod Mul NCHW2NHWC NE NHWC2NCHW Negative Normalize NormalizeL1 Not OneHot Or PRelu
    PadImage Pow PrependDim Print Range Reciprocal ReduceBackMax ReduceBackMean ReduceBackSum ReduceFrontMax
    ReduceFrontMean ReduceFrontSum ReduceL1 ReduceL2 ReduceMax ReduceMean ReduceMin ReduceSum Relu ReluN
    ReplaceNaN Reshape ResizeLike ResizeNearest RoIAlign RowwiseMax Rsqrt Scale Selu Shape Sigmoid Sign Sin
    Sinh Size Slice Softmax Softplus Softsign SparseLengthsMean SparseLengthsSum SparseLengthsWeightedSum
    SpatialBN Split Sqr Sqrt SquaredL2Distance Squeeze StopGradient Sub Sum SumElements SumElementsInt SumInt
    SumSqrElements Swish Tan Tanh ThresholdedRelu Tile TopK Transpose UniformFill UniformIntFill
    UpsampleBilinear WeightedSum Where While XavierFill Xor
    """.split()  # noqa: SIM905
)
"""The operators that have an op of their own. Any other is a `caffe2.Custom`."""


@irdl_attr_definition
class BlobType(ParametrizedAttribute, TypeAttribute):
    """A net says nothing of its values' types."""

    name = "caffe2.blob"


BLOB = BlobType()


def attribute_name(argument: str) -> str:
    """Attributes with a dot in their name are ours, as is the scope, so such arguments get a prefix."""
    return _ESCAPE + argument if argument in (SCOPE, "") or "." in argument else argument


class YieldOp(Op):
    """Ends a subnet."""

    name = "caffe2.yield"
    traits = OpTraits(lambda: (IsTerminator(),))

    def check(self) -> None:
        self.require_counts(None, 0)


class UnsetOp(Op):
    """The value of a blob that nothing has written yet, on a path that passes it on without reading it."""

    name = "caffe2.unset"

    def check(self) -> None:
        self.require_counts(0, 1)


class NetOp(Op):
    """An operator of a net."""

    @property
    def op_type(self) -> str:
        return self.name.removeprefix("caffe2.")

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.get(INPUTS, ())

    @property
    def outputs(self) -> tuple[str, ...]:
        return self.get(OUTPUTS, ())

    @property
    def arguments(self) -> dict[str, Any]:
        """A long list of numbers is a tensor attribute."""
        return {
            name.removeprefix(_ESCAPE): from_attribute(value)
            for name, value in self.attributes.items()
            if attribute_name(name.removeprefix(_ESCAPE)) == name
        }

    @property
    def subnets(self) -> dict[str, Block]:
        return dict(zip(self.get(NETS, ()), self.blocks))

    @property
    def place(self) -> tuple[str, str, str, str]:
        return f"caffe2.{self.op_type}", scope_of(self), source_of(self), pinned_position(self)

    def blocker(self, message: str, kind: BlockerKind = BlockerKind.UNSUPPORTED) -> Blocker:
        return CompileError(message, kind=kind).at(*self.place).blockers[0]

    def refusal(self, message: str) -> CompileError:
        return CompileError(self.blocker(message))

    def check(self) -> None:
        for name in (INPUTS, OUTPUTS, NETS):
            names = self.get(name, ())
            listed = names.__class__ is tuple and all(isinstance(each, str) for each in names)
            require(listed, f"{name} must be a list of strings")
        self.require_counts(None, None, regions=len(set(self.get(NETS, ()))))
        for block in self.blocks:
            require(isinstance(block.last_op, YieldOp), "a subnet must end in caffe2.yield")
        if INPUTS in self.attributes:
            self.require_counts(0, 0, len(self.regions))
        else:
            require(len(self.outputs) in (0, len(self.results)), f"{OUTPUTS} must name every result")
            self.check_ssa()

    def check_ssa(self) -> None:
        require(not self.regions, "only If, AsyncIf and While have subnets in SSA form")
        places = self.get(IN_PLACE, (-1,) * len(self.results))
        fits = places.__class__ is tuple and len(places) == len(self.results)
        allowed = range(-1, len(self.operands))
        fits = fits and all(isinstance(place, int) and place in allowed for place in places)
        require(fits, f"{IN_PLACE} must give an operand's position, or -1, for every result")

    @classmethod
    def parse_head(cls, parser: Parser) -> dict[str, Attribute]:
        inputs = parser.parse_optional_comma_separated_list(parser.Delimiter.SQUARE, parser.parse_str_literal)
        if inputs is None:
            return {}
        parser.parse_punctuation("->")
        return {INPUTS: to_attribute(inputs), OUTPUTS: parse_literal(parser)}

    def print_head(self, printer: Printer) -> Mapping[str, Attribute]:
        if INPUTS not in self.attributes:
            return super().print_head(printer)
        rest = dict(self.attributes)
        for separator, name in ((" ", INPUTS), (" -> ", OUTPUTS)):
            printer.print_string(separator)
            print_literal(printer, rest.pop(name, to_attribute([])))
        return rest


class IfOp(NetOp):
    """In SSA form it takes the condition, then the arguments of both subnets, which yield its results."""

    name = "caffe2.If"
    NETS = ("then_net", "else_net")

    def check_ssa(self) -> None:
        require(self.get(NETS) == self.NETS and self.operands, "expected a condition, then_net and else_net")
        _check_subnets(self, len(self.operands) - 1)


class AsyncIfOp(IfOp):
    name = "caffe2.AsyncIf"


class WhileOp(NetOp):
    """In SSA form it takes the carried values, of which the first is the condition, then those it only reads.

    Each subnet takes all of these, and yields the carried ones. They are the results too.
    """

    name = "caffe2.While"
    NETS = ("loop_net", "cond_net")

    def check_ssa(self) -> None:
        require(self.get(NETS) in (self.NETS, self.NETS[:1]), "expected loop_net, and perhaps cond_net")
        require(0 < len(self.results) <= len(self.operands), "every result needs a first value")
        _check_subnets(self, len(self.operands))


def _check_subnets(op: NetOp, arguments: int) -> None:
    for block in op.blocks:
        fits = (len(block.args), len(yielded(block))) == (arguments, len(op.results))
        require(fits, f"each subnet must take {arguments} arguments, and yield one value per result")
        closed = all(block.is_ancestor(value.owner) for inner in block.ops for value in inner.operands)
        require(closed, "a subnet may read outer values only through its arguments")


class CustomOp(NetOp):
    """The operator `caffe2.type`."""

    name = "caffe2.Custom"

    @property
    def op_type(self) -> str:
        return self.get(TYPE)

    def check(self) -> None:
        self.require_text(TYPE)
        super().check()


_WRITTEN_OUT = {op.name: op for op in (IfOp, AsyncIfOp, WhileOp)}


@cache
def op_class(op_type: str) -> type[NetOp]:
    name = f"caffe2.{op_type}"
    if op_type not in OP_TYPES:
        return CustomOp
    return _WRITTEN_OUT.get(name) or type(op_type, (NetOp,), {"name": name})


def nets(module: ModuleOp, form: str | None = None) -> list[FuncOp]:
    """The functions that are nets, or those of them that have a form."""
    wanted = (form,) if form else (BLOBS, SSA)
    return [function for function in program.functions(module) if program.get(function, FORM) in wanted]


def is_init(function: Operation) -> bool:
    return isinstance(function, FuncOp) and function.sym_name.data == INIT and FORM in function.attributes


def operators(block: Block, form: str) -> list[NetOp]:
    """The operators of a net or subnet. Refuses ops that do not belong in a net of this form."""
    found = [op for op in block.ops if op is not block.last_op]
    for op in found:
        fits = (INPUTS in op.attributes) == (form == BLOBS) if isinstance(op, NetOp) else False
        if not fits and not (form == SSA and isinstance(op, UnsetOp)):
            raise CompileError(blocker_at(op, f'does not belong in a Caffe2 net of the form "{form}"'))
    return [op for op in found if isinstance(op, NetOp)]


def header(block: Block) -> Operation:
    """The op that holds the fields of the net that `block` is."""
    owner = block.parent_op()
    return owner if isinstance(owner, FuncOp) else terminator(block)


@cache
def dialect() -> Dialect:
    ops = [YieldOp, UnsetOp, CustomOp, *map(op_class, sorted(OP_TYPES))]
    return Dialect("caffe2", [*ops], [BlobType, UnpackedAttr])
