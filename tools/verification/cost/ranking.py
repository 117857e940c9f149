"""The error that each module adds to the outputs.

The changed model runs once, and shows the values that leave its modules. Each module of the float model then
gets those as its inputs, so that what its results lack to the changed ones is its own error. That error alone
is added in a run of the float model, which carries it to the outputs. So each module costs one run of a
session that is loaded once, and no conversion.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from onnx import GraphProto, NodeProto, TensorProto, ValueInfoProto, helper

from ....ir.scopes import module_path
from ....ir.tensors import Array
from ....support.dtypes import DType
from ..graphs import read_by, scope_in, set_nodes, varying
from ..runtime import RuntimeFailure, Session
from .errors import deviation, errors_of, overall
from .files import Feed, OnnxFile
from .weights import tied_modules

_Values: TypeAlias = Mapping[str, Array]

_WIDE = (TensorProto.FLOAT, TensorProto.DOUBLE)
_FLOATS = (*_WIDE, TensorProto.FLOAT16, TensorProto.BFLOAT16)
_ROUNDING = 1e-5
"""A module's error below this share of its result is that of another order of summing."""
_MOST_COMPARED, _LARGEST_COMPARED = 4096, 1e4


class Contribution(NamedTuple):
    """`error` is what the outputs would have if only this module's own operators were changed.

    There are several `paths` for modules that share an embedding table, and none for the model itself.
    """

    paths: tuple[str, ...]
    error: float


def rank(plain: OnnxFile, changed: OnnxFile, feeds: Sequence[Feed]) -> list[Contribution]:
    """The modules that add any error, with the largest first."""
    modules, counterparts = _leaving(plain, _WIDE), _leaving(changed, _FLOATS)
    model, session = _Switched(plain, list(modules)), changed.strict_session(list(counterparts))
    runs: list[tuple[Feed, list[Any], dict[str, Array]]] = []
    for feed in map(plain.fit, feeds):
        outputs, clean = model.run(feed), model.own_values(feed, {})
        shown = session.run(changed.fit(feed), list(counterparts))
        forced = {name: shown[other] for name, other in _pairs(modules, clean, counterparts, shown)}
        own = model.own_values(plain.fit(changed.fit(feed)), forced)
        runs.append((feed, outputs, dict(_own_errors(forced, own))))
    del session

    tied = tied_modules(plain.graph)
    owners = {name: tied.get(path, (path,) * bool(path)) for name, path in modules.items()}

    def carried(paths: tuple[str, ...]) -> float:
        chosen = [{name: x for name, x in errors.items() if owners[name] == paths} for *_, errors in runs]
        if not all(np.isfinite(x).all() for each in chosen for x in each.values()):
            return math.inf
        try:
            return overall(errors_of((model.run(feed, x), want) for (feed, want, _), x in zip(runs, chosen)))
        except RuntimeFailure:  # The error fails a check, or changes a size.
            return math.inf

    at_fault = dict.fromkeys(owners[name] for *_, errors in runs for name in errors)
    found = [Contribution(paths, error) for paths in at_fault if (error := carried(paths))]
    return sorted(found, key=lambda each: -each.error)


def _leaving(file: OnnxFile, types: Sequence[int]) -> dict[str, str]:
    """The values of these types that depend on an input and leave their module, with its path."""
    graph, inner = file.graph, varying(file.graph)
    paths = [module_path(scope_in(graph, node)) for node in graph.node]
    makers = {name: path for node, path in zip(graph.node, paths) for name in node.output}
    crossing = {x for node, path in zip(graph.node, paths) for x in read_by(node) if makers.get(x) != path}
    crossing.update(file.outputs)
    return {
        x: path for x, path in makers.items() if x in crossing and x in inner and file.types.get(x) in types
    }


def _pairs(
    modules: Mapping[str, str], values: _Values, other_modules: Mapping[str, str], others: _Values
) -> Iterator[tuple[str, str]]:
    """Which changed value stands for which of the float model: the nearest of its module and shape.

    The error of a value that has none counts for the module that reads it.
    """
    groups: dict[tuple[str, tuple[int, ...]], tuple[list[str], list[str]]] = {}
    for side, (paths, arrays) in enumerate([(modules, values), (other_modules, others)]):
        for name, path in paths.items():
            groups.setdefault((path, arrays[name].shape), ([], []))[side].append(name)
    for own, theirs in groups.values():
        if len(own) == len(theirs) == 1:
            yield own[0], theirs[0]
            continue
        glances = {name: _glance(others[name]) for name in theirs}
        distances = [
            (float(np.linalg.norm(mine - glance) / (np.linalg.norm(mine) or 1)), name, other)
            for name, mine in ((name, _glance(values[name])) for name in own)
            for other, glance in glances.items()
        ]
        free = set(own), set(theirs)
        for distance, name, other in sorted(distances, key=lambda each: each[0]):
            if name in free[0] and other in free[1] and (distance <= 1 or len(own) == len(theirs)):
                free[0].remove(name)
                free[1].remove(other)
                yield name, other


def _glance(array: Array) -> Array:
    flat = array.reshape(-1)[:: max(1, array.size // _MOST_COMPARED) | 1].astype(np.float64)
    return np.nan_to_num(flat).clip(-_LARGEST_COMPARED, _LARGEST_COMPARED)


def _own_errors(forced: _Values, own: _Values) -> Iterator[tuple[str, Array]]:
    for name, got in forced.items():
        if got.shape == own[name].shape:
            error, signal = deviation(got, own[name])
            error = np.where(np.isfinite(own[name]), error, 0)  # There, an earlier module has overflowed.
            if not np.abs(error).max(initial=0) <= _ROUNDING * np.abs(signal).max(initial=0):
                yield name, error


class _Switched:
    """The float model, in which an input can be added to each of some values, or can take its place."""

    def __init__(self, file: OnnxFile, names: Sequence[str]) -> None:
        self._outputs = file.outputs
        self._dtypes = {name: DType.from_onnx(file.types[name]) for name in names}
        model = file.copy()
        set_nodes(model.graph, list(self._switching(model.graph)))
        self._neutral: dict[str, Array] = {}
        for name, dtype in self._dtypes.items():
            model.graph.input.append(helper.make_tensor_value_info(f"{name}:given", dtype.onnx, None))
            model.graph.input.append(helper.make_tensor_value_info(f"{name}:adds", TensorProto.BOOL, []))
            model.graph.output.append(ValueInfoProto(name=f"{name}:own"))
            self._neutral |= {f"{name}:given": np.zeros((), dtype.numpy), f"{name}:adds": np.array(True)}
        self._session = Session(file.path, model)

    def _switching(self, graph: GraphProto) -> Iterator[NodeProto]:
        for node in graph.node:
            names = [name for name in node.output if name in self._dtypes]
            node.output[:] = [f"{name}:own" if name in names else name for name in node.output]
            yield node
            for name in names:
                yield helper.make_node("Add", [f"{name}:own", f"{name}:given"], [f"{name}:sum"])
                yield helper.make_node("Where", [f"{name}:adds", f"{name}:sum", f"{name}:given"], [name])

    def run(self, feed: Feed, added: _Values | None = None) -> list[Any]:
        outputs = self._session.run({**feed, **self._neutral, **self._given(added or {})}, self._outputs)
        return [outputs[name] for name in self._outputs]

    def own_values(self, feed: Feed, forced: _Values) -> dict[str, Array]:
        """What each module computes, where those that it reads are `forced`."""
        switches = {f"{name}:adds": np.array(False) for name in forced}
        wanted = [f"{name}:own" for name in self._dtypes]
        values = self._session.run({**feed, **self._neutral, **self._given(forced), **switches}, wanted)
        return {name: values[f"{name}:own"] for name in self._dtypes}

    def _given(self, values: _Values) -> dict[str, Array]:
        return {f"{name}:given": x.astype(self._dtypes[name].numpy, copy=False) for name, x in values.items()}
