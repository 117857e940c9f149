"""The model in the forms that verifying needs. A live module is exported only on demand, which is slow."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from ...frontends.detect import Format, detect_format
from ...ir import program
from ...ir.weights import Source
from .. import api, live, settings

_PRECISION = {
    **{program.DTYPE: "dtype", program.QUANTIZE: "quantize"},
    **{program.KEEP_IO_TYPES: "keep_io_types", program.EXCEPT_SCOPES: "except_scopes"},
}


class Model:
    """`given` is a path or a live model, and `options` are arguments of `load` for that."""

    def __init__(self, given: Any, options: Mapping[str, Any], folder: Path) -> None:
        self.given, self.options, self.folder = given, dict(options), folder
        self.is_eager = live.needs_export(given)
        self.format = detect_format(Source(given)) if isinstance(given, Path) else None
        self.is_pytorch = self.format in (None, Format.TORCHSCRIPT, Format.EXPORTED)
        if self.format is Format.MLIR:
            self._move_precision_to_options()

    @property
    def path(self) -> Path:
        return self._saved[0]

    @property
    def file_options(self) -> dict[str, Any]:
        """The options for the file at `path`."""
        return self.options | self._saved[1]

    @cached_property
    def _saved(self) -> tuple[Path, dict[str, Any]]:
        if isinstance(self.given, Path):
            return self.given, {}
        args, kwargs, method, mode = map(
            self.options.get, ("example_args", "example_kwargs", "method", "mode")
        )
        specs = settings.parse_specs(self.options.get("inputs"))
        source, specs = live.save_live(self.given, args, kwargs, specs, method, mode)
        (path := self.folder / source.path.name).write_bytes(source.content or b"")
        return path, {
            "inputs": [*map(str, specs)],
            "method": None if self.is_eager else method,
            "mode": "saved" if live.is_exported_in_eval_mode(self.given, mode) else mode,
            **dict.fromkeys(("example_args", "example_kwargs")),
        }

    def _move_precision_to_options(self) -> None:
        """IR may ask for a change of precision, which is verified apart from the rest."""
        module = api.load(
            self.given, weights=self.options.get("weights"), plugins=self.options.get("plugins")
        )
        if module.attributes.keys().isdisjoint(_PRECISION):
            return
        for key, name in _PRECISION.items():
            self.options[name] = self.options.get(name) or program.get(module, key)
            program.put(module, key, None)
        self.given, self.options["weights"] = self.folder / self.given.name, api.weight_files(module)
        api.save(module, self.given, format="mlir")
