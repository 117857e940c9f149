"""The reader of torch.export archives (.pt2). Nothing in the file is evaluated."""

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import SSAValue

from ...dialects import prim
from ...ir import gradients, program, types
from ...ir.rewriting import is_unused, replace
from ...ir.specs import Spec
from ...ir.types import TensorInfo
from ...support.diagnostics import CompileError
from ..archive import Archive
from ..saved import Tensor, Wrapper, overlapping
from . import guards, names, records, subclasses
from .arguments import Items, Literal, Reference, decode
from .context import Context
from .document import STRIDED, Json, formulas_of, info_of
from .emitter import Emitter
from .graph import Graph
from .origins import Origins
from .training import mark_training

_SAVED_INPUTS = ("parameter", "buffer", "tensor_constant")


def read(archive: Archive, method: str | None = None) -> ModuleOp:
    """A module whose one function, `main`, takes the flat inputs and returns the flat outputs.

    `method` names one of the archive's programs.
    """
    return _Program(archive, method).read()


class _Program:
    def __init__(self, archive: Archive, method: str | None) -> None:
        saved = records.load(archive, method)
        self.archive, self.payloads, self.module = archive, saved.payloads, saved.program["graph_module"]
        self.ranges = saved.program["range_constraints"]
        self.guards = saved.program.get("guards_code", []).items() if saved.has_examples else []
        origins = Origins(self.module["graph"])
        self.emit = Emitter(origins.root)
        context = Context(self.emit, origins, records.schema_version(saved.program))
        self.graph = Graph(self.module["graph"], context)
        self.attributes: dict[str, SSAValue] = {}
        self.constants: dict[Tensor, list[prim.ConstantOp]] = {}
        self.variable: set[SSAValue] = set()  # The arguments that are not baked in.

    def read(self) -> ModuleOp:
        specs = self.module["signature"]["input_specs"].items()
        inputs = [(*spec.choice(), x) for spec, x in zip(specs, self.graph.json["inputs"].items(len(specs)))]
        placeholders = [
            self._argument(spec, argument)
            for kind, spec, argument in inputs
            if kind in ("user_input", "constant_input")
        ]
        for token in (decode(argument) for kind, _, argument in inputs if kind == "token"):
            if isinstance(token, Reference):
                self.graph.values[token.name] = self.emit.constant(None)
        self._weights([(kind, spec) for kind, spec, _ in inputs if kind in _SAVED_INPUTS])
        self.emit.add(prim.LoadedOp.make([self.emit.constant(None)]))
        input_names = names.input_names(self.module, placeholders)
        self._check_inputs(input_names, placeholders)
        self.graph.read_nodes()
        if self.graph.context.blockers:
            raise CompileError(*self.graph.context.blockers)
        results = self._results()
        mark_training(self.emit.entry, self.graph.context.training)
        kept = [result.type != types.NONE for result in results]
        main = program.new_function("main", self.emit.entry, [r for r, keep in zip(results, kept) if keep])
        self._merge_weights()
        program.put(main, "inputs", input_names)
        program.put(main, "outputs", names.output_names(self.module, kept))
        module = program.new_module([main])
        program.put(module, program.RECORDED, self._recorded_specs(input_names))
        return module

    def _check_inputs(self, input_names: list[str], placeholders: list[str]) -> None:
        graph, inputs = self.graph.json, list[guards.Input]()
        for name, placeholder, value in zip(input_names, placeholders, self.emit.entry.args):
            formulas: dict[int | None, str] = {}
            if value in self.variable and types.is_tensor(value.type):
                formulas.update(formulas_of(graph["tensor_values"][placeholder]["sizes"].items()).items())
            elif value in self.variable and value.type == types.INT:
                formulas.update(
                    (None, x) for x in formulas_of([graph["sym_int_values"][placeholder]]).values()
                )
            inputs.append(guards.Input(name, value, formulas))
        guards.check_sizes(self.emit, inputs, self.ranges)
        guards.check_guards(self.emit, inputs, self.guards)

    def _recorded_specs(self, input_names: list[str]) -> list[str]:
        """Needed only if a number is an input: the type of a tensor argument says all there is to say."""
        arguments = [pair for pair in zip(input_names, self.emit.entry.args) if pair[1] in self.variable]
        if all(types.is_tensor(argument.type) for _, argument in arguments):
            return []
        return [
            str(Spec(name, types.tensor_info(value.type) or TensorInfo(types.NUMBER_DTYPES[value.type], ())))
            for name, value in arguments
        ]

    def _argument(self, spec: Json, argument: Json) -> str:
        """Add an argument to `main`, and return its name in the graph."""
        leaf, entry = decode(argument), self.emit.entry
        if isinstance(leaf, Items) or (isinstance(leaf, Reference) and leaf.name in self.graph.values):
            raise argument.damaged("is not one input of its own")
        type = leaf.type
        if isinstance(leaf, Reference) and type == types.TENSOR:
            meta = self.graph.json["tensor_values"][leaf.name]
            if meta["layout"].value != STRIDED:
                raise CompileError(f"the input {leaf.name} is sparse; export the model with a dense one")
            type = types.tensor_type(*info_of(meta))
            self.graph.context.examples[leaf.name] = meta
        value = entry.insert_arg(type, len(entry.args))
        if isinstance(leaf, Literal):
            self.emit.add(
                prim.DefaultOp.make([value, self.emit.constant(leaf.value, type)], [type], fixed=True)
            )
            return spec.get("name", f"input_{value.index}").of(str)
        self.graph.values[leaf.name] = value
        self.variable.add(value)
        return leaf.name

    def _weights(self, specs: list[tuple[str, Json]]) -> None:
        paths = {spec["arg"]["name"].of(str): spec[f"{kind}_name"].of(str) for kind, spec in specs}
        if missing := [path for path in paths.values() if path not in self.payloads]:
            raise self.archive.damaged(f"the weight {missing[0]} is missing")
        weights = {name: (path, self.payloads[path]) for name, path in paths.items()}
        weights |= dict(subclasses.inner_tensors(self.graph.json, weights))
        shared = overlapping([payload for _, payload in weights.values() if isinstance(payload, Tensor)])
        for name, (path, payload) in weights.items():
            if isinstance(payload, Wrapper):
                unwrap = f", or {subclasses.UNWRAP}" if payload.parts else ""
                self.graph.unreadable[name] = (
                    f"{path} is a tensor subclass, {payload.class_name:.200}; "
                    f"replace it with a plain tensor{unwrap}"
                )
                continue
            if not isinstance(payload, Tensor):
                self.graph.unreadable[name] = (
                    f"{path} is {payload.description}; replace it with a plain tensor"
                )
                continue
            if info_of(self.graph.json["tensor_values"][name]) != (payload.dtype, payload.shape):
                raise self.archive.damaged(f"the weight {path} does not have the type that the graph records")
            marks = {"overlaps": True} if payload in shared else {}
            op = self.emit.add(prim.ConstantOp.of(payload.attribute(), None, name=path, **marks))
            self.constants.setdefault(payload, []).append(op)
            self.graph.values[name] = self.attributes[path] = op.result

    def _merge_weights(self) -> None:
        """One constant for each piece of memory. Of tied weights, a graph reads only one."""
        for first, *others in self.constants.values():
            are_distinct = sum(not is_unused(op) for op in (first, *others)) > 1
            program.put(
                first, gradients.TWINS if are_distinct else gradients.TIED, [x.get("name") for x in others]
            )
            for op in others:
                replace(op, first.results)

    def _results(self) -> list[SSAValue]:
        """The user's results. A functional graph also returns new values for what the model changes."""
        results: list[SSAValue] = []
        values = self.graph.flat(self.graph.json["outputs"].items())
        specs = self.module["signature"]["output_specs"].items(len(values))
        for (kind, spec), value in zip(map(Json.choice, specs), values):
            if kind == "user_output":
                results.append(value)
            elif kind == "user_input_mutation":
                target = spec["user_input_name"].look_up(self.graph.values)
                self.emit.call("aten.copy_", types.TENSOR, target, value)
            elif kind in ("buffer_mutation", "parameter_mutation"):
                target = spec[kind.replace("mutation", "name")].look_up(self.attributes)
                self.emit.call("aten.copy_", types.TENSOR, target, value)
            elif kind != "token":
                raise CompileError(
                    f"the program has an output of the kind {kind}, which is not supported; "
                    "export the forward pass alone, with torch.export.export"
                )
        return results
