"""What stands for the functions that PyTorch's pickles call. Each raises ValueError for wrong arguments."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from ..ir.weights import Weight
from ..support.dtypes import DType
from .archive import Archive
from .saved import (
    FOUR_BITS,
    Device,
    QuantizedTensor,
    SparseTensor,
    Tensor,
    Unsupported,
)


@dataclass(frozen=True)
class Global:
    """A name from the file. It stands for an entry of the tables below, or for a TorchScript class."""

    name: str

    @property
    def is_script_class(self) -> bool:
        return self.name.startswith("__torch__.")


@dataclass(slots=True)
class Storage:
    archive: Archive
    member: str
    kind: str
    device: str


_STORAGE_NAMES = {
    **{"Bool": "bool", "Byte": "u8", "UInt16": "u16", "UInt32": "u32", "UInt64": "u64"},
    **{"Char": "i8", "Short": "i16", "Int": "i32", "Long": "i64"},
    **{"Half": "f16", "BFloat16": "bf16", "Float": "f32", "Double": "f64"},
    **{"ComplexFloat": "c64", "ComplexDouble": "c128", "QInt8": "i8", "QUInt8": "u8", "QInt32": "i32"},
}
_DTYPES = {
    **{f"torch.{name}Storage": DType.named(dtype) for name, dtype in _STORAGE_NAMES.items()},
    **{f"torch.{dtype.long}": dtype for dtype in DType},
}


def checked(value: Any, *kinds: type) -> Any:
    if type(value) not in kinds:
        raise ValueError
    return value


def short(value: Any, *kinds: type) -> Any:
    """A file can pass one long value to a million calls, so what a call goes through must be short."""
    if len(checked(value, *kinds)) > (4096 if value.__class__ is str else 64):
        raise ValueError
    return value


def _integers(values: Any) -> tuple[int, ...]:
    if not {int}.issuperset(map(type, short(values, tuple, list))):
        raise ValueError
    return tuple(values)


def _view(
    storage: Any, kind: str | None, start: Any, shape: Any, strides: Any, bits: Any, is_trained: bool = False
) -> Tensor | Unsupported:
    if checked(storage, Storage).device == "meta":
        return Unsupported("a tensor on the meta device, which has no values")
    if (kind := kind or str(storage.kind)) not in _DTYPES:
        return Unsupported(f"a tensor of the type {kind.removesuffix('Storage')}")
    record = storage.archive.record(storage.member)
    if not record.size and storage.member.startswith("traced_inputs/"):
        return Tensor.zeros(_DTYPES[kind], _integers(shape), record.source)  # PyTorch kept only the type.
    weight = Weight(_DTYPES[kind], _integers(shape), record, checked(start, int), _integers(strides))
    bits = checked(bits or {}, dict)
    return Tensor.view(storage.archive, weight, bool(bits.get("conj")), bool(bits.get("neg")), is_trained)


def _tensor(storage: Any, start: Any, shape: Any, strides: Any, *rest: Any) -> object:
    bits = rest[2] if len(rest) > 2 else None
    return _view(storage, None, start, shape, strides, bits, rest[:1] == (True,))


def _tensor_with_dtype(storage: Any, start: Any, shape: Any, strides: Any, *rest: Any) -> object:
    kind = checked(rest[2], Global).name
    return _view(storage, kind, start, shape, strides, rest[3] if len(rest) > 3 else None)


def _pairs(storage: Any, start: Any, shape: Any, strides: Any) -> object:
    """The bytes of a matrix whose elements have four bits."""
    match checked(start, int), _integers(shape), _integers(strides):
        case 0, (rows, columns), (step, 1) if step == columns and columns % 2 == 0:
            return _view(storage, "torch.uint8", 0, (rows, columns // 2), (columns // 2, 1), None)
        case _:
            return Unsupported(FOUR_BITS)


def _quantized(storage: Any, start: Any, shape: Any, strides: Any, quantizer: Any, *_: Any) -> object:
    bits = 4 if checked(storage, Storage).kind == "torch.QUInt4x2Storage" else None
    integers = _pairs(storage, start, shape, strides) if bits else _tensor(storage, start, shape, strides)
    if not isinstance(integers, Tensor):
        return integers
    match quantizer:
        case (Global("torch.per_tensor_affine"), float(scale), int(zero_point)):
            return QuantizedTensor(integers, scale, zero_point, None, bits)
        case (
            Global("torch.per_channel_affine" | "torch.per_channel_affine_float_qparams"),
            Tensor() as scales,
            Tensor() as zero_points,
            int(axis),
        ):
            return QuantizedTensor(integers, scales, zero_points, axis, bits)
        case _:
            return Unsupported("a tensor with an unknown kind of quantization")


def _sparse(*state: Any) -> object:
    """As TorchScript saves it: the layout's number, the shape, `requires_grad` and the parts."""
    match state:
        case (1, shape, bool(), Tensor() as indices, Tensor() as values, _):
            return SparseTensor(None, indices, values, _integers(shape))
        case (2, shape, bool(), Tensor() as offsets, Tensor() as indices, Tensor() as values, _):
            return SparseTensor(offsets, indices, values, _integers(shape))
        case _:
            return Unsupported("a sparse tensor")


def _first(value: object, *_: object) -> object:
    return value


def _unsupported(description: str) -> Callable[..., object]:
    return partial(_first, Unsupported(description))


def _device(kind: object, index: object = None) -> Device:
    return Device(short(kind, str) + ("" if index is None else f":{checked(index, int)}"))


def _complex(real: object, imaginary: object) -> complex:
    return complex(checked(real, float), checked(imaginary, float))


def _empty_dict() -> dict[object, object]:
    return {}


CONSTRUCTORS: dict[str, Callable[..., object]] = {
    "torch._utils._rebuild_tensor": _tensor,
    "torch._utils._rebuild_tensor_v2": _tensor,
    "torch._utils._rebuild_tensor_v3": _tensor_with_dtype,
    "torch._utils._rebuild_qtensor": _quantized,
    "torch._utils._rebuild_parameter": _first,
    "torch._utils._rebuild_parameter_with_state": _first,
    "torch._utils._rebuild_sparse_tensor": _sparse,
    "torch._utils._rebuild_meta_tensor_no_storage": _unsupported("a tensor on the meta device"),
    "torch.serialization._get_layout": _unsupported("a layout"),
    "torch.jit._pickle.restore_type_tag": _first,
    **{f"torch.jit._pickle.build_{kind}list": _first for kind in ("int", "double", "bool", "tensor")},
    "torch.device": _device,
    "torch.Size": _integers,
    "collections.OrderedDict": _empty_dict,
    "builtins.complex": _complex,
    "__builtin__.complex": _complex,
}
