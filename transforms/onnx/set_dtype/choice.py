"""The element type that each group gets."""

from collections.abc import Iterator

from ....dialects.onnx.builder.inference import signature
from ....ir.program import OLDEST_OPSET
from ....ir.types import static_shape_of
from ....support.closure import reachable
from ....support.dtypes import DType
from ....targets.legalizer import first_opset
from ....targets.onnxruntime import CPU
from . import operators as ops
from .constants import is_bulky, is_geometric
from .groups import Group, Groups
from .natures import Natures
from .storage import weights_among

_NOT_GEOMETRY = ops.NORMS | ops.BOUNDED | ops.ACTIVATIONS | {ops.PORT}


class Choice(dict[Group, DType]):
    def __init__(self, groups: Groups, target: DType, ports: dict[Group, DType]) -> None:
        self.groups, self.target = groups, target
        _protect_sources(groups)
        self.natures = Natures(groups, target)
        for group in groups:
            if group.is_frozen or group.dtype is target:
                self[group] = group.dtype
            elif fixed := [ports[each] for each in (group, *group.ports) if each in ports]:
                self[group] = fixed[0]
        self.weights = weights_among([group for group in groups if group not in self], self.natures)
        self.update(dict.fromkeys(self.weights, target))
        if target is not DType.F32:
            self.update(dict.fromkeys(self._narrow(), target))
        of_f64_data = reachable(filter(is_f64_data, groups), self._f64_readers)
        self.update({x: self._wide(x, x in of_f64_data) for x in groups if x not in self})

    def _f64_readers(self, group: Group) -> Iterator[Group]:
        return (reader for reader in self.groups.readers(group) if reader.dtype is DType.F64)

    def _wide(self, group: Group, is_of_f64_data: bool) -> DType:
        """f64 stays where it is the program's own choice, and not merely the type of its data."""
        if group.dtype is not DType.F64:
            return DType.F32
        needs_f64 = any(self.natures[each].needs_f64 for each in (group, *self.groups.sources(group)))
        return DType.F32 if is_of_f64_data and not needs_f64 and not group.is_exact else DType.F64

    def _narrow(self) -> set[Group]:
        """Products, and what lies after them or before them as long as that saves casts."""
        groups = self.groups
        free = {
            x for x in groups if x not in self and self._is_safe(x) and self._runs(x)
        } - self._before_wide()
        fixed = [group for group in groups if self.get(group) is self.target]
        products = [group for group in free if group.op_type in ops.PRODUCTS]
        narrow = reachable([*fixed, *products], lambda group: free.intersection(groups.readers(group)))

        def is_read_narrow(group: Group) -> bool:
            return {reader in narrow for reader in groups.readers(group)} == {True}

        for group in reversed(groups):
            tensors = [x for x in groups.sources(group) if not x.data or is_bulky(x.data)]
            only_moves = group.op_type in ops.MOVES and len(tensors) == 1 and not tensors[0].data
            if group in free and (only_moves or not tensors) and is_read_narrow(group):
                narrow.add(group)
        constants = (x for x in groups if x.data and x not in self and self.natures.fits(self.natures[x]))
        return narrow | set(filter(is_read_narrow, constants))

    def _is_safe(self, group: Group) -> bool:
        is_listed = group.op_type in ops.FOLLOWING or group.op_type in ops.PRODUCTS
        return is_listed and not group.is_exact and not group.is_frozen and group not in self.natures.unsafe

    def _runs(self, group: Group) -> bool:
        """Whether the op has a kernel. If it had to be widened again, narrowing it would only lose digits."""
        if group.op_type in ("Cast", ops.JOIN, "ConstantOfShape"):
            return self.target is DType.F16 or group.op_type == "Cast"
        opset = max(self.groups.opset, first_opset(group.op_type), OLDEST_OPSET)
        formal = signature(group.op_type, self.groups.opset)
        return all(
            self.target in formal.input(use.index).dtypes
            and self.target in CPU.kernels.dtypes(group.op_type, opset, use.index)
            for use in group.reads
        )

    def _before_wide(self) -> set[Group]:
        """The arithmetic between a product and a norm or softmax, such as a residual stream.

        There a cast is needed anyway, so it comes as early as it can.
        """
        wanting, found = set[Group](), set[Group]()
        for group in reversed(self.groups):
            is_layer = group.op_type in ops.PRODUCTS and self._is_safe(group)
            if is_layer or group.op_type == ops.PORT or group.dtype is self.target:
                continue
            if not self._is_safe(group):
                wanting.add(group)
            elif self._is_wanted(group, [reader in wanting for reader in self.groups.readers(group)]):
                wanting.add(group)
                found.add(group)
        return {group for group in found if group.op_type not in ops.MOVES}

    def _is_wanted(self, group: Group, by_readers: list[bool]) -> bool:
        sources = self.groups.sources(group)
        variables = [source for source in sources if not self.groups.is_known(source)]
        adds_vector = group.op_type == "Add" and any(x.data and x.data.numel > 1 for x in sources)
        if adds_vector and [source.op_type in ops.PRODUCTS for source in variables] == [True]:
            return any(x.data and is_bulky(x.data) for x in sources) and any(by_readers)  # A bias is fused.
        is_gate = group.op_type == "Mul" and len(variables) > 1
        if is_gate or group.op_type in ops.ACTIVATIONS or group.op_type in ops.BLENDS:
            return any(by_readers) and all(by_readers)
        return any(by_readers)


def _protect_sources(groups: Groups) -> None:
    """What is frozen gets its constants as they are, and what is exact its operands, back to a layer."""

    def constants(group: Group) -> Iterator[Group]:
        return filter(groups.is_known, groups.sources(group))

    def is_layer(group: Group) -> bool:
        shapes = (static_shape_of(x) for x in group.operands[:2] if x in groups.known)
        return group.op_type in ops.PRODUCTS and any(shape and not is_geometric(shape) for shape in shapes)

    def geometry(group: Group) -> Iterator[Group]:
        return (x for x in groups.sources(group) if x.op_type not in _NOT_GEOMETRY and not is_layer(x))

    for group in reachable((group for group in groups if group.is_frozen), constants):
        group.is_frozen = True
    quantized = [x for group in groups if group.op_type == "QuantizeLinear" for x in constants(group)]
    for group in reachable([*quantized, *(group for group in groups if group.is_exact)], geometry):
        group.is_exact = True


def is_f64_data(group: Group) -> bool:
    """An input or a weight, and not a number."""
    if group.dtype is not DType.F64 or not group.values or static_shape_of(group.values[0]) == ():
        return False
    if group.data:
        return "name" in group.op.attributes or is_bulky(group.data)
    return any(port.op_type == ops.PORT and port.values for port in (group, *group.ports))
