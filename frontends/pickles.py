"""A pickle machine for PyTorch's archives. It imports and calls nothing that a file names.

Python's own cannot read TorchScript's enums, and a small file can make it crash or fill the memory.
"""

import struct
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

from ..ir.weights import Weight
from ..support.diagnostics import CompileError
from ..support.dtypes import DType
from ..support.limits import MAX_PICKLE_NESTING, MAX_PICKLE_STEPS, MAX_PICKLE_VALUES
from ..support.signatures import takes
from .archive import Archive
from .saved import (
    FOUR_BITS,
    Device,
    EnumMember,
    Instance,
    QuantizedTensor,
    SparseTensor,
    Tensor,
    Unsupported,
    Wrapper,
)


def load_pickle(archive: Archive, name: str, storage_folder: str) -> object:
    """The value in the member `name`, whose tensors lie in `storage_folder`, such as `data`.

    It is made of None, numbers, strings, tuples, lists, dicts and the classes of `saved`.
    It has no cycles, and is small and shallow enough to be walked recursively.
    """
    require_little_endian(archive)
    machine = _Machine(archive, name, storage_folder.rstrip("/"))
    value = machine.load()
    machine.count_values(value, 0, {})
    return value


def load_debug_pickle(archive: Archive, name: str) -> object:
    """Like `load_pickle`, but quicker: the value may share parts without limit, so do not walk it."""
    return _Machine(archive, name, "").load()


def load_subclass(archive: Archive) -> Wrapper | None:
    """The tensor subclass that `torch.save` has put in an archive, without the Python objects in it."""
    require_little_endian(archive)
    value = _SubclassMachine(archive, "data.pkl", "data").load()
    return value if isinstance(value, Wrapper) else None


def require_little_endian(archive: Archive) -> None:
    if "byteorder" in archive and archive.read("byteorder").strip() != b"little":
        raise CompileError(
            f"{archive.source.path.name} was saved on a big-endian machine; "
            "load it with PyTorch on a little-endian one and save it again"
        )


@dataclass(frozen=True)
class _Global:
    """A name from the file. It stands for an entry of the tables below, or for a TorchScript class."""

    name: str

    @property
    def is_script_class(self) -> bool:
        return self.name.startswith("__torch__.")


@dataclass(slots=True)
class _Storage:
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


def _checked(value: Any, *kinds: type) -> Any:
    if type(value) not in kinds:
        raise ValueError
    return value


def _short(value: Any, *kinds: type) -> Any:
    """A file can pass one long value to a million calls, so what a call goes through must be short."""
    if len(_checked(value, *kinds)) > (4096 if value.__class__ is str else 64):
        raise ValueError
    return value


def _integers(values: Any) -> tuple[int, ...]:
    if not {int}.issuperset(map(type, _short(values, tuple, list))):
        raise ValueError
    return tuple(values)


def _view(
    storage: Any, kind: str | None, start: Any, shape: Any, strides: Any, bits: Any, is_trained: bool = False
) -> Tensor | Unsupported:
    if _checked(storage, _Storage).device == "meta":
        return Unsupported("a tensor on the meta device, which has no values")
    if (kind := kind or str(storage.kind)) not in _DTYPES:
        return Unsupported(f"a tensor of the type {kind.removesuffix('Storage')}")
    record = storage.archive.record(storage.member)
    if not record.size and storage.member.startswith("traced_inputs/"):
        return Tensor.zeros(_DTYPES[kind], _integers(shape), record.source)  # PyTorch kept only the type.
    weight = Weight(_DTYPES[kind], _integers(shape), record, _checked(start, int), _integers(strides))
    bits = _checked(bits or {}, dict)
    return Tensor.view(storage.archive, weight, bool(bits.get("conj")), bool(bits.get("neg")), is_trained)


def _tensor(storage: Any, start: Any, shape: Any, strides: Any, *rest: Any) -> object:
    bits = rest[2] if len(rest) > 2 else None
    return _view(storage, None, start, shape, strides, bits, rest[:1] == (True,))


def _tensor_with_dtype(storage: Any, start: Any, shape: Any, strides: Any, *rest: Any) -> object:
    kind = _checked(rest[2], _Global).name
    return _view(storage, kind, start, shape, strides, rest[3] if len(rest) > 3 else None)


def _pairs(storage: Any, start: Any, shape: Any, strides: Any) -> object:
    """The bytes of a matrix whose elements have four bits."""
    match _checked(start, int), _integers(shape), _integers(strides):
        case 0, (rows, columns), (step, 1) if step == columns and columns % 2 == 0:
            return _view(storage, "torch.uint8", 0, (rows, columns // 2), (columns // 2, 1), None)
        case _:
            return Unsupported(FOUR_BITS)


def _quantized(storage: Any, start: Any, shape: Any, strides: Any, quantizer: Any, *_: Any) -> object:
    bits = 4 if _checked(storage, _Storage).kind == "torch.QUInt4x2Storage" else None
    integers = _pairs(storage, start, shape, strides) if bits else _tensor(storage, start, shape, strides)
    if not isinstance(integers, Tensor):
        return integers
    match quantizer:
        case (_Global("torch.per_tensor_affine"), float(scale), int(zero_point)):
            return QuantizedTensor(integers, scale, zero_point, None, bits)
        case (
            _Global("torch.per_channel_affine" | "torch.per_channel_affine_float_qparams"),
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
    return Device(_short(kind, str) + ("" if index is None else f":{_checked(index, int)}"))


def _complex(real: object, imaginary: object) -> complex:
    return complex(_checked(real, float), _checked(imaginary, float))


def _empty_dict() -> dict[object, object]:
    return {}


_CONSTRUCTORS: dict[str, Callable[..., object]] = {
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

_U16, _I32, _U32, _F64 = (struct.Struct(layout).unpack_from for layout in ("<H", "<i", "<I", ">d"))
_LITERALS = {0x4E: None, 0x88: True, 0x89: False, 0x29: ()}  # NONE, NEWTRUE, NEWFALSE, EMPTY_TUPLE
_PLAIN = frozenset({type(None), bool, int, float, complex, str})
_LEAVES = _PLAIN | {Tensor, QuantizedTensor, SparseTensor, EnumMember, Device, Unsupported}

_CHARACTERS_PER_VALUE = 32


class _Machine:
    def __init__(self, archive: Archive, name: str, storage_folder: str) -> None:
        self.archive, self.name, self.storage_folder = archive, name, storage_folder

    def load(self) -> object:
        try:
            return self._run(self.archive.read(self.name))
        except (LookupError, struct.error, ValueError):  # Its stack, memo or bytes run out, or a check fails.
            raise self.archive.damaged(f"the record {self.name} is not a valid pickle") from None

    def _run(self, code: bytes) -> object:
        # One loop over local variables, with the commonest instructions first, since large models
        # have millions of them.
        stack: list[Any] = []
        marks: list[int] = []
        memo: dict[int, Any] = {}
        push, pop, at = stack.append, stack.pop, 0
        for _ in range(MAX_PICKLE_STEPS):
            opcode = code[at]
            at += 1
            if opcode == 0x4B:  # BININT1
                push(code[at])
                at += 1
            elif opcode == 0x71:  # BINPUT
                memo[code[at]] = stack[-1]
                at += 1
            elif opcode == 0x68:  # BINGET
                push(memo[code[at]])
                at += 1
            elif opcode == 0x4D:  # BININT2
                push(_U16(code, at)[0])
                at += 2
            elif 0x85 <= opcode <= 0x87:  # TUPLE1, TUPLE2, TUPLE3
                start = 0x84 - opcode
                if len(stack) < -start:
                    raise ValueError
                stack[start:] = (tuple(stack[start:]),)
            elif opcode == 0x58:  # BINUNICODE
                start, at = at + 4, at + 4 + _U32(code, at)[0]
                push(code[start:at].decode(errors="replace"))
            elif opcode == 0x72:  # LONG_BINPUT
                memo[_U32(code, at)[0]] = stack[-1]
                at += 4
            elif opcode == 0x6A:  # LONG_BINGET
                push(memo[_U32(code, at)[0]])
                at += 4
            elif opcode == 0x28:  # MARK
                marks.append(len(stack))
            elif opcode == 0x74:  # TUPLE
                start = marks.pop()
                stack[start:] = (tuple(stack[start:]),)
            elif opcode in _LITERALS:
                push(_LITERALS[opcode])
            elif opcode == 0x5D:  # EMPTY_LIST
                push([])
            elif opcode == 0x7D:  # EMPTY_DICT
                push({})
            elif opcode in b"eaus":  # APPENDS, APPEND, SETITEMS, SETITEM
                start = marks.pop() if opcode in b"eu" else len(stack) - (1 if opcode == 0x61 else 2)
                items = stack[start:]
                del stack[start:]
                if opcode in b"ea":
                    _checked(stack[-1], list).extend(items)
                else:
                    _checked(stack[-1], dict).update(zip(map(_key, items[::2]), items[1::2], strict=True))
            elif opcode == 0x4A:  # BININT
                push(_I32(code, at)[0])
                at += 4
            elif opcode == 0x47:  # BINFLOAT
                push(_F64(code, at)[0])
                at += 8
            elif opcode == 0x8A and code[at] <= 8:  # LONG1
                start, at = at + 1, at + 1 + code[at]
                push(int.from_bytes(code[start:at], "little", signed=True))
            elif opcode == 0x63:  # GLOBAL
                start, at = at, code.index(b"\n", code.index(b"\n", at) + 1) + 1
                push(_Global(_short(code[start : at - 1].decode(), str).replace("\n", ".")))
            elif opcode in (0x52, 0x81):  # REDUCE, NEWOBJ
                arguments = pop()
                push(self._construct(_checked(pop(), _Global), arguments))
            elif opcode == 0x62:  # BUILD
                state = pop()
                if stack[-1].__class__ is not dict:  # That of a state dict holds only version numbers.
                    _checked(stack[-1], Instance).state = state
            elif opcode == 0x51:  # BINPERSID
                push(self._storage(pop()))
            elif opcode == 0x80:  # PROTO
                at += 1
            elif opcode == 0x2E:  # STOP
                return pop()
            else:
                raise ValueError
        raise self._over_limit(f"{MAX_PICKLE_STEPS} instructions")

    def _construct(self, function: _Global, arguments: Any) -> object:
        if function.is_script_class:
            if type(arguments) is tuple and not arguments:
                return Instance(function.name)
            return EnumMember(function.name, _checked(arguments, int, float, str))
        if function.name not in _CONSTRUCTORS:
            raise self._foreign(function)
        if not takes(construct := _CONSTRUCTORS[function.name], len(_short(arguments, tuple))):
            raise ValueError
        return construct(*arguments)

    def _storage(self, identity: object) -> _Storage:
        match _checked(identity, tuple)[:4]:
            case ("storage", _Global(kind), str(key), str(device)):
                kind = kind.replace("torch.cuda.", "torch.")
                return _Storage(self.archive, f"{self.storage_folder}/{_short(key, str)}", kind, device)
            case _:
                raise ValueError

    def count_values(self, value: Any, depth: int, known: dict[int, tuple[int, int]]) -> tuple[int, int]:
        """How many values a walk would meet, and how deep it would go. Refuses what is over a limit."""
        if depth > MAX_PICKLE_NESTING:
            raise self._over_limit(f"{MAX_PICKLE_NESTING} levels of nesting")
        if id(value) not in known:
            count, height = 1, 0
            for item in self._items(value):
                if type(item) in _LEAVES:
                    count += 1 + (len(item) // _CHARACTERS_PER_VALUE if type(item) is str else 0)
                    height = height or 1
                else:
                    below = self.count_values(item, depth + 1, known)
                    count, height = count + below[0], max(height, below[1] + 1)
            known[id(value)] = count, height
        count, height = known[id(value)]
        if depth + height > MAX_PICKLE_NESTING:
            raise self._over_limit(f"{MAX_PICKLE_NESTING} levels of nesting")
        if count > MAX_PICKLE_VALUES:
            raise self._over_limit(f"{MAX_PICKLE_VALUES} values")
        return count, height

    def _items(self, value: object) -> list[object]:
        match value:
            case list() | tuple():
                return list(cast("list[object]", value))
            case dict():
                entries = cast("dict[object, object]", value)
                return [*entries, *entries.values()]
            case Instance():
                return [value.state]
            case _Global():
                raise self._foreign(value)
            case _Storage():
                raise self.archive.damaged(f"the record {self.name} holds a storage outside a tensor")
            case _:
                return []

    def _foreign(self, name: _Global) -> CompileError:
        return CompileError(
            f"{self.archive.source.path.name}: the record {self.name} needs the Python object "
            f"{name.name[:200]}, and torchdown runs no code from a model file; "
            "save the model with plain tensors only"
        )

    def _over_limit(self, limit: str) -> CompileError:
        return CompileError(
            f"{self.archive.source.path.name}: the record {self.name} is over the limit of {limit}"
        )


class _SubclassMachine(_Machine):
    def _construct(self, function: _Global, arguments: Any) -> object:
        match function.name, arguments:
            case "torch._tensor._rebuild_from_type_v2", (_, _Global(name), _, dict()):
                state: dict[str, object] = _short(arguments[3], dict)
                parts = {k: x for k, x in state.items() if isinstance(x, Tensor | Wrapper | Unsupported)}
                return Wrapper(name, parts)
            case name, _ if name in _CONSTRUCTORS:
                return super()._construct(function, arguments)
            case _:
                return Instance(function.name)


def _key(value: Any) -> object:
    """Hashing a nested tuple can take any time, and any depth of stack."""
    if type(value) not in _LEAVES and not _LEAVES.issuperset(map(type, _short(value, tuple))):
        raise ValueError
    return value
