"""TorchScript archives written by hand, and an interpreter that runs the reader's IR with PyTorch's ops."""

import operator
import pickle
from types import SimpleNamespace

import torch

from support.zips import source, zipped
from torchdown.frontends import torchscript
from torchdown.frontends.archive import Archive
from torchdown.ir import program, structure, types
from torchdown.ir.op import yielded
from torchdown.ir.tensors import tensor_data

EMPTY_ROOT = b"\x80\x02c__torch__\nNet\n)\x81}b."


def records_of(code, version=10):
    """An archive whose root is a `__torch__.Net` without attributes."""
    return {
        "data.pkl": EMPTY_ROOT,
        "constants.pkl": pickle.dumps((), 2),
        "version": f"{version}\n",
        "code/__torch__.py": code,
    }


def forward(parameters, result, *lines):
    body = "".join(f"    {line}\n" for line in lines)
    return f"class Net(Module):\n  def forward(self: __torch__.Net, {parameters}) -> {result}:\n{body}"


def read(content, method=None):
    """The verified IR of an archive, given as bytes or as records."""
    with Archive(source(zipped(content) if isinstance(content, dict) else content)) as archive:
        module = torchscript.read(archive, method)
    structure.verify(module)
    return module


def ops_named(module, name):
    return [op for op in module.walk() if op.name == name]


# PyTorch's Python bindings copy lists and dicts, so that these would change nothing.
_ON_CONTAINERS = {
    "append": lambda items, item: items.append(item) or items,
    "extend": list.extend,
    "insert": list.insert,
    "pop": lambda items, *key: items.pop(*key),
    "Delete": operator.delitem,
    "_set_item": lambda items, key, item: operator.setitem(items, key, item) or items,
    "__getitem__": operator.getitem,
    "len": len,
}
_ON_ANYTHING = {"__is__": operator.is_, "__isnot__": operator.is_not, "warn": lambda *_: None, "str": str}
_CLASSES = {"tensor": torch.Tensor, "int": int, "float": float, "str": str, "none": type(None)}
_CLASSES |= {"bool": bool, "list": list, "tuple": tuple, "dict": dict}
OMITTED = object()


def evaluate(module, *arguments):
    functions = {function.sym_name.data: function.body.block for function in program.functions(module)}

    def run(block, arguments, values):
        values.update(zip(block.args, arguments, strict=True))
        for op in list(block.ops)[:-1]:
            values.update(zip(op.results, step(op, [values[each] for each in op.operands], values)))
        return [values[each] for each in yielded(block)]

    def step(op, given, values):
        match op.name.removeprefix("prim."):
            case "if":
                return run(op.blocks[not given[0]], [], values)
            case "loop":
                trip, (most, again, *carried) = 0, given
                while again and trip < most:
                    again, *carried = run(op.blocks[0], [trip, *carried], values)
                    trip += 1
                return carried
            case "call":
                return run(functions[op.get("callee")], given, {})
            case "call_method":
                return run(functions[f"{given[0].class_name}.{op.get('method')}"], given, {})
            case "unpack":
                return given[0]
            case name:
                return _operator(op, given) if hasattr(op, "schema") else [_structural(name, op, given)]

    missing = len(functions["main"].args) - len(arguments)
    with torch.no_grad():
        return run(functions["main"], [*arguments, *[OMITTED] * missing], {})[0]


def _structural(name, op, given):
    match name:
        case "constant":
            if (data := tensor_data(op.value)) is not None:
                return torch.from_numpy(data.read().copy())
            if op.result.type == types.DEVICE:
                return torch.device(op.value)
            return list(op.value) if isinstance(op.value, tuple) else op.value
        case "list" | "tuple":
            return _CLASSES[name](given)
        case "dict":
            return dict(zip(given[::2], given[1::2]))
        case "tuple_index":
            return given[0][given[1]]
        case "object":
            return SimpleNamespace(
                class_name=op.result.type.class_name.data, held=dict(zip(op.fields, given))
            )
        case "get_attr":
            return given[0].held[op.get("name")]
        case "set_attr":
            given[0].held[op.get("name")] = given[1]
        case "default":
            return given[given[0] is OMITTED]
        case "isinstance":
            return type(given[0]) in [_CLASSES[each.name.removeprefix("prim.")] for each in op.get("types")]
        case "narrow":
            return given[0]
        case "to_list":
            return given[0].tolist()
        case "custom":
            raise NotImplementedError(op.get("operator"))
        case "raise":
            raise ValueError(given[0])
        case _:
            assert name in ("uninitialized", "loaded"), op


def _operator(op, given):
    schema = op.schema
    namespace, name = schema.operator.split("::")
    if op.name == "aten.tensor":  # Its list has no element type that the bindings could convert to.
        return [torch.tensor(*given)]
    if name in _ON_ANYTHING:
        return [_ON_ANYTHING[name](*given)]
    if name in _ON_CONTAINERS and isinstance(given[0], list | dict):
        return [_ON_CONTAINERS[name](*given)]
    named = {each.name: value for each, value in zip(schema.arguments, given) if each.keyword_only}
    overload = getattr(getattr(getattr(torch.ops, namespace), name), schema.overload or "default")
    result = overload(*given[: len(given) - len(named)], **named)
    return result if len(op.results) > 1 else [result]
