"""Whether two exported graphs do the same, once some of their sizes are settled."""

from collections.abc import Callable, Hashable
from typing import Any

from .shapes import Formula, sympy
from .structures import is_tensor, pytree, torch

_SYMBOLIC = (torch.SymInt, torch.SymFloat, torch.SymBool)
# PyTorch records these only where it cannot tell that they change nothing.
_IDLE = {f"aten::{name}" for name in ("alias", "contiguous", "slice", "expand", "view", "reshape")}
_ASSERTIONS = ("aten::_assert_scalar", "aten::_assert_tensor_metadata")


def _squeezes(program: Any) -> list[Any]:
    modules = (x for x in program.graph_module.modules() if isinstance(x, torch.fx.GraphModule))
    return [
        node for x in modules for node in x.graph.nodes if _name(node) in ("aten::squeeze", "aten::squeeze_")
    ]


def _name(node: Any) -> str | None:
    return getattr(getattr(node.target, "_schema", None), "name", None)


def _open_sizes(squeeze: Any) -> list[Formula]:
    shape = squeeze.args[0].meta["val"].shape
    axes = pytree.tree_leaves((squeeze.args[1:], dict(squeeze.kwargs))) or range(len(shape))
    return [shape[axis].node.expr for axis in axes if shape and isinstance(shape[axis], torch.SymInt)]


def squeezed_sizes(program: Any) -> list[Formula]:
    """The model's code saw the rank that `squeeze` gives unless these are 1. PyTorch has no guard for it."""
    return [size for node in _squeezes(program) for size in _open_sizes(node)]


def open_squeezes(program: Any) -> set[int]:
    """The positions of the squeezes that have such sizes, among all squeezes."""
    return {index for index, node in enumerate(_squeezes(program)) if _open_sizes(node)}


def steps_of(program: Any, settle: Callable[[Formula], Formula], squeezes: set[int]) -> list[Hashable]:
    """The program's ops, with each size as a formula. Equal lists compute the same.

    What follows from the `squeezes` need not have the shape that the program records.
    """
    unsure = {node for index, node in enumerate(_squeezes(program)) if index in squeezes}
    inputs = [_input(program, spec) for spec in program.graph_signature.input_specs]
    return [str(program.call_spec.out_spec), *_steps(program.graph_module, inputs, settle, unsure)]


def _input(program: Any, spec: Any) -> Hashable:
    """A branch may make a constant of its own, under the same name as the other one's."""
    constant = program.constants.get(spec.target)
    if spec.kind.name != "CONSTANT_TENSOR" or not is_tensor(constant) or constant.layout != torch.strided:
        return spec.target or spec.arg.name
    content = constant.detach().cpu().flatten().clone().view(torch.uint8).numpy().tobytes()
    return spec.target, constant.dtype, constant.shape, content


def _steps(
    module: Any, inputs: list[Hashable], settle: Callable[[Formula], Formula], unsure: set[Any]
) -> list[Hashable]:
    known: dict[Any, Hashable] = dict(zip(module.graph.nodes, inputs))
    steps: list[Hashable] = []

    def plain(value: Any) -> Hashable:
        if isinstance(value, torch.fx.Node):
            return known[value]
        if is_tensor(value):
            return value.dtype, *map(plain, value.shape)
        if isinstance(value, _SYMBOLIC):
            formula = settle(value.node.expr)
            if formula.free_symbols:
                return formula
            value = {torch.SymInt: int, torch.SymFloat: float, torch.SymBool: bool}[type(value)](formula)
        return repr(value)

    def flat(values: object) -> Hashable:
        members, tree = pytree.tree_flatten(values)
        return str(tree).replace("immutable_", ""), *map(plain, members)

    for node in module.graph.nodes:
        result, name = node.meta.get("val"), _name(node)
        if is_unsure := node in unsure or any(
            x in unsure and not isinstance(x.meta.get("val"), _SYMBOLIC) for x in node.all_input_nodes
        ):
            unsure.add(node)
        if node.op == "get_attr":
            known[node] = tuple(_steps(getattr(module, node.target), [], settle, unsure))
        elif _follows_from_sizes(result, settle):
            known[node] = plain(result)
        elif node.op == "placeholder":
            known.setdefault(node, ("argument", len(known)))
        elif name in _IDLE and not is_unsure and plain(node.args[0].meta["val"]) == plain(result):
            known[node] = known[node.args[0]]
        elif name not in _ASSERTIONS or (name == _ASSERTIONS[0] and plain(node.args[0]) != "True"):
            operands = node.args[:1] if name in _ASSERTIONS else (node.args, dict(node.kwargs))
            known[node] = ("step", len(steps))
            steps.append(
                (str(node.target), flat(operands), flat(None if is_unsure or node.op == "output" else result))
            )
    return steps


def _follows_from_sizes(value: Any, settle: Callable[[Formula], Formula]) -> bool:
    """A number that is read from a tensor has a symbol of PyTorch's own."""
    if not isinstance(value, _SYMBOLIC):
        return False
    return not any(isinstance(symbol, sympy.Dummy) for symbol in settle(value.node.expr).free_symbols)
