"""Models of one ONNX node that fits its schema and little else, as a stranger's file may hold."""

import math
from itertools import count

import numpy as np
from onnx import TensorProto, defs, helper, numpy_helper

_INTEGERS = [-3, -2, -1, -1, 0, 0, 0, 1, 1, 1, 2, 2, 3, 4, 2**63 - 1]
_FLOATS = [0.0, 0.5, 1.0, 1.0, 2.0, -1.0, math.inf, math.nan]
_WORDS = ["", "ij->ji", "ij,jk", "i->j", "...i,...i->...", "SAME_UPPER", "VALID", "linear", "constant"]
_DTYPES = [*[np.int64] * 4, *[np.float32] * 4, np.bool_, np.uint8, np.float16]


def odd_model(rng, op_type):
    opset = rng.choice([max(each, _since(op_type)) for each in (1, 6, 9, 11, 13, 18, 20, 20, 23)])
    schema, usual = defs.get_schema(op_type, opset), rng.choice(_DTYPES)
    nodes, inputs, weights, names = [], [], [], []
    for i in range(rng.randint(schema.min_input, min(schema.max_input, schema.min_input + 3))):
        formal = schema.inputs[min(i, len(schema.inputs) - 1)]
        dtype = np.int64 if formal.types <= {"tensor(int64)", "tensor(int32)"} else usual
        dtype = rng.choice(_DTYPES) if rng.random() < 0.1 else dtype
        shape = rng.choices([0, 1, 2, 2, 2, 3, 4], k=rng.choice([0, 1, 1, 1, 2, 3, 4] if i else range(5)))
        names.append("" if (draw := rng.random()) < 0.05 else f"x{i}")
        if draw < 0.6:
            values = rng.choices(_FLOATS if np.dtype(dtype).kind == "f" else _INTEGERS, k=math.prod(shape))
            weights.append(numpy_helper.from_array(np.array(values).astype(dtype).reshape(shape), f"x{i}"))
            continue
        name, sizes = f"x{i}", [rng.choice([size, size, "n"]) for size in shape]
        if draw > 0.85:  # Sizes, which are followed as symbols.
            nodes.append(helper.make_node("Shape", [name := f"of{i}"], [f"x{i}"]))
        inputs.append(
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), sizes)
        )
    outputs = [
        f"y{i}" for i in range(rng.randint(schema.min_output, min(schema.max_output, schema.min_output + 1)))
    ]
    nodes.append(node := helper.make_node(op_type, names, outputs))
    for name, attribute in sorted(schema.attributes.items()):
        if (attribute.required or rng.random() < 0.3) and (
            value := _value(rng, attribute.type.name)
        ) is not None:
            node.attribute.append(helper.make_attribute(name, value, attr_type=attribute.type.value))
    # A declared result lets the passes go further than inference would.
    declared = rng.choice([None, [], [1], [2], [2, 2]])
    element = rng.choice([TensorProto.INT64, TensorProto.FLOAT])
    results = [helper.make_tensor_value_info(name, element, declared) for name in outputs]
    graph = helper.make_graph(nodes, op_type, inputs, results, weights)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=10)


def _since(op_type):
    return next(opset for opset in count(1) if defs.has(op_type, opset))


def _value(rng, kind):
    choices = {"INT": _INTEGERS, "FLOAT": _FLOATS, "STRING": _WORDS}
    if kind in choices:
        return rng.choice(choices[kind])
    return rng.choices(choices[kind[:-1]], k=rng.choice([0, 1, 2, 2, 4])) if kind[:-1] in choices else None
