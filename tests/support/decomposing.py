"""Compare decompositions with PyTorch: call an operator in the IR, decompose it, convert that, and run both.

test_silu = decomposed({"silu relu6": [(f32(5),), (f32(),)]})

Each call goes to every overload of those operators that has a decomposition and takes such arguments. A dict
at its end holds the keywords. If a tensor has a size of 5 or 7, the row runs again with symbols for those.
"""

import copy
import io
import warnings

import onnx
import pytest
import torch
from torch.utils._pytree import tree_leaves, tree_map
from xdsl.ir import Block

import torchdown
from support import harness
from support.verified import run_verified
from torchdown import AtenBuilder, DType
from torchdown.dialects import prim
from torchdown.ir import program, types
from torchdown.ir.sizes import symbol
from torchdown.transforms.building.builder import _given
from torchdown.transforms.building.overloads import _binds, schemas_named
from torchdown.transforms.decompositions.table import find_decomposition
from torchdown.transforms.torch.decompose import Decompose

SYMBOLIC = (5, 7)


class First:
    """A call of which only the first `count` results have a meaning."""

    def __init__(self, *call, count=1):
        self.call, self.count = call, count


def in_floats(*call):
    """The call, and the same in f16 and f64."""

    def cast(dtype):
        return tree_map(lambda x: x.to(dtype) if torch.is_tensor(x) and x.is_floating_point() else x, call)

    return [call, cast(torch.float16), cast(torch.float64)]


def _dtype(dtype):
    return DType.named(str(dtype).removeprefix("torch."))


def _split(call):
    call = getattr(call, "call", call)
    return (call[:-1], call[-1]) if call and isinstance(call[-1], dict) else (call, {})


def _in_ir(b, block, inputs, call, symbolic):
    def convert(x):
        if not torch.is_tensor(x):
            return _dtype(x) if isinstance(x, torch.dtype) else x
        if id(x) not in inputs:
            shape = tuple(symbol(f"n{n}") if symbolic and n in SYMBOLIC else n for n in x.shape)
            inputs[id(x)] = (
                x,
                b.wrap(block.insert_arg(types.tensor_type(_dtype(x.dtype), shape), len(inputs))),
            )
        return inputs[id(x)][1]

    return tree_map(convert, _split(call))


def overloads_for(names, call):
    """The schemas that a call goes to."""
    arguments, keywords = _in_ir(AtenBuilder(), Block(), {}, call, False)
    given = [*map(_given, arguments)], {key: _given(x) for key, x in keywords.items()}
    schemas = [s for name in names.split() for s in schemas_named(name if "." in name else f"aten.{name}")]
    found = [s for s in schemas if find_decomposition(s.op_name) and _binds(s, *given, exact=True)]
    assert found, f"no decomposed overload of {names} takes {given}"
    return found


def _from_pytorch(schema, call):
    namespace, name, overload, *_ = *schema.op_name.split("."), "default"
    arguments, keywords = copy.deepcopy(_split(call))  # Batch norm writes to its statistics.
    if schema.arguments[0].type.mentions("t"):  # Only TorchScript can call these.
        return getattr(torch, name)(*arguments, **keywords)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return getattr(getattr(getattr(torch.ops, namespace), name), overload)(*arguments, **keywords)


def _check(names, calls, symbolic, keep):
    b, block, inputs, results, wanted, called = AtenBuilder(), Block(), {}, [], [], set()
    for call in calls:
        for schema in overloads_for(names, call):
            arguments, keywords = _in_ir(b, block, inputs, call, symbolic)
            name = schema.op_name + ".default" * (schema.op_name.count(".") == 1)
            count = slice(getattr(call, "count", None) if isinstance(call, First) else None)
            results += tree_leaves(b.emit(name, *arguments, **keywords))[count]
            wanted += [(name, x) for x in harness.leaves(_from_pytorch(schema, call))[count]]
            called.add(schema.op_name)
    results = [b.operand(each) for each in results]
    block.add_ops(b.take())
    module = program.new_module([program.new_function("main", block, results)])

    run_verified(module, [Decompose(tuple(sorted(called)), core=True, keep=keep)])
    assert called.isdisjoint(map(prim.operator_name, module.walk()))
    file = io.BytesIO()
    torchdown.save(torchdown.run_passes(module, "to-onnx"), file)
    got = harness.run(onnx.load_from_string(file.getvalue()), [x for x, _ in inputs.values()])
    for index, (actual, (name, expected)) in enumerate(zip(got, wanted, strict=True)):
        try:
            harness.assert_same([actual], [expected])
        except AssertionError as error:
            raise AssertionError(f"result {index}, of {name}: {error}") from None


def decomposed(rows, keep=()):
    """A test of each row. `keep` names the ops beyond Core ATen that may be left."""

    @pytest.mark.parametrize("names", rows, ids=[names.split()[0] for names in rows])
    def test(names):
        calls = rows[names]
        _check(names, calls, False, keep)
        tensors = (filter(torch.is_tensor, tree_leaves(_split(call))) for call in calls)
        sized = [
            call for call, each in zip(calls, tensors) if any(n in SYMBOLIC for x in each for n in x.shape)
        ]
        if sized:
            _check(names, sized, True, keep)

    test.rows = rows
    return test
