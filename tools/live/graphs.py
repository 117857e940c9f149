"""Whether two exported graphs do the same, once some of their sizes are settled."""

from collections.abc import Callable, Hashable
from typing import Any

from .shapes import Formula, sympy
from .structures import is_tensor, pytree, torch

_SYMBOLIC = (torch.SymInt, torch.SymFloat, torch.SymBool)
# PyTorch records these only where it cannot tell that they change nothing.
_IDLE = {f"aten::{name}" for name in ("alias", "contiguous", "slice", "expand", "view", "reshape")}
_ASSERTIONS = ("aten::_assert_scalar", "aten::_assert_tensor_metadata")


def steps_of(program: Any, settle: Callable[[Formula], Formula]) -> list[Hashable]:
    """The program's ops, with each size as a formula. Equal lists compute the same."""
    inputs = [_input(program, spec) for spec in program.graph_signature.input_specs]
    return [str(program.call_spec.out_spec), *_steps(program.graph_module, inputs, settle)]


def _input(program: Any, spec: Any) -> Hashable:
    """A branch may make a constant of its own, under the same name as the other one's."""
    constant = program.constants.get(spec.target)
    if spec.kind.name != "CONSTANT_TENSOR" or not is_tensor(constant) or constant.layout != torch.strided:
        return spec.target or spec.arg.name
    content = constant.detach().cpu().flatten().clone().view(torch.uint8).numpy().tobytes()
    return spec.target, constant.dtype, constant.shape, content


def _steps(module: Any, inputs: list[Hashable], settle: Callable[[Formula], Formula]) -> list[Hashable]:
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
        result, name = node.meta.get("val"), getattr(getattr(node.target, "_schema", None), "name", None)
        if node.op == "get_attr":
            known[node] = tuple(_steps(getattr(module, node.target), [], settle))
        elif _follows_from_sizes(result, settle):
            known[node] = plain(result)
        elif node.op == "placeholder":
            known.setdefault(node, ("argument", len(known)))
        elif name in _IDLE and plain(node.args[0].meta["val"]) == plain(result):
            known[node] = known[node.args[0]]
        elif name not in _ASSERTIONS or (name == _ASSERTIONS[0] and plain(node.args[0]) != "True"):
            operands = node.args[:1] if name in _ASSERTIONS else (node.args, dict(node.kwargs))
            known[node] = ("step", len(steps))
            steps.append((str(node.target), flat(operands), flat(None if node.op == "output" else result)))
    return steps


def _follows_from_sizes(value: Any, settle: Callable[[Formula], Formula]) -> bool:
    """A number that is read from a tensor has a symbol of PyTorch's own."""
    if not isinstance(value, _SYMBOLIC):
        return False
    return not any(isinstance(symbol, sympy.Dummy) for symbol in settle(value.node.expr).free_symbols)
