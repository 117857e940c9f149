"""The element type that each group gets."""

from collections.abc import Iterable, Iterator

from ....dialects.onnx.builder.inference import signature
from ....dialects.onnx.matching import data_of
from ....ir.program import OLDEST_OPSET
from ....ir.scopes import Scope, blocker_at
from ....ir.tensors import tensor_data
from ....ir.types import static_shape_of
from ....support.closure import reachable
from ....support.diagnostics import Blocker
from ....support.dtypes import DType, largest_finite
from ....targets.legalizer import first_opset
from ....targets.onnxruntime import CPU
from ...exemptions import weight_name
from . import operators as ops
from .constants import Extent, extent_of, is_bulky, is_geometric, is_large, overflows
from .groups import Group, Groups
from .natures import Natures, is_embedding, is_mask

_NOT_GEOMETRY = ops.NORMS | ops.BOUNDED | ops.ACTIVATIONS | {ops.PORT}
_WIDE_ONLY_FOR_ALL = ops.ACTIVATIONS | ops.BLENDS | {"Mul"}


class Choice(dict[Group, DType]):
    def __init__(self, groups: Groups, target: DType, ports: dict[Group, DType]) -> None:
        self.groups, self.target = groups, target
        self._protect_sources()
        self.natures = Natures(groups, target, self._extent)
        self.blockers: list[Blocker] = []
        self._of_f64_data = reachable(filter(is_f64_data, groups), self._f64_readers)
        for group in groups:
            if group.is_frozen or group.dtype is target:
                self[group] = group.dtype
            elif fixed := [ports[each] for each in (group, *group.ports) if each in ports]:
                self[group] = fixed[0]
        self.weights = {group for group in groups if group not in self and self._is_stored_narrow(group)}
        """They are stored in the target type, whoever reads them."""
        self.update(dict.fromkeys(self.weights, target))
        if target is not DType.F32:
            self.update(dict.fromkeys(self._narrow(), target))
        self.update({group: self._wide(group) for group in groups if group not in self})

    def _extent(self, group: Group) -> Extent:
        """Constants that only get wider are not read."""
        data = tensor_data(group.op.attributes.get("value"))
        may_narrow = data and (self.target is not DType.F32 or data.dtype is DType.F64)
        return extent_of(data) if data and may_narrow else Extent(high=1.0 if data else 0.0)

    def _protect_sources(self) -> None:
        """What is frozen gets its constants as they are, and what is exact its operands, up to a layer."""
        groups = self.groups

        def constants(group: Group) -> Iterator[Group]:
            takes_any_type = group.op_type == ops.JOIN and not group.is_frozen
            return (
                source for source in groups.sources(group) if groups.is_known(source) and not takes_any_type
            )

        def geometry(group: Group) -> Iterator[Group]:
            sources = groups.sources(group)
            return (x for x in sources if x.op_type not in _NOT_GEOMETRY and not self._is_layer(x))

        for group in reachable((group for group in groups if group.is_frozen), constants):
            group.is_frozen = True
        quantized = [x for group in groups if "QuantizeLinear" in group.op_type for x in constants(group)]
        for group in reachable([*quantized, *(group for group in groups if group.is_exact)], geometry):
            group.is_exact = True

    def _is_layer(self, group: Group) -> bool:
        known = (static_shape_of(x) for x in group.operands[:2] if x in self.groups.known)
        return group.op_type in ops.PRODUCTS and any(shape and not is_geometric(shape) for shape in known)

    def _f64_readers(self, group: Group) -> Iterator[Group]:
        return (reader for reader in self.groups.readers(group) if reader.dtype is DType.F64)

    def _wide(self, group: Group) -> DType:
        """f64 stays where it is the program's own choice, and not merely the type of its data."""
        if group.dtype is not DType.F64:
            return DType.F32
        natures = (self.natures[each] for each in (group, *self.groups.sources(group)))
        if group.is_exact or any(nature.needs_f64 for nature in natures):
            return DType.F64
        return DType.F32 if group in self._of_f64_data else DType.F64

    def _is_stored_narrow(self, group: Group) -> bool:
        if (data := group.data) is None or not is_bulky(data) or group.is_exact:
            return False
        if self.target is DType.F32 and data.dtype is not DType.F64:
            return True
        moved = reachable([group], lambda each: filter(self._moves_constants, self.groups.readers(each)))
        readers = [reader for each in moved for reader in self.groups.readers(each)]
        values, extent = {value for each in moved for value in each.values}, self._extent(group)
        layers = [x for x in readers if x.op_type in ops.PRODUCTS and values & {*_factors(x)}]
        layers += [x for x in readers if is_embedding(x) and not is_mask(extent, self.target)]
        if layers and overflows(extent.peak, self.target):
            self.blockers.append(_too_large(group, extent, layers, self.target))
        nature = self.natures[group]
        if layers:
            return self.natures.fits(nature)
        return not nature.is_delicate and ("name" in group.op.attributes or is_large(data))

    def _moves_constants(self, group: Group) -> bool:
        return group.op_type in ops.MOVES and (self.groups.is_known(group) or group.op_type == "Slice")

    def _narrow(self) -> set[Group]:
        """Products, and what lies after them or before them as long as that saves casts."""
        groups, wanted_wide = self.groups, self._feeding_wide_ops()
        free = {
            group
            for group in groups
            if group not in self and group not in wanted_wide and self._is_safe(group) and self._runs(group)
        }
        fixed = [group for group in groups if self.get(group) is self.target]
        products = [group for group in free if group.op_type in ops.PRODUCTS]
        narrow = reachable(
            [*fixed, *products], lambda group: filter(free.__contains__, groups.readers(group))
        )
        for group in reversed(groups):
            variables = [x for x in groups.sources(group) if x.op_type != "Constant"]
            if group in free and len(variables) <= 1 and (group.op_type in ops.MOVES or not variables):
                narrow.update([group] * self._all_in(narrow, groups.readers(group)))
        for group in groups:  # Those in front of a loop's body are reached only now.
            if group not in self and group.data and self.natures.fits(self.natures[group]):
                narrow.update([group] * self._all_in(narrow, groups.readers(group)))
        return narrow

    @staticmethod
    def _all_in(narrow: set[Group], readers: Iterable[Group]) -> bool:
        return {reader in narrow for reader in readers} == {True}

    def _is_safe(self, group: Group) -> bool:
        is_listed = group.op_type in ops.FOLLOWING or group.op_type in ops.PRODUCTS
        return is_listed and not group.is_exact and group not in self.natures.unsafe

    def _runs(self, group: Group) -> bool:
        """Whether the op has a kernel. If it would be widened again, narrowing it would only lose digits."""
        if group.op_type in ("Cast", ops.JOIN, "ConstantOfShape"):
            return self.target is DType.F16 or group.op_type == "Cast"
        opset = max(self.groups.opset, first_opset(group.op_type), OLDEST_OPSET)
        formal = signature(group.op_type, self.groups.opset)
        return all(
            self.target in formal.input(use.index).dtypes
            and self.target in CPU.kernels.dtypes(group.op_type, opset, use.index)
            for use in group.reads
        )

    def _feeding_wide_ops(self) -> set[Group]:
        """The arithmetic between a product and a norm or softmax, such as a residual stream.

        There the cast is needed anyway, so it comes as early as it can.
        """
        groups, wanting, found = self.groups, set[Group](), set[Group]()
        for group in reversed(groups):
            if group.op_type in ops.PRODUCTS or group.op_type in (ops.PORT, "Constant"):
                wanting.update([group] * (group.is_frozen and group.dtype is not self.target))
            elif group.is_frozen or not self._is_safe(group):
                wanting.update([group] * (group.dtype is not self.target and group.op_type != ""))
            elif self._is_wanted(group, [reader in wanting for reader in groups.readers(group)]):
                wanting.add(group)
                found.update([group] * (group.op_type not in ops.MOVES))
        return found

    def _is_wanted(self, group: Group, by_readers: list[bool]) -> bool:
        variables = [x for x in self.groups.sources(group) if not self.groups.is_known(x)]
        if group.op_type == "Add" and [x.op_type in ops.PRODUCTS for x in variables] == [True]:
            constants = (data_of(x) for x in group.operands)
            if any(data and data.numel > 1 and not is_bulky(data) for data in constants):
                return False  # A runtime fuses the bias into the product.
        if group.op_type in _WIDE_ONLY_FOR_ALL and (group.op_type != "Mul" or len(variables) > 1):
            return any(by_readers) and all(by_readers)
        return any(by_readers)


def is_f64_data(group: Group) -> bool:
    """An input or a weight, and not a number."""
    if group.dtype is not DType.F64 or group.reads:
        return False
    is_source = group.op_type == ops.PORT or bool(group.ports) or "name" in group.op.attributes
    return (is_source or bool(group.data and is_bulky(group.data))) and static_shape_of(group.values[0]) != ()


def _factors(product: Group) -> list[object]:
    """Not what it adds, which may be a mask."""
    return [*product.operands[: 2 if product.op_type in ("Gemm", "Attention") else None]]


def _too_large(weight: Group, extent: Extent, layers: list[Group], target: DType) -> Blocker:
    name = weight_name(weight.op)
    modules = dict.fromkeys(Scope.of(layer.op).path or name for layer in layers)
    remedies = [" ".join(f"--except {module}" for module in modules)] * all(modules)
    remedies += ["--dtype bf16"] * (not overflows(extent.peak, DType.BF16))
    advice = f"; pass {', or '.join(remedies)}" if remedies else ""
    return blocker_at(
        layers[0].op,
        f"{f'the weight {name!r}' if name else 'a weight'} reaches {extent.peak:.3g}, "
        f"and {target} ends at {largest_finite(target):.5g}{advice}",
    )
