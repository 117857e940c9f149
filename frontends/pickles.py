"""A pickle machine for PyTorch's archives. It imports and calls nothing that a file names.

Python's own cannot read TorchScript's enums, and a small file can make it crash or fill the memory.
"""

import struct
from typing import Any, cast

from ..support.diagnostics import CompileError
from ..support.limits import MAX_PICKLE_NESTING, MAX_PICKLE_STEPS, MAX_PICKLE_VALUES
from ..support.signatures import takes
from .archive import Archive
from .constructors import CONSTRUCTORS, Global, Storage, checked, short
from .saved import (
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
    return _Machine(archive, name, storage_folder.rstrip("/")).load_bounded()


def load_state(archive: Archive) -> object:
    """Like `load_pickle`, for the archive that `torch.save` makes of a state dict."""
    return _StateMachine(archive, "data.pkl", "data").load_bounded()


def load_debug_pickle(archive: Archive, name: str) -> object:
    """Like `load_pickle`, but quicker: the value may share parts without limit, so do not walk it."""
    return _Machine(archive, name, "").load()


def load_subclass(archive: Archive) -> Wrapper | None:
    """The tensor subclass that `torch.save` has put in an archive, without the Python objects in it."""
    require_little_endian(archive)
    value = _StateMachine(archive, "data.pkl", "data").load()
    return value if isinstance(value, Wrapper) else None


def require_little_endian(archive: Archive) -> None:
    if "byteorder" in archive and archive.read("byteorder").strip() != b"little":
        raise CompileError(
            f"{archive.source.path.name} was saved on a big-endian machine; "
            "load it with PyTorch on a little-endian one and save it again"
        )


_PLAIN_TENSORS = ("torch.Tensor", "torch.nn.parameter.Parameter", "torch.nn.parameter.Buffer")

_U16, _I32, _U32, _F64 = (struct.Struct(layout).unpack_from for layout in ("<H", "<i", "<I", ">d"))
_LITERALS = {0x4E: None, 0x88: True, 0x89: False, 0x29: ()}  # NONE, NEWTRUE, NEWFALSE, EMPTY_TUPLE
# The size of the length in SHORT_BINUNICODE, BINUNICODE8, SHORT_BINBYTES, BINBYTES, BINBYTES8 and BYTEARRAY8.
_STRINGS = {0x8C: 1, 0x8D: 8, 0x43: 1, 0x42: 4, 0x8E: 8, 0x96: 8}
_SET, _BYTES = Global("builtins.set"), Global("builtins.bytes")
_PLAIN = frozenset({type(None), bool, int, float, complex, str})
_LEAVES = _PLAIN | {Tensor, QuantizedTensor, SparseTensor, EnumMember, Device, Unsupported}
_KEYS = _LEAVES | {Global}

_CHARACTERS_PER_VALUE = 32


class _Machine:
    def __init__(self, archive: Archive, name: str, storage_folder: str) -> None:
        self.archive, self.name, self.storage_folder = archive, name, storage_folder

    def load(self) -> object:
        try:
            return self._run(self.archive.read(self.name))
        except (LookupError, struct.error, ValueError):  # Its stack, memo or bytes run out, or a check fails.
            raise self.archive.damaged(f"the record {self.name} is not a valid pickle") from None

    def load_bounded(self) -> object:
        require_little_endian(self.archive)
        self.count_values(value := self.load(), 0, {})
        return value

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
                if stack[-1].__class__ is Global:
                    continue
                if opcode in b"ea":
                    checked(stack[-1], list).extend(items)
                else:
                    checked(stack[-1], dict).update(zip(map(_key, items[::2]), items[1::2], strict=True))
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
                push(Global(short(code[start : at - 1].decode(), str).replace("\n", ".")))
            elif opcode in (0x52, 0x81):  # REDUCE, NEWOBJ
                arguments = pop()
                push(self._construct(checked(pop(), Global), arguments))
            elif opcode == 0x62:  # BUILD
                state = pop()
                if stack[-1].__class__ not in (dict, Global):  # A state dict's holds only version numbers.
                    checked(stack[-1], Instance).state = state
            elif opcode == 0x51:  # BINPERSID
                push(self._storage(pop()))
            elif opcode == 0x80:  # PROTO
                at += 1
            elif opcode == 0x2E:  # STOP
                return pop()
            elif opcode == 0x94:  # MEMOIZE
                memo[len(memo)] = stack[-1]
            else:
                at = self._run_later_protocol(opcode, code, at, stack, marks)
        raise self._over_limit(f"{MAX_PICKLE_STEPS} instructions")

    def _run_later_protocol(
        self, opcode: int, code: bytes, at: int, stack: list[Any], marks: list[int]
    ) -> int:
        """One instruction of protocols 3 to 5. Returns where the next one starts."""
        if opcode in _STRINGS:
            start = at + _STRINGS[opcode]
            at = start + int.from_bytes(code[at:start], "little")
            stack.append(code[start:at].decode(errors="replace") if opcode in b"\x8c\x8d" else _BYTES)
        elif opcode == 0x93:  # STACK_GLOBAL
            name, module = short(stack.pop(), str), short(stack.pop(), str)
            stack.append(Global(f"{module}.{name}"))
        elif opcode == 0x92:  # NEWOBJ_EX
            keywords, arguments, function = stack.pop(), stack.pop(), checked(stack.pop(), Global)
            stack.append(function if keywords else self._construct(function, arguments))
        elif opcode == 0x95:  # FRAME
            at += 8
        elif opcode in b"\x8f\x90\x91":  # EMPTY_SET, ADDITEMS, FROZENSET
            if opcode != 0x8F:
                del stack[marks.pop() :]
            stack += [_SET] * (opcode != 0x90)
        else:
            raise ValueError
        return at

    def _construct(self, function: Global, arguments: Any) -> object:
        if function.is_script_class:
            if type(arguments) is tuple and not arguments:
                return Instance(function.name)
            return EnumMember(function.name, checked(arguments, int, float, str))
        if function.name not in CONSTRUCTORS:
            raise self._foreign(function)
        if not takes(construct := CONSTRUCTORS[function.name], len(short(arguments, tuple))):
            raise ValueError
        return construct(*arguments)

    def _storage(self, identity: object) -> Storage:
        match checked(identity, tuple)[:4]:
            case ("storage", Global(kind), str(key), str(device)):
                kind = kind.replace("torch.cuda.", "torch.")
                return Storage(self.archive, f"{self.storage_folder}/{short(key, str)}", kind, device)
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
            case Global():
                raise self._foreign(value)
            case Storage():
                raise self.archive.damaged(f"the record {self.name} holds a storage outside a tensor")
            case _:
                return []

    def _foreign(self, name: Global) -> CompileError:
        return CompileError(
            f"{self.archive.source.path.name}: the record {self.name} needs the Python object "
            f"{name.name[:200]}, and torchdown runs no code from a model file; "
            "save the model with plain tensors only"
        )

    def _over_limit(self, limit: str) -> CompileError:
        return CompileError(
            f"{self.archive.source.path.name}: the record {self.name} is over the limit of {limit}"
        )


class _StateMachine(_Machine):
    """For what `torch.save` wrote, where a tensor's attributes may be any Python objects.

    Calling an unknown name gives that name. So it is refused only if it is not among those attributes.
    """

    def _construct(self, function: Global, arguments: Any) -> object:
        match function.name, arguments:
            case "torch._tensor._rebuild_from_type_v2", (Global() as plain, Global(name), inner, state):
                if name in _PLAIN_TENSORS:  # It has attributes, as an nn.Buffer has.
                    return super()._construct(plain, inner)
                held: dict[str, object] = short(state, dict) if state.__class__ is dict else {}
                parts = {k: x for k, x in held.items() if isinstance(x, Tensor | Wrapper | Unsupported)}
                return Wrapper(name, parts)
            case name, _ if name in CONSTRUCTORS:
                return super()._construct(function, arguments)
            case _:
                return function


def _key(value: Any) -> object:
    """Hashing a nested tuple can take any time, and any depth of stack."""
    if type(value) not in _KEYS and not _KEYS.issuperset(map(type, short(value, tuple))):
        raise ValueError
    return value
