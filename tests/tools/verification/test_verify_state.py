"""`verify` on state, and on arguments that the model changes."""

import re

import onnx
import pytest
import torch
from torch import nn

import torchdown
from support.harness import convert, f32, save
from support.planted import altered, as_file, with_frozen_state
from support.scoped_models import VIAS, Stateful, made


@pytest.mark.parametrize("via", ["script", "export"])
@pytest.mark.parametrize("spec", [[], ["sum.total:f32[2]"], ["sum.total=3"]])
def test_state_is_compared_over_two_calls(verify, via, spec):
    archive, frozen = save(made(Stateful), [f32(2)], via), [each for each in spec if "=" in each]
    converted = convert(archive, ["f32[2]", *spec])
    status, report = verify(archive, converted, *(f"--input={each}" for each in frozen))
    assert status == 0, report
    assert ("second call" in report) == ("sum.total.next" in report) == (not frozen)


class Ramp(nn.Module):
    ramp: torch.Tensor | None

    def __init__(self):
        super().__init__()
        self.ramp = None

    def forward(self, x):
        ramp = self.ramp
        if ramp is None:
            ramp = torch.arange(x.size(0)).float()
            self.ramp = ramp
        return x * ramp.sum()


class Delay(nn.Module):
    last: torch.Tensor | None

    def __init__(self):
        super().__init__()
        self.last = None

    def forward(self, x):
        last = self.last
        self.last = x if last is None or last.size(0) != 9 else None
        return x if last is None else x - x.sum() + last.sum()


@pytest.mark.parametrize(("module", "frozen"), [(Ramp, "ramp=None"), (Delay, "last=None")])
def test_state_that_the_file_lacks_shows_when_sizes_or_values_change(verify, module, frozen):
    archive = save(module(), via="script")
    status, report = verify(archive, convert(archive, ["f32[n]"]))
    assert status == 0 and "130 calls in succession: ok" in report, report
    status, report = verify(archive, convert(archive, ["f32[n]", frozen]))
    assert status == 1 and "in succession, generated inputs" in report, report


def test_a_traced_constant_is_followed_over_several_calls(verify):
    total = torch.zeros(2)
    archive = save(lambda x: total.add_(x) * 2, [f32(2)])
    assert verify(archive, convert(archive))[0] == 0
    assert verify(archive, convert(archive, ["constant_0=0"]))[0] == 1


def test_state_with_a_spec_is_not_fed_where_its_sizes_do_not_fit(verify):
    archive = save(Delay(), via="script")
    status, report = verify(archive, convert(archive, ["x:f32[3]", "last:f32[3]"]))
    assert status == 0, report
    archive = save(Ramp(), via="script")
    status, report = verify(archive, convert(archive, ["x:f32[n]", "ramp:f32[n]"]))
    assert status == 0 and "130 calls in succession" in report, report


class Writes(nn.Module):
    def forward(self, x, caches: list[torch.Tensor]):
        caches[1][0] = x.sum()
        return x + caches[1].sum()


@pytest.mark.parametrize("via", VIAS)
def test_written_arguments_are_compared(verify, via):
    archive = save(Writes().eval(), [f32(2), [f32(2), f32(3)]], via)
    converted = convert(archive, ["x:f32[2]", "caches.0:f32[2]", "caches.1:f32[3]"])
    status, report = verify(archive, converted)
    assert status == 0 and "ok    caches.1.next" in report and "second call" not in report, report
    next(node for node in converted.graph.node if "caches.1.next" in node.output).output[0] = "inner"
    for node in converted.graph.node:
        node.input[:] = ["inner" if name == "caches.1.next" else name for name in node.input]
    converted.graph.node.append(onnx.helper.make_node("Identity", ["caches.1"], ["caches.1.next"]))
    status, report = verify(archive, converted)
    assert status == 1 and "WRONG caches.1.next" in report
    del converted.graph.output[-1]
    status, report = verify(archive, converted)
    assert status == 1 and "there is no output caches.1.next" in report


def test_changed_containers_are_compared(verify):
    def step(data: dict[str, torch.Tensor], xs: list[torch.Tensor], sizes: list[int]):
        data["y"] = xs.pop()
        data["x"] = data["x"] * 2
        sizes.append(7)
        return xs[0]

    archive = save(step, via="script")
    status, report = verify(
        archive, convert(archive, ["data.x:f32[n]", "xs.0:f32[1]", "xs.1:f32[2]", "sizes:i32[2]"])
    )
    assert status == 0, report
    assert all(f"ok    {name}.next" in report for name in ("data.x", "data.y", "xs", "sizes"))


class Outgrown(nn.Module):
    longest: int | None

    def __init__(self, length):
        super().__init__()
        self.table, self.longest = torch.arange(float(length)), None

    def forward(self, x):
        n, longest = x.size(0), self.longest
        if longest is None or n > longest:
            longest = n
        self.longest = longest
        if longest > self.table.size(0):
            self.table = torch.arange(longest).float()
        return x + self.table[:n]


@pytest.mark.parametrize("name", ["table", "longest.is_set"])
def test_state_that_no_result_shows_at_small_sizes_is_compared(verify, name):
    archive = save(Outgrown(100), via="script")
    model = convert(archive, ["f32[n]"])
    status, report = verify(archive, model)
    assert status == 0 and "no call has changed" not in report, report
    status, report = verify(archive, with_frozen_state(model, name))
    assert status == 1 and f"WRONG {name}.next" in report, report


def test_state_that_no_call_changes_is_named(verify):
    archive = save(Outgrown(4096), via="script")
    status, report = verify(archive, convert(archive, ["f32[n]"]))
    assert status == 0 and "note: no call has changed table;" in report, report


class SparseLayer(nn.Module):
    def __init__(self, a, change):
        super().__init__()
        self.register_buffer("a", a)
        self.change = change

    def forward(self, x):
        y = self.a @ x
        if self.change == "write":
            self.a.values().mul_(2)
        elif self.change == "replace":
            self.a = torch.sparse_coo_tensor(self.a._indices().flip(1), self.a._values() + x.sum(), [3, 3])
        return y.sin()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("layout", "change", "grad"),
    [
        (torch.sparse_coo, "", ["output:a.values"]),
        (torch.sparse_csr, "", ["output:a.values"]),
        (torch.sparse_csr, "write", None),
        (torch.sparse_coo, "replace", ["output:a.values"]),
    ],
)
def test_parts_of_a_sparse_tensor(verify, layout, change, grad):
    archive = save(SparseLayer(f32(3, 3).triu().to_sparse(layout=layout), change), via="script")
    status, report = verify(archive, converted := convert(archive, ["f32[3,2]"], grad=grad))
    assert status == 0, report
    assert ("ok    a.values.next" in report) == bool(change)
    assert ("ok    output.grad.a.values" in report) == bool(grad)
    assert verify(archive, altered(converted, "a.values"))[0] == 1


def test_a_sparse_tensor_is_rebuilt_once_for_all_its_parts(monkeypatch):
    archive = save(SparseLayer(f32(3, 3).triu().to_sparse(), "replace"), via="script")
    converted, built, build = as_file(convert(archive, ["f32[3,2]"])), [], torch.sparse_coo_tensor
    monkeypatch.setattr(torch, "sparse_coo_tensor", lambda *x, **y: built.append(x) or build(*x, **y))

    def rebuilt(**parts):
        built.clear()
        assert torchdown.verify(archive, converted, data={"x": f32(3, 2), **parts}, calls=1)
        return len(built)

    values = {"a.values": f32(6)}
    assert rebuilt(**values, **{"a.indices": torch.tril_indices(3, 3)}) == rebuilt(**values) > 0


class Hundredth(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("calls", torch.zeros(1))

    def forward(self, x):
        self.calls[0] += 1
        return torch.where(self.calls > 100, -x, x)


@pytest.mark.parametrize("via", VIAS)
def test_state_that_goes_stale_only_after_many_calls(via):
    archive = save(Hundredth().eval(), [f32(2)], via)
    stale = as_file(convert(save(lambda x: x * 1, [f32(2)])))
    found = torchdown.verify(archive, stale)
    assert not found and re.search(r"call (9.|10.) of 130 in succession", str(found)), str(found)
    assert "20 calls in succession: ok" in str(torchdown.verify(archive, stale, calls=20))


def test_a_model_without_state_gets_few_calls():
    archive = save(lambda x: x.sin()[:1].relu_(), [f32(2)])
    assert "3 calls in succession: ok" in str(torchdown.verify(archive, inputs=["f32[2]"]))


def test_a_chaotic_recurrence_is_no_mismatch():
    class Logistic(nn.Module):
        def __init__(self):
            super().__init__()
            self.register_buffer("h", torch.rand(8))

        def forward(self, x):
            self.h = (self.h * 3 + x * 0.01).sin() * 1.1
            return self.h

    assert torchdown.verify(save(Logistic(), via="script"), inputs=["f32[8]"])
