"""The example inputs that a trace was made with, as input specs."""

from collections.abc import Sequence
from typing import Any

from ...ir.specs import Spec, parse_spec
from ...ir.types import TensorInfo
from ...support.diagnostics import CompileError
from ..archive import Archive
from ..pickles import load_pickle
from ..saved import QuantizedTensor, SparseTensor, Tensor
from .saved_tensors import walk

RECORD = "traced_inputs.pkl"


def recorded_specs(archive: Archive, method: str, names: Sequence[str]) -> list[str]:
    """Nothing if the record is missing or unreadable: the user can still give the specs."""
    try:
        record: Any = load_pickle(archive, RECORD, "traced_inputs") if RECORD in archive else None
        examples: Any = record.get(method) if record.__class__ is dict else None
        if examples.__class__ not in (list, tuple) or len(examples) > len(names):
            return []
        found = [item for name, example in zip(names, examples) for item in walk(example, name)]
        if any(isinstance(value, QuantizedTensor | SparseTensor) for _, value in found):
            return []  # No spec stands for one.
        specs = [str(Spec(path, TensorInfo(v.dtype, v.shape))) for path, v in found if isinstance(v, Tensor)]
        return [str(parse_spec(spec)) for spec in specs]
    except CompileError:
        return []
