"""A .pt2 archive in a form that PyTorch loads without the classes of its arguments and results.

Those may be a Hugging Face `ModelOutput`, a dataclass or a named tuple that only the exporting process knew.
The graph works on their members, so a copy of the archive has flat tuples in their place. No module that
they name is imported.
"""

import ast
import io
import json
import pickle
import re
import shutil
import sys
import tempfile
import zipfile
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any

from ....frontends.archive import Archive
from ....frontends.exported import guards, records
from ....ir.weights import Source
from .tensors import torch

_PLAIN = (None, "builtins.tuple", "builtins.list", "builtins.dict", "collections.OrderedDict")
_SOURCE = re.compile(r"L\[[^\]]+\](\[[^\]]+\]|\.\w+\b(?!\())*")
_RECORDS = (
    *("models/{}.json", "data/sample_inputs/{}.pt", "data/weights/{}.pt", "data/constants/{}.pt"),
    *("data/weights/{}_weights_config.json", "data/constants/{}_constants_config.json"),
)
_OLD_RECORDS = ("serialized_exported_program.json", "serialized_example_inputs.pt")


@contextmanager
def plain_archive(path: Path, method: str | None, inputs: Sequence[str]) -> Generator[IO[bytes]]:
    """`inputs` are the names of the flat inputs. Of several programs, the chosen one becomes the only one."""
    with Archive(Source(path)) as archive:
        name, names = records.chosen_program(archive, method), records.program_names(archive)
        is_old = _OLD_RECORDS[0] in archive
        graph, examples = _OLD_RECORDS if is_old else (each.format(name) for each in _RECORDS[:2])
        document = json.loads(archive.read(graph))
        root = document["graph_module"]["module_call_graph"][0]["signature"]
        has_plain_arguments, changed = _is_plain(json.loads(root["in_spec"])[1]), dict[str, bytes]()
        if not has_plain_arguments:
            root["forward_arg_names"] = [f"argument{index}" for index in range(len(inputs))]
            document["guards_code"] = [_by_position(x, inputs) for x in document.get("guards_code", ())]
            if examples in archive and (pickled := archive.read(examples, sys.maxsize)):
                changed[examples] = _flat_examples(pickled, document["graph_module"])
        if _flatten_signatures(document["graph_module"]):
            changed[graph] = json.dumps(document).encode()
        top = "" if is_old else _top_folder(path, graph)
    with path.open("rb") as original, tempfile.TemporaryFile() as copy:
        if not changed and names == [records.DEFAULT_PROGRAM]:
            yield original  # As a file, since PyTorch would object to another suffix than .pt2.
            return
        renamed = {each.format(other): "" for each in _RECORDS for other in names}
        renamed |= {each.format(name): each.format(records.DEFAULT_PROGRAM) for each in _RECORDS}
        _rewrite(original, copy, top, changed, renamed)
        copy.seek(0)
        yield copy


def _top_folder(path: Path, record: str) -> str:
    with zipfile.ZipFile(path) as file:
        return min((x for x in file.namelist() if x.endswith(record)), key=len, default="").removesuffix(
            record
        )


def _rewrite(
    original: IO[bytes], copy: IO[bytes], top: str, changed: Mapping[str, bytes], renamed: Mapping[str, str]
) -> None:
    """A record that is renamed to nothing is left out."""
    with zipfile.ZipFile(original) as old, zipfile.ZipFile(copy, "w") as new:
        for member in old.infolist():
            record = member.filename.removeprefix(top)
            if not (name := renamed.get(record, record)):
                continue
            if not member.CRC:  # PyTorch can be told to write no checksums, and then none is to be checked.
                del member.CRC
            with old.open(member) as source, new.open(top + name, "w", force_zip64=True) as target:
                shutil.copyfileobj(io.BytesIO(changed[record]) if record in changed else source, target)


def _is_plain(tree: Mapping[str, Any]) -> bool:
    is_known = tree["type"] in _PLAIN and "__enum__" not in str(tree["context"])
    return is_known and all(map(_is_plain, tree["children_spec"]))


def _leaves(tree: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    return [tree] if tree["type"] is None else [x for child in tree["children_spec"] for x in _leaves(child)]


def _tuple_of(members: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    return {"type": "builtins.tuple", "context": "null", "children_spec": members}


def _flatten_signatures(module: Mapping[str, Any]) -> bool:
    """Whether any had to be. Submodules may have one too."""
    no_keywords: dict[str, Any] = {"type": "builtins.dict", "context": "[]", "children_spec": []}
    has_changed = False
    for signature in filter(None, (entry.get("signature") for entry in module["module_call_graph"])):
        for side in ("in_spec", "out_spec"):
            protocol, tree = json.loads(signature[side])
            if not _is_plain(tree):
                flat, has_changed = _tuple_of(_leaves(tree)), True
                flat = _tuple_of([flat, no_keywords]) if side == "in_spec" else flat
                signature[side] = json.dumps([protocol, flat])
    return has_changed


def _by_position(guard: str, inputs: Sequence[str]) -> str:
    def respelled(source: re.Match[str]) -> str:
        names = guards.input_names(ast.parse(source[0], mode="eval").body, inputs)
        return next((f"L['flat_args'][{inputs.index(x)}]" for x in names if x in inputs), source[0])

    return _SOURCE.sub(respelled, guard)


class _Stranger:
    """Stands in for any class or function in a pickle, and keeps what it is given."""

    def __new__(cls, *arguments: object, **_: object) -> "_Stranger":
        (new := super().__new__(cls)).held = list(arguments)
        return new

    held: list[object]

    def __setstate__(self, state: object) -> None:
        self.held.append(state)

    def __setitem__(self, _: object, item: object) -> None:
        self.held.append(item)

    append = __setstate__


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        makes_tensors = module in ("torch", "torch._utils", "torch._tensor", "torch.storage")
        is_known = makes_tensors or (module, name) == ("collections", "OrderedDict")
        return super().find_class(module, name) if is_known else _Stranger


def _flat_examples(pickled: bytes, module: Mapping[str, Any]) -> bytes:
    """Each input gets the next tensor of its shape. PyTorch enforces guards only if there are examples."""
    tensors: list[Any] = []
    with suppress(Exception):  # A pickle may need its classes in any way. Then inputs are only generated.
        machine = SimpleNamespace(__name__="pickle", Unpickler=_Unpickler)
        saved = torch.load(io.BytesIO(pickled), "cpu", pickle_module=machine, weights_only=False)
        tensors = list(_tensors_in(saved, set()))
    flat: list[Any] = []
    for spec in module["signature"]["input_specs"]:
        if "user_input" in spec or "constant_input" in spec:
            name = spec.get("user_input", {}).get("arg", {}).get("as_tensor", {}).get("name")
            meta = module["graph"]["tensor_values"].get(name)
            fitting = (index for index, x in enumerate(tensors) if meta and _fits(x, meta["sizes"]))
            flat.append(None if (index := next(fitting, None)) is None else tensors.pop(index))
    torch.save((tuple(flat), {}), file := io.BytesIO())
    return file.getvalue()


def _fits(tensor: Any, sizes: Sequence[Mapping[str, Any]]) -> bool:
    hints = [(size.get("as_expr", {}).get("hint") or size).get("as_int") for size in sizes]
    return tensor.dim() == len(hints) and all(hint in (None, size) for hint, size in zip(hints, tensor.shape))


def _tensors_in(value: Any, seen: set[int]) -> Iterator[Any]:
    kind = value.__class__
    if torch.is_tensor(value):
        yield value
    elif id(value) not in seen and issubclass(kind, _Stranger | dict | list | tuple):
        seen.add(id(value))
        for item in value.held if kind is _Stranger else value.values() if issubclass(kind, dict) else value:
            yield from _tensors_in(item, seen)
