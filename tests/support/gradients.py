"""Compare gradients with PyTorch's autograd: trace functions, convert them with `grad`, and run both.

test_products = differentiated(
    broadcast=(lambda x, y: x * y, f32(5, 3), f32(3)),
    reduced=(lambda x: x.sum(1), f32(2, 7)),
)

All rows go into one model, so that they cost one conversion. Every float result is weighted at random, and
every float argument gets its gradient. If a tensor has a size of 5 or 7, its row runs again with symbols for
those. A row that fails is named. `Fixed(tensor)` is an argument that gets no gradient.
"""

import warnings
from dataclasses import dataclass

import torch
from torch.utils._pytree import tree_leaves

import torchdown
from support import harness
from torchdown.ir import program

SYMBOLIC = (5, 7)


@dataclass
class Fixed:
    tensor: torch.Tensor


def _weighted(result, weights):
    """Each float result, times weights that differ from element to element."""
    floats = [x for x in tree_leaves(result) if torch.is_tensor(x) and x.is_floating_point()]
    if weights is None:
        return floats
    return sum((x * weight).sum().double() for x, weight in zip(floats, weights, strict=True))


def input_names(archive, specs):
    plain = torchdown.run_passes(torchdown.load(archive, specs), "substitute-functions,inline,specialize")
    return program.input_names(program.main_function(plain))


def _check(rows, symbolic, via, options):
    flat, spans, varied, specs = [], [], [], []
    for function, *given in rows.values():
        tensors = [x.tensor if isinstance(x, Fixed) else x for x in given]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            results = _weighted(function(*(x.clone() for x in tensors)), None)
        weights = [harness.f32(*x.shape).to(x.dtype) for x in results]
        start = len(flat)
        varied += [start + i for i, x in enumerate(given) if torch.is_tensor(x) and x.is_floating_point()]
        flat += [x.clone() for x in (*tensors, *weights)]
        spans.append((function, start, start + len(tensors), len(flat)))
        for x in flat[start:]:
            sizes = ",".join(f"n{n}" if symbolic and n in SYMBOLIC else str(n) for n in x.shape)
            specs.append(f"{x.numpy().dtype.name}[{sizes}]")

    def total(*args):
        return sum(_weighted(f(*args[start:middle]), args[middle:end]) for f, start, middle, end in spans)

    archive = harness.save(total, flat, via)
    names = input_names(archive, specs)
    model = harness.convert(archive, specs, grad=[f"output:{names[i]}" for i in varied], **options)
    got = harness.run(model, flat)[1 : 1 + len(varied)]

    for i in varied:
        flat[i].requires_grad_()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        y = total(*(x.clone() for x in flat))
    sources = [flat[i] for i in varied]
    wanted = (
        torch.autograd.grad(y, sources, materialize_grads=True)
        if y.requires_grad
        else map(torch.zeros_like, sources)
    )
    for i, actual, expected in zip(varied, got, wanted, strict=True):
        name, start = next((name, span[1]) for name, span in zip(rows, spans) if i < span[3])
        try:
            harness.assert_same([actual], harness.leaves(expected))
        except AssertionError as error:
            raise AssertionError(f"{name}, argument {i - start}, {symbolic=}: {error}") from None
    return model


def _is_sized(row):
    return any(n in SYMBOLIC for x in row[1:] for n in (x.tensor if isinstance(x, Fixed) else x).shape)


def check_gradients(rows, via="trace", **options):
    """`rows` maps names to a function and its tensors. Returns the model for static sizes."""
    model = _check(rows, False, via, options)
    if via == "trace" and (sized := {name: row for name, row in rows.items() if _is_sized(row)}):
        _check(sized, True, via, options)
    return model


def differentiated(**rows):
    """A test of all these rows."""

    def test():
        check_gradients(rows)

    test.rows = rows
    return test


def check_scripted(archive, specs, runs, sources=("x", "w")):
    """For a model with one output, whose first arguments are the `sources`."""
    model = harness.convert(archive, specs, grad=[f"output:{name}" for name in sources])
    saved, runner = harness.load(archive), harness.session(model)
    for args in runs:
        varied = [x.clone().requires_grad_() for x in args[: len(sources)]]
        with torch.jit.optimized_execution(False):
            y = saved(*varied, *args[len(sources) :])
        total = y.sum() + 0 * sum(x.sum() for x in varied)
        feed = {port.name: x for port, x in zip(runner.get_inputs(), harness.leaves(args))}
        harness.assert_same(runner.run(None, feed), harness.leaves([y, torch.autograd.grad(total, varied)]))
    return model
