"""Products, normalizations, and layers with a parameter for each channel."""

from ....dialects.onnx.builder import Value
from ....ir import sizes
from ....support.diagnostics import CompileError, invalid
from ..aten_to_onnx.calling import OnnxBuilder
from ..aten_to_onnx.linalg.products import linear
from ..aten_to_onnx.nn.layers import total, trailing
from ..aten_to_onnx.nn.normalization import batch_norm, group_norm, instance_norm, layer_norm
from ..aten_to_onnx.shape.views import flatten
from .converter_table import Arguments, as_matrix, converts, floats, from_nchw, is_filled, to_nchw

_SMALLEST_NORM = 1e-12


@converts("FC FCTransposed")
def fully_connected(b: OnnxBuilder, args: Arguments, x: Value, weight: Value, bias: Value) -> Value:
    axis, weight = x.axis(args.integer("axis", 1)), as_matrix(b, weight, args.integer("axis_w", 1))
    weight = weight if args.op_type == "FC" else b.permute(weight, [1, 0])
    bias = flatten(b, bias)
    if sizes.differ(bias.shape[0], weight.shape[0]):
        raise invalid(f"a bias of type {bias.facts.info} does not fit {weight.shape[0]} outputs")
    return linear(b, as_matrix(b, x, 1) if axis == 1 else flatten(b, x, axis), weight, bias)


def _swapped(b: OnnxBuilder, x: Value, wanted: bool) -> Value:
    return b.move_axis(x, -1, -2) if wanted and x.rank > 1 else x


@converts("MatMul")
def matmul(b: OnnxBuilder, args: Arguments, x: Value, y: Value) -> Value:
    x, y = as_matrix(b, x, args.integer("axis_a", 1)), as_matrix(b, y, args.integer("axis_b", 1))
    return b.MatMul(_swapped(b, x, args.flag("trans_a")), _swapped(b, y, args.flag("trans_b")))


@converts("BatchMatMul")
def batch_matmul(b: OnnxBuilder, args: Arguments, x: Value, y: Value) -> Value:
    args.flag("broadcast")  # Without it Caffe2 accepts less, but computes the same.
    product = b.MatMul(_swapped(b, x, args.flag("trans_a")), _swapped(b, y, args.flag("trans_b")))
    return product if product.rank else b.unsqueeze(product, [0])


@converts("DotProduct CosineSimilarity SquaredL2Distance L1Distance")
def compare_rows(b: OnnxBuilder, args: Arguments, x: Value, y: Value) -> Value:
    def row_sums(terms: Value) -> Value:
        return total(b, terms, range(1, terms.rank)) if terms.rank else b.unsqueeze(terms, [0])

    if args.op_type == "L1Distance":
        return row_sums(b.Abs(floats(x) - y))
    if args.op_type == "SquaredL2Distance":
        return row_sums((floats(x) - y) * (x - y)) * 0.5
    if args.op_type == "DotProduct":
        products = row_sums(floats(x) * y)  # Of empty rows, Caffe2 gives no product at all.
        return products if is_filled(x.shape[1:]) else b.slice(products, 0, 0, b.numel(x))
    first, second = (b.Max(row_sums(floats(each) * each), _SMALLEST_NORM) for each in (x, y))
    return row_sums(x * y) / b.Sqrt(first * second)


@converts("Softmax")
def softmax(b: OnnxBuilder, args: Arguments, x: Value) -> Value:
    """All the dimensions from `axis` on are normalized together."""
    axis = floats(x).axis(args.integer("axis", 1))
    spread = [each for each in range(axis, x.rank) if x.shape[each] != 1]
    if len(spread) < 2:
        return b.Softmax(x, axis=spread[0] if spread else axis)
    return b.refine_like(b.reshape(b.Softmax(as_matrix(b, x, axis), axis=1), b.Shape(x)), x)


@converts("ElementwiseLinear")
def elementwise_linear(b: OnnxBuilder, args: Arguments, x: Value, weight: Value, bias: Value) -> Value:
    shape = b.sizes(x)[x.axis(args.integer("axis", 1)) :]
    return x * b.reshape(weight, shape) + b.reshape(bias, shape)


def _per_channel(b: OnnxBuilder, args: Arguments, x: Value, vector: Value) -> Value:
    if x.rank < 2:
        raise invalid(f"expected a batch and channels, found {x.facts.info}")
    return trailing(b, flatten(b, vector), 0 if args.channels_last else x.rank - 2)


@converts("PRelu")
def prelu(b: OnnxBuilder, args: Arguments, x: Value, slope: Value) -> Value:
    return b.PRelu(floats(x), _per_channel(b, args, x, slope))


@converts("AffineChannel")
def affine_channel(b: OnnxBuilder, args: Arguments, x: Value, scale: Value, bias: Value) -> Value:
    channels = x.shape[-1 if args.channels_last else 1] if x.rank > 1 else None
    if any(sizes.differ(sizes.product(each.shape), channels) for each in (scale, bias)):
        raise invalid(f"needs a scale and a bias for each channel of {x.facts.info}")
    if x.rank > 1 and not all(sizes.same(sizes.product(each.shape), channels) for each in (scale, bias)):
        # Too few must fail, and not broadcast. An optimiser may turn a Gather into a Slice, which cannot.
        each_channel = b.arange(b.size(x, -1 if args.channels_last else 1))
        scale, bias = (b.GatherElements(flatten(b, each), each_channel) for each in (scale, bias))
    return x * _per_channel(b, args, x, scale) + _per_channel(b, args, x, bias)


@converts("ChannelShuffle")
def shuffle(b: OnnxBuilder, args: Arguments, x: Value) -> Value:
    args.ignore("kernel")  # Old versions wanted one, and never used it.
    return from_nchw(b, args, b.call("aten.channel_shuffle", to_nchw(b, args, x), _groups(args, 1)))


def _groups(args: Arguments, default: int) -> int:
    if (groups := args.integer("group", default)) < 1:
        raise invalid("its number of groups must be positive")
    return groups


@converts("SpatialBN")
def spatial_bn(
    b: OnnxBuilder, args: Arguments, x: Value, scale: Value, bias: Value, mean: Value, variance: Value
) -> Value:
    if not args.flag("is_test"):
        raise CompileError(
            "is in training mode; convert the net that was saved for inference, with is_test 1"
        )
    x, epsilon = to_nchw(b, args, floats(x)), args.number("epsilon", 1e-5)
    scale, bias, mean, variance = (flatten(b, each) for each in (scale, bias, mean, variance))
    return from_nchw(b, args, batch_norm(b, x, scale, bias, mean, variance, False, None, epsilon))


@converts("InstanceNorm")
def normalize_instances(b: OnnxBuilder, args: Arguments, x: Value, scale: Value, bias: Value) -> Value:
    x, epsilon = to_nchw(b, args, floats(x)), args.number("epsilon", 1e-5)
    return from_nchw(b, args, instance_norm(b, x, scale, bias, None, None, True, None, epsilon))


@converts("GroupNorm")
def normalize_groups(b: OnnxBuilder, args: Arguments, x: Value, scale: Value, bias: Value) -> Value:
    x, epsilon = to_nchw(b, args, floats(x)), args.number("epsilon", 1e-5)
    args.ignore("num_groups")  # Caffe2 documents this name, but reads another.
    return from_nchw(b, args, group_norm(b, x, _groups(args, 32), scale, bias, epsilon))


@converts("LayerNorm")
def normalize_layer(b: OnnxBuilder, args: Arguments, x: Value, *affine: Value) -> list[Value]:
    axis, epsilon = floats(x).axis(args.integer("axis", 1)), args.number("epsilon", 1e-5)
    if len(affine) != 2 * args.flag("elementwise_affine"):
        raise invalid("takes a scale and a bias if it has elementwise_affine, and otherwise neither")
    shape = b.sizes(x)[axis:]
    scale, bias = [b.reshape(each, shape) for each in affine] or (None, None)
    rows = flatten(b, x, axis)
    mean = b.ReduceMean(rows, [axis])
    deviation = b.Sqrt(b.ReduceMean((rows - mean) * (rows - mean), [axis]) + epsilon)
    return [layer_norm(b, x, shape, scale, bias, epsilon), mean, deviation]


@converts("Normalize NormalizeL1")
def normalize(b: OnnxBuilder, args: Arguments, x: Value) -> Value:
    axes = [floats(x).axis(args.integer("axis", -1))]
    if args.op_type == "Normalize":
        return x / b.Max(b.ReduceL2(x, axes), _SMALLEST_NORM)
    norm = b.ReduceL1(x, axes)
    return x / b.Where(b.Equal(norm, 0), 1, norm)


@converts("LRN")
def local_response_norm(b: OnnxBuilder, args: Arguments, x: Value) -> list[Value]:
    size, alpha, beta = args.integer("size"), args.number("alpha"), args.number("beta")
    x, bias = to_nchw(b, args, floats(x)), args.number("bias", 1)
    if x.rank != 4 or size < 1 or size % 2 == 0 or not (alpha > 0 and beta > 0):
        raise invalid("needs an image, an odd size, and an alpha and a beta above 0")
    results = [b.LRN(x, size=size, alpha=alpha, beta=beta, bias=bias)]
    if args.output_count > 1:
        window = {"kernel_shape": [size, 1, 1], "pads": [size // 2, 0, 0] * 2}
        means = b.AveragePool(b.unsqueeze(x * x, [1]), count_include_pad=1, **window)
        results.append(b.squeeze(means, [1]) * alpha + bias)
    return [from_nchw(b, args, each) for each in results]
