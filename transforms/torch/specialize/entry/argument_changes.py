"""What a call does to its arguments. The caller gets each changed one back as the output `NAME.next`."""

from collections.abc import Iterator

from .....analysis.typed import Role, Typed
from .....support.diagnostics import CompileError
from ..core.compounds import are_same, parts_of
from ..core.values import Box, Runtime, Value, content_of, fields_of, tensor_facts
from .arguments import Arguments
from .results import as_output, leaves
from .spec_names import is_below

_Changes = Iterator[tuple[str, Runtime]]


class ArgumentChanges:
    """Made before the call, and asked after it. What is frozen starts afresh, and does not count."""

    def __init__(self, arguments: Arguments, names: list[str]) -> None:
        self.b, self.inputs, self.given = arguments.b, dict(arguments.inputs), arguments.values
        self.names = [name for name in names if self._has_inputs(name)]
        self.contents = {name: x.slot.value for name, x in self.given.items() if isinstance(x, Box)}
        self.tensors = {name: tensor.ssa for name, tensor in self.inputs.items()}

    def _has_inputs(self, name: str) -> bool:
        return any(is_below(each, name) for each in self.inputs)

    @property
    def are_only_writes(self) -> bool:
        """Whether every list and dict has the members that it had, and every tensor its shape."""
        boxes = all(content_of(self.given[name]) is content for name, content in self.contents.items())
        return boxes and all(self.inputs[name].ssa is ssa for name, ssa in self.tensors.items())

    def next_values(self) -> dict[str, Runtime]:
        """In the order of the inputs. A new member comes after those that its argument had."""
        order, found = list(self.inputs), list[tuple[int, str, Runtime]]()
        for argument in self.names:
            last = max(i for i, name in enumerate(order) if is_below(name, argument))
            for name, value in self._changes(argument, self.given[argument]):
                found.append((2 * order.index(name) if name in self.inputs else 2 * last + 1, name, value))
        return {name: value for _, name, value in sorted(found, key=lambda each: each[0])}

    def _changes(self, name: str, now: Value) -> _Changes:
        if name not in self.given:
            yield from self._outputs(name, now)
        elif name in self.inputs:
            yield from self._of_input(name, now)
        elif self._has_inputs(name):
            yield from self._of_container(name, now)

    def _outputs(self, name: str, value: Value) -> _Changes:
        try:
            found = list(leaves(self.b, value))
        except CompileError as error:
            refusal = _refusal(name, "gives it a value that ONNX cannot hold")
            raise CompileError(*refusal.blockers, *error.blockers) from None
        if not found and name in self.given:
            raise _refusal(name, "leaves nothing in it")
        return ((".".join((name, *path)), as_output(self.b, leaf)) for path, leaf in found)

    def _of_input(self, name: str, now: Value) -> _Changes:
        tensor = self.inputs[name]
        if name in self.contents:  # A list of numbers, which came as one tensor.
            if not isinstance(now, Box) or not isinstance(content := now.slot.value, (list, Runtime)):
                raise _refusal(name, "replaces it with a value of another kind")
            facts = tensor_facts(tensor)
            if facts and content is not self.contents[name] and not self._has_same_items(name, now):
                yield name, self.b.tensor("aten.tensor", now, facts.dtype.torch)
        elif now is not self.given[name]:
            yield from self._outputs(name, now)
        # A write to what turns out to be a copy counts too, and `prune-state` removes that output.
        elif tensor.ssa is not self.tensors[name] or tensor.is_written:
            yield name, tensor

    def _has_same_items(self, name: str, now: Box) -> bool:
        before, after = parts_of(self.contents[name]), parts_of(now)
        return before is not None and after is not None and are_same(before, after)

    def _of_container(self, name: str, now: Value) -> _Changes:
        given = self.given[name]
        before, after = parts_of(self.contents.get(name, given)) or {}, parts_of(now)
        if after is not None and before.keys() <= after.keys():
            fields = dict(zip(before, fields_of(given)))
            for label, part in after.items():
                member = f"{name}.{fields.get(label)}"
                yield from self._changes(member if member in self.given else f"{name}.{label}", part)
        elif sequence := self._as_sequence(now, list(before.values())):
            yield name, sequence
        else:
            raise _refusal(name, "removes members, or only the run can tell which it has")

    def _as_sequence(self, now: Value, before: list[Value]) -> Runtime | None:
        """A list of tensors that has shrunk, or whose length varies, comes back whole."""
        content = now.slot.value if isinstance(now, Box) else None
        if isinstance(content, Runtime):
            return content
        if not isinstance(content, list):
            return None
        first, *others = map(tensor_facts, content or before)
        for facts in others:
            first = first.join(facts) if first and facts and first.dtype is facts.dtype else None
        if first is None:
            return None
        typed = Typed(Role.TENSOR, first).listed
        return self.b.heap.runtime(self.b.emitter.list_of(content, typed.type), typed)


def _refusal(name: str, change: str) -> CompileError:
    return CompileError(
        f"the model changes the argument '{name}' in a way that no output can show: it {change}; "
        "let the model change a copy"
    )
