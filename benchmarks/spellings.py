"""Time ways to spell one computation on one thread of ONNX Runtime, and print a Markdown table."""

import statistics
import time

import numpy as np
import onnx.parser
import onnxruntime

Shapes = dict[str, tuple[int, ...]]

SCORES = "kt = Transpose<perm = [0, 1, 3, 2]>(k) product = MatMul(q, kt) scores = Add(product, mask)"
FORMULA = f"{SCORES} weights = Softmax(scores) y = MatMul(weights, v)"
OPERATOR = "y = Attention<scale = 1.0>(q, k, v, mask)"
PADDED = """size = Shape(q) none = Sub(size, size) pads = Concat<axis = 0>(none, none)
    a = Pad(q, pads) b = Pad(k, pads) c = Pad(v, pads) mixed = Attention<scale = 1.0>(a, b, c, mask)
    y = Slice(mixed, none, size)"""
SWAP = "Transpose<perm = [0, 2, 1, 3]>"
TRANSPOSED = f"""a = {SWAP}(q) b = {SWAP}(k) c = {SWAP}(v)
    mixed = Attention<scale = 1.0>(a, b, c, mask) y = {SWAP}(mixed)"""
FLAT = """flat = Constant<value_ints = [0, 0, -1]>() size = Shape(q)
    a = Reshape(q, flat) b = Reshape(k, flat) c = Reshape(v, flat)
    mixed = Attention<scale = 1.0, q_num_heads = 12, kv_num_heads = 12>(a, b, c, mask)
    y = Reshape(mixed, size)"""
SAFE = f"""{SCORES} weights = Softmax(scores) mixed = MatMul(weights, v)
    last = Constant<value_ints = [3]>() zero = Constant<value_float = 0.0>() peak = ReduceMax(scores, last)
    empty = IsInf<detect_positive = 0>(peak) y = Where(empty, zero, mixed)"""


def attention(heads: int, shared: int, queries: int, keys: int) -> Shapes:
    cache = 1, shared, keys, 64
    return {"q": (1, heads, queries, 64), "k": cache, "v": cache, "mask": (1, 1, queries, keys)}


def grouped(group: int, queries: int) -> list[tuple[str, Shapes]]:
    """Three groups of heads: each as the rows of one product, and as the operator takes them."""
    return [
        (FORMULA, attention(3, 3, group * queries, 1025)),
        (OPERATOR, attention(3 * group, 3, queries, 1025)),
    ]


ENCODER = attention(12, 12, 128, 128)
TOKENS = ENCODER | dict.fromkeys("qkv", (1, 128, 12, 64))
RESIDUAL = {"x": (1, 128, 768), "skip": (1, 128, 768), "scale": (768,)}
ROWS = {
    "12 heads, 128 tokens: formula, Attention": [(FORMULA, ENCODER), (OPERATOR, ENCODER)],
    "12 heads, 128 tokens: formula, Attention between Pad and Slice": [(FORMULA, ENCODER), (PADDED, ENCODER)],
    "12 heads, 1 of 1,025 tokens: formula, Attention between Pad and Slice": [
        (body, attention(12, 12, 1, 1025)) for body in (FORMULA, PADDED)
    ],
    "12 heads, 128 tokens: Attention between transposes, without": [(TRANSPOSED, TOKENS), (FLAT, TOKENS)],
    "12 heads, 1,024 tokens: formula, Attention": [
        (body, attention(12, 12, 1024, 1024)) for body in (FORMULA, OPERATOR)
    ],
    **{
        f"3 groups of {group}, {count} of 1,025 tokens: formula, Attention": grouped(group, count)
        for group, count in ((3, 1), (8, 1), (3, 16), (3, 128))
    },
    "12 heads, 128 tokens: formula, with zeros where scores overflow": [(FORMULA, ENCODER), (SAFE, ENCODER)],
    "Residual and layer norm, 128 by 768: Sum, fused Add": [
        (f"total = {op}(x, skip) y = LayerNormalization(total, scale)", RESIDUAL) for op in ("Sum", "Add")
    ],
}


class Graph:
    def __init__(self, body: str, shapes: Shapes) -> None:
        inputs = ", ".join(f"float{list(shape)} {name}" for name, shape in shapes.items())
        output = list(next(iter(shapes.values())))
        text = f'<ir_version: 11, opset_import: ["": 23]> g ({inputs}) => (float{output} y) {{ {body} }}'
        options, random = onnxruntime.SessionOptions(), np.random.default_rng(0)
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(
            onnx.parser.parse_model(text).SerializeToString(), options
        )
        self.feeds = {name: random.random(shape, np.float32) for name, shape in shapes.items()}

    def microseconds(self) -> float:
        start = time.process_time()
        self.session.run(None, self.feeds)
        return 1e6 * (time.process_time() - start)


def main() -> None:
    print("| Computation: two spellings | First | Second |\n| --- | --- | --- |")
    for name, spellings in ROWS.items():
        graphs = [Graph(*each) for each in spellings]
        rounds = [[graph.microseconds() for graph in graphs] for _ in range(31)]
        print(f"| {name} | {' | '.join(f'{statistics.median(each):,.0f} µs' for each in zip(*rounds))} |")


if __name__ == "__main__":
    main()
