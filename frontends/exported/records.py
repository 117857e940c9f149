"""Where a .pt2 archive keeps its graph and its weights, which has changed twice.

Up to PyTorch 2.7 the records are `serialized_*`, and the weights lie in nested `torch.save` archives.
2.8 moved them to `models/` and `data/`. From 2.9 each storage is a record, listed in a JSON index.
"""

from dataclasses import dataclass
from typing import TypeAlias

from ...ir.weights import Weight
from ...support.diagnostics import CompileError
from ..archive import Archive
from ..pickles import load_state, load_subclass, require_little_endian
from ..saved import Tensor, Unsupported, Wrapper
from .document import STRIDED, Json, dtype_of, parse, size_of

Payload: TypeAlias = Tensor | Wrapper | Unsupported

DEFAULT_PROGRAM = "model"
"""The one that `torch.export.save` writes and `torch.export.load` reads."""
_FLAT_GRAPH = "serialized_exported_program.json"
_SCHEMAS = range(5, 9)


@dataclass(frozen=True)
class Saved:
    program: Json
    payloads: dict[str, Payload]
    """Parameters, buffers and constants, by attribute path."""
    has_examples: bool
    """Whether example inputs were saved. Without them, PyTorch does not enforce the guards."""


def load(archive: Archive, method: str | None = None) -> Saved:
    require_little_endian(archive)
    program = document(archive, name := chosen_program(archive, method))
    if _FLAT_GRAPH in archive:
        constants, weights = (_nested(archive, f"serialized_{n}.pt") for n in ("constants", "state_dict"))
        examples = "serialized_example_inputs.pt"
    else:
        constants, weights = (_folder(archive, kind, name) for kind in ("constants", "weights"))
        examples = f"data/sample_inputs/{name}.pt"
    return Saved(program, constants | weights, examples in archive and archive.record(examples).size > 0)


def program_names(archive: Archive) -> list[str]:
    graphs = (name for name in archive.names if name.startswith("models/") and name.endswith(".json"))
    names = [name.removeprefix("models/").removesuffix(".json") for name in graphs]
    return [DEFAULT_PROGRAM] if _FLAT_GRAPH in archive or not names else names


def chosen_program(archive: Archive, method: str | None) -> str:
    names, file = program_names(archive), archive.source.path.name
    name = method or (names[0] if len(names) == 1 else DEFAULT_PROGRAM)
    if name in names:
        return name
    if len(names) == 1:
        raise CompileError(f"{file} has no program {name}, but only the one, {names[0]}; leave --method out")
    fault = f"has no program {method}" if method else "holds several programs"
    raise CompileError(f"{file} {fault}; choose one with --method: {', '.join(names)}")


def document(archive: Archive, name: str) -> Json:
    """The JSON of one of the `program_names`."""
    return _program(archive, _FLAT_GRAPH if _FLAT_GRAPH in archive else f"models/{name}.json")


def schema_version(program: Json) -> int:
    version = program["schema_version"]
    return (version if isinstance(version.value, int) else version["major"]).of(int)


def _program(archive: Archive, record: str) -> Json:
    program = parse(archive.read(record), record)
    if (major := schema_version(program)) not in _SCHEMAS:
        raise CompileError(
            f"{archive.source.path.name} has version {major} of the torch.export format, and torchdown reads "
            f"{_SCHEMAS[0]} to {_SCHEMAS[-1]}; export the model again with a PyTorch from 2.4 to 2.13"
        )
    return program


def _folder(archive: Archive, kind: str, model: str) -> dict[str, Payload]:
    folder = f"data/{kind}"
    if f"{folder}/{model}.pt" in archive:
        return _nested(archive, f"{folder}/{model}.pt")
    record = f"{folder}/{model}_{kind}_config.json"
    index = parse(archive.read(record), record)["config"]
    return {name: _raw(archive, folder, entry) for name, entry in index.fields()}


def _nested(archive: Archive, record: str) -> dict[str, Payload]:
    if not archive.record(record).size:
        return {}
    with archive.nested(record) as inner:
        values = Json(load_state(inner), record)
    return {
        name: x.value if isinstance(x.value, Payload) else Unsupported("a value that is not a plain tensor")
        for name, x in values.fields()
    }


def _raw(archive: Archive, folder: str, entry: Json) -> Payload:
    meta = entry["tensor_meta"]
    if entry["use_pickle"].value or meta["layout"].value != STRIDED:
        wrapper = _subclass(archive, f"{folder}/{entry['path_name'].of(str)}") if meta.value else None
        return wrapper or Unsupported("a tensor subclass or another object that only Python can load")
    try:
        dtype = dtype_of(meta["dtype"])
    except CompileError:
        return Unsupported("a tensor of an element type that is not supported")
    record = archive.record(f"{folder}/{entry['path_name'].of(str)}")
    if not record.size and all(size_of(size) != 0 for size in meta["sizes"].items()):
        return Unsupported("a tensor without values, as on the meta device")
    shape, strides = (tuple(map(_fixed_size, meta[key].items())) for key in ("sizes", "strides"))
    start = _fixed_size(meta["storage_offset"])
    return Tensor.view(archive, Weight(dtype, shape, record, start, strides))


def _subclass(archive: Archive, record: str) -> Wrapper | None:
    try:
        with archive.nested(record) as inner:
            return load_subclass(inner)
    except CompileError:  # It may be any pickle, and matters only if it is used.
        return None


def _fixed_size(size: Json) -> int:
    if not isinstance(number := size_of(size), int):
        raise size.damaged("is not a number")
    return number
