"""Random uses of the ONNX operators whose result shapes take some working out, corner cases included."""

import random

import numpy as np
from onnx import TensorProto, helper, numpy_helper

DRAWS = {}


def draws(op_types):
    def register(function):
        DRAWS.update(dict.fromkeys(op_types.split(), function))
        return function

    return register


class Draw(random.Random):
    """A function in DRAWS returns the inputs and attributes. A tuple is the shape of an input of floats."""

    def __init__(self, op_type, seed):
        super().__init__(f"{op_type}{seed}")
        self.op_type, self.opset, self.outputs = op_type, self.choice([13, 17, 18, 19, 22, 23]), 1

    def ints(self, count, low, high):
        return [self.randint(low, high) for _ in range(count)]

    def shape(self, rank=None):
        return tuple(self.choices([0, 1, 2, 3, 5], [1, 4, 3, 3, 3], k=rank or self.randint(1, 3)))

    def image(self, count=2):
        return (self.randint(1, 2), 2, *self.ints(count, 1, 9))

    def axis(self, shape):
        return self.randrange(-len(shape), len(shape))

    def axes(self, shape):
        chosen = self.sample(range(len(shape)), self.randint(0, len(shape)))
        return [axis - self.choice([0, len(shape)]) for axis in chosen]

    def some(self, **attributes):
        return {name: value for name, value in attributes.items() if self.random() < 0.5}

    def narrowed(self, shape):
        return tuple(self.choice([1, size]) for size in shape[self.randint(0, len(shape)) :])

    def window(self, kernel):
        count = len(kernel)
        mode = self.choice(["SAME_UPPER", "SAME_LOWER", "VALID"])
        pads = {"pads": [self.randrange(k) for k in kernel * 2]}
        steps = self.some(strides=self.ints(count, 1, 4), dilations=self.ints(count, 1, 2))
        return steps | self.choice([pads, pads, {}, {"auto_pad": mode}])


def i64(values):
    return np.array(values, np.int64)


@draws("MaxPool AveragePool LpPool")
def pool(r):
    kernel = r.ints(r.randint(1, 2), 1, 3)
    return [r.image(len(kernel))], {"kernel_shape": kernel, **r.window(kernel), **r.some(ceil_mode=1)}


@draws("Conv ConvTranspose")
def conv(r):
    kernel = r.ints(r.randint(1, 2), 1, 3)
    attributes = r.window(kernel)
    if r.op_type == "ConvTranspose":
        attributes |= r.some(output_padding=r.ints(len(kernel), 0, 1))
        attributes |= r.some(**r.some(output_shape=r.ints(len(kernel), 2, 9)))
    return [r.image(len(kernel)), (2, 2, *kernel)], attributes


@draws("Resize")
def resize(r):
    x = (1, 1, *r.choices([1, 3, 5, 7, 10, 20, 30, 90], k=2))
    scales = r.choices([0.1, 0.3, 1 / 3, 0.5, 0.7, 0.9, 1, 1.1, 1.3, 5 / 3, 2, 2.3], k=2)
    attributes = r.some(axes=r.choice([[2, 3], [3, 2], [-2, -1]])) if r.opset >= 18 else {}
    head, region = [1, 1] * (not attributes), None
    if r.random() < 0.2:
        region = np.float32([*[0] * len(head), 0.2, 0.1, *head, 0.7, 0.9])
        attributes["coordinate_transformation_mode"] = "tf_crop_and_resize"
    if r.random() < 0.1:
        r.opset = 10
        return [x, np.float32([1, 1, *scales])], {}
    if r.random() < 0.6:
        return [x, region, np.float32([*head, *scales])], attributes
    attributes |= r.some(keep_aspect_ratio_policy=r.choice(["stretch", "not_larger", "not_smaller"]))
    return [x, region, r.choice([None, np.float32([])]), i64([*head, *r.ints(2, 1, 20)])], attributes


@draws("Upsample")
def upsample(r):
    r.opset = r.choice([7, 9])
    x, scales = (1, 1, *r.choices([3, 10, 30, 90], k=2)), [1.0, 1.0, *r.choices([1.1, 1.3, 5 / 3, 2.3], k=2)]
    return ([x], {"scales": scales}) if r.opset == 7 else ([x, np.float32(scales)], {})


@draws("Einsum")
def einsum(r):
    size = dict(zip("aBc.", r.ints(4, 2, 5)))
    terms = ["".join(r.sample("aBc.", r.randint(1, 3))) for _ in range(r.randint(1, 2))]
    used = sorted(set("".join(terms)))
    result = "".join(x for x in r.sample(used, len(used)) if x == "." or r.random() < 0.7)
    equation = ",".join(terms) + r.choice(["", f"->{result}", f" -> {result}"])
    shapes = [tuple(r.choice([1, size[x], size[x]]) for x in term) for term in terms]
    return shapes, {"equation": equation.replace(".", "...")}


@draws("Add Max Sum Pow PRelu")
def broadcast(r):
    shape = r.shape()
    return [r.narrowed(shape), r.narrowed(shape)], {}


@draws("MatMul")
def matmul(r):
    batch, (rows, inner, columns) = r.shape(), r.shape(3)
    left, right = (*r.narrowed(batch), rows, inner), (*r.narrowed(batch), inner, columns)
    return [r.choice([left, (inner,)]), r.choice([right, (inner,)])], {}


@draws("Squeeze Unsqueeze ReduceSum ReduceMax ReduceMean")
def with_axes(r):
    r.opset, x = r.choice([11, 18, 23]), r.shape()
    axes, attributes = r.axes(x), r.some(keepdims=0) if "Reduce" in r.op_type else {}
    if r.opset == 11:
        return [x], attributes | ({"axes": axes} if axes else {})
    attributes |= r.some(noop_with_empty_axes=1) if "Reduce" in r.op_type else {}
    return r.choice([[x], [x, i64(axes)], [x, i64(axes)]]), attributes


@draws("Slice")
def slice_(r):
    x, far = r.shape(), [2**31 - 1, -(2**31), 2**63 - 1, -(2**63)]
    axes = r.axes(x) or [0]
    starts, ends = (r.choices([*range(-7, 7), *far], k=len(axes)) for _ in range(2))
    if r.random() < 0.2:
        r.opset = 9
        return [x], {"starts": starts, "ends": ends, "axes": axes}
    return [x, *map(i64, (starts, ends, axes, r.choices([1, 1, 2, -1, -2], k=len(axes))))], {}


@draws("Reshape Expand Tile")
def with_target(r):
    x = r.shape()
    target = [r.choice([size, size, 0, 1, -1, 2]) for size in (*x, 1)[: r.randint(1, 4)]]
    return [x, i64(target)], r.some(allowzero=1) if r.op_type == "Reshape" else {}


@draws("Concat")
def concat(r):
    other = list(x := r.shape())
    other[axis := r.axis(x)] = r.randint(0, 2)
    return [x, tuple(other)], {"axis": axis}


@draws("Flatten ArgMax Softmax")
def with_axis(r):
    x = r.shape()
    return [x], r.some(axis=r.axis(x))


@draws("Split")
def split(r):
    x, r.outputs = r.shape(), r.randint(1, 3)
    if r.random() < 0.5:
        return [x, i64(r.ints(r.outputs, 0, 2))], {"axis": r.axis(x)}
    return [x], {"axis": r.axis(x)} | ({"num_outputs": r.outputs} if r.opset >= 18 else {})


@draws("SplitToSequence")
def split_to_sequence(r):
    x = r.shape()
    lengths = r.choice([[], [i64(r.randint(1, 3))], [i64(r.ints(2, 0, 3))]])
    return [x, *lengths], r.some(axis=r.axis(x), keepdims=0)


@draws("Pad")
def pad(r):
    x = r.shape()
    if r.opset >= 18 and (axes := r.axes(x)):
        return [x, i64(r.ints(2 * len(axes), -2, 2)), None, i64(axes)], {}
    return [x, i64(r.ints(2 * len(x), -2, 2))], r.some(mode="edge")


@draws("Range")
def range_(r):
    dtype = r.choice([np.float32, np.float64, np.int64])
    step = r.choice([1, 2, -3] if dtype is np.int64 else [0.1, 0.3, 0.7, -0.1, 1 / 3])
    start = step * r.randint(-3, 3)
    return [np.array(x, dtype) for x in (start, start + step * r.randint(-1, 30), step)], {}


@draws("TopK Gather GatherElements GatherND Compress")
def pick(r):
    x = r.shape()
    given = {
        "TopK": i64([r.randint(0, 2)]),
        "Compress": np.array(r.ints(r.randint(1, 3), 0, 1), bool),
        "GatherND": np.zeros((*r.shape(), r.randint(1, len(x))), np.int64),
    }.get(r.op_type, np.zeros(r.narrowed(x), np.int64))
    r.outputs += r.op_type == "TopK"
    return [x, given], {} if r.op_type == "GatherND" else r.some(axis=r.axis(x))


@draws("OneHot")
def one_hot(r):
    depth = r.choice([i64(3), i64([2]), np.float32(2.7)])
    return [np.zeros(x := r.shape(), np.int64), np.asarray(depth), np.float32([0, 1])], r.some(axis=r.axis(x))


@draws("NonZero Unique Shape Size Transpose GlobalMaxPool")
def alone(r):
    bounds = r.some(start=r.randint(-4, 4), end=r.randint(-4, 4)) if r.op_type == "Shape" else {}
    return [r.choice([(), r.shape(), r.shape(3)])], bounds


@draws("DepthToSpace SpaceToDepth")
def blocks(r):
    return [(1, *r.choices([2, 4, 8], k=3))], {"blocksize": 2}


@draws("MaxUnpool")
def unpool(r):
    x, kernel = r.image(), r.ints(2, 2, 3)
    wanted = [i64([*x[:2], 40, 40])] * r.randint(0, 1)
    attributes = r.some(strides=r.ints(2, 1, 3), pads=r.ints(4, 0, 1))
    return [x, np.zeros(x, np.int64), *wanted], {"kernel_shape": kernel, **attributes}


@draws("DFT")
def dft(r):
    x, length = (1, *r.ints(2, 2, 6), r.randint(1, 2)), r.choice([None, i64(r.randint(2, 8))])
    attributes = r.some(onesided=1) if x[-1] == 1 else r.some(inverse=1)
    if r.opset < 20:
        return [x, length], attributes | r.some(axis=2)
    return [x, length, r.choice([None, i64(1)])], attributes


@draws("STFT")
def stft(r):
    size = r.randint(2, 6)
    frame = r.choice([[(size,)], [None, i64(size)]])
    return [(1, r.randint(6, 20), 1), i64(r.randint(1, 4)), *frame], r.some(onesided=r.randint(0, 1))


@draws("RNN GRU LSTM")
def recurrent(r):
    gates, sides, r.outputs = 2 * {"RNN": 1, "GRU": 3, "LSTM": 4}[r.op_type], r.randint(1, 2), 2
    attributes = {"hidden_size": 2, "direction": "bidirectional" if sides == 2 else "forward"}
    return [(*r.ints(2, 1, 4), 3), (sides, gates, 3), (sides, gates, 2)], attributes | r.some(layout=1)


def single_op(op_type, seed):
    """A model of one node with symbolic sizes and undeclared results, and inputs for it."""
    r = Draw(op_type, seed)
    inputs, attributes = DRAWS[op_type](r)
    while inputs[-1] is None:
        inputs.pop()
    given = {f"x{index}": x for index, x in enumerate(inputs)}
    feeds = {name: np.ones(x, np.float32) for name, x in given.items() if isinstance(x, tuple)}
    outputs = [f"y{index}" for index in range(r.outputs)]
    names = [name if x is not None else "" for name, x in given.items()]
    graph = helper.make_graph(
        [helper.make_node(op_type, names, outputs, **attributes)],
        op_type,
        [
            helper.make_tensor_value_info(name, TensorProto.FLOAT, [f"{name}_{i}" for i in range(x.ndim)])
            for name, x in feeds.items()
        ],
        map(helper.make_empty_tensor_value_info, outputs),
        [numpy_helper.from_array(x, name) for name, x in given.items() if isinstance(x, np.ndarray)],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", r.opset)], ir_version=10), feeds
