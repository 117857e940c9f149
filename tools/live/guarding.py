"""Makes torch.export guard each branch that the model's code takes on a size of 0 or 1.

By default it assumes that no size is 0 or 1, and so takes such a branch without a word.
"""

import inspect
from collections.abc import Generator, Sequence
from contextlib import ExitStack, contextmanager
from importlib import import_module
from math import prod
from typing import Any
from unittest import mock

from .shapes import Formula, sympy
from .structures import torch


@contextmanager
def sizes_from_zero() -> Generator[None]:
    """PyTorch's option for this lets a size be 1, and still tells SymPy that it is positive."""
    config: Any = import_module("torch.fx.experimental._config")
    shapes: Any = import_module("torch.fx.experimental.symbolic_shapes")
    make_symbol = shapes.make_symbol

    def from_zero(*name: object, positive: bool | None = None, **facts: object) -> Any:
        return make_symbol(*name, **facts, **{"nonnegative" if positive else "positive": positive})

    with ExitStack() as stack:
        if hasattr(config, "backed_size_oblivious"):
            stack.enter_context(config.patch(backed_size_oblivious=True))
            stack.enter_context(mock.patch.object(shapes, "make_symbol", from_zero))
        yield


def trust_operators(environment: Any) -> None:
    """Leave out the guards by which an operator's shape rule finds a size to be neither 0 nor 1.

    The graph has the operator itself, which is right at any size. Each guard would cost a further export.
    """
    evaluate = getattr(environment, "evaluate_sym_node", None)

    def evaluate_quietly(node: Any, *args: object, **kwargs: object) -> Any:
        assert evaluate
        is_quiet = _is_usual_case(node) and _is_within_operator()
        with environment.suppress_guards() if is_quiet else ExitStack():
            return evaluate(node, *args, **kwargs)

    environment.evaluate_sym_node = evaluate_quietly


def _is_usual_case(node: Any) -> bool:
    question = node.expr
    if not isinstance(question, sympy.Eq | sympy.Ne) or not any(side in (0, 1) for side in question.args):
        return False
    return node.hint is not None and bool(node.hint) == isinstance(question, sympy.Ne)


def _is_within_operator() -> bool:
    """Not in the model's code that an operator such as `cond` calls."""
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").startswith(("torch.", __name__)):
        if frame.f_code.co_name == "proxy_call":
            return True
        frame = frame.f_back
    return False


def relate(sizes: Sequence[tuple[Any, Formula]]) -> None:
    """Tell PyTorch what the specs promise of these sizes. It has given each a symbol of its own."""
    first = {formula: size for size, formula in reversed(sizes) if formula.is_Symbol}
    for size, formula in sizes:
        if first.get(formula) is not size and formula.free_symbols <= first.keys():
            symbols = list(formula.free_symbols)
            terms = sympy.Poly(formula, *symbols).terms()
            factors = (
                [int(c), *(first[x] for x, n in zip(symbols, powers) for _ in range(n))]
                for powers, c in terms
            )
            torch._check(size == sum(map(prod, factors)))
