"""`torch.autograd.grad` in scripted code gives what a plain call gives in PyTorch."""

import copy
from typing import Optional

import pytest
import torch
from torch import Tensor, nn

from support.harness import assert_same, convert, f32, leaves, load, run, save
from torchdown import CompileError

RUNS = (f32(3).abs(),), (-f32(2).abs(),), (f32(1),)


def slope(y: Tensor, x: Tensor, keep: bool = False) -> Tensor:
    found = torch.autograd.grad([y.sum()], [x], retain_graph=True, create_graph=keep)[0]
    assert found is not None
    return found


def is_unused(y: Tensor, x: Tensor) -> bool:
    return torch.autograd.grad([y.sum()], [x], retain_graph=True, allow_unused=True)[0] is None


def arguments(x):
    a, b = x.requires_grad_(), (x.detach() + 1).requires_grad_()
    seeds: list[Optional[Tensor]] = [x * 3, None]  # noqa: UP045
    return torch.autograd.grad([a * b, (a * a).sum()], [a, b, a], seeds)


def unused_inputs(x):
    a, b = x.clone().requires_grad_(), x.clone().requires_grad_()
    with torch.no_grad():
        hidden = b * 2
    written = torch.zeros_like(b)
    before = is_unused(a + written, b)
    written[:1] += b[:1]
    others = [a * b.detach(), a + hidden, a.expand_as(b), a * (b > 0), a + b.floor(), a + written]
    return (
        [is_unused(y, b) for y in others],
        before,
        torch.autograd.grad([a.sum()], [b, a], allow_unused=True),
    )


def used_in_some_runs(x):
    x.requires_grad_()
    y, z = x.detach().requires_grad_() * 2, x.detach().requires_grad_() * 2
    if x.sum() > 0:
        y += x
    last = z
    for _ in range(x.size(0) - 1):
        z, last = z + last, x * x
    return is_unused(y * y, x), is_unused(z, x), is_unused(torch.cat([y, z]), x)


def higher_derivatives(x):
    x.requires_grad_()
    first = slope(x * x * x * x, x, True)
    second = slope(first, x, True)
    return first, second, slope(second, x), slope(slope(x * x, x) * x, x)


def before_the_flag(x):
    early, row = x * x, x[:1]
    x.requires_grad_()
    return slope(early * x + row, x)


def cut_off(x):
    x.requires_grad_()
    y = x * x
    z = y + x
    y.detach_()
    with torch.no_grad():
        joined = torch.cat([x, z])[: x.size(0)]
        torch.set_grad_enabled(True)
        inner = x * x
    return slope(y * x + z + x.data * x + joined * x + inner, x)


def cleared_and_set_again(x):
    a = x.clone().requires_grad_()
    first = a * 2
    a.requires_grad_(False)
    second = a * 3
    a.requires_grad_()
    return slope(first + second + a * 7, a)


def intermediate_tensors(x):
    y = x.requires_grad_() * 2
    same, view = y.clone(), y[:1]
    z = same * y + view * 5 + x
    return slope(z, y), slope(z, same), slope(z, view), slope(z, y.requires_grad_())


def recorded_writes(x):
    y = x.requires_grad_() * 2
    view = y[:1]
    y.add_(x * x)
    view.mul_(3)
    z = y * y
    first = slope(z, y)
    first[0] = 1.0
    return first, slope(z + view, x)


def unrecorded_writes(x):
    y = x.requires_grad_() * 2
    early, apart = y + 1, y.detach()
    with torch.no_grad():
        y.mul_(5)
        y[:1] += x[:1]
    y.detach().add_(1)
    z = y * y + early + apart * x
    return z, slope(z, x), slope(z, y)


def written_after_detach(x):
    base = x.requires_grad_() * 2
    apart = base.detach()
    for _ in range(x.size(0)):
        apart += x * x
    return base, slope(base * base, x), slope(apart * apart, x)


def descent_in_place(x):
    at = x.clone().requires_grad_()
    for _ in range(x.size(0)):
        step = slope(at * at * at, at)
        with torch.no_grad():
            at -= 0.1 * step
    for _ in range(2):
        at.data.sub_(0.1 * slope(at * at, at))
    return at, slope(at * at, at)


def descent_by_new_tensors(x):
    for _ in range(x.size(0)):
        x.requires_grad_()
        x = (x - 0.1 * slope(x * x * x, x)).detach()
    return x


def detached_in_each_trip(x):
    y = x * 2
    for _ in range(x.size(0)):
        y = y.add_(1).detach()
    return slope(y.requires_grad_() * y, y)


def unrecorded_in_regions(x):
    y = x.requires_grad_() * 2
    y.detach().add_(1)
    if x.sum() > 0:
        y.detach().mul_(2)
    for _ in range(x.size(0)):
        y.detach().mul_(3)
    return slope(y * y, x)


def in_branches(x):
    y = x * x
    if x.sum() > 0:
        x.requires_grad_()
        found = slope(x * x * y, x)
    else:
        x.requires_grad_()
        found = slope(x * y, x)
    return found + slope(x * y, x)


def flags(x):
    a = x.clone().requires_grad_()
    with torch.no_grad():
        hidden, view = a * 2, a[:1]
    written = x * 2
    written[:1] = a[:1]
    tensors = [x, a, a * x, hidden, view, written, a.detach(), a > 0, slope(a * a, a), torch.ones_like(a)]
    return [each.requires_grad for each in tensors], torch.is_grad_enabled()


def written_gradients(x):
    a, b = x.requires_grad_(), (x.detach() + 1).requires_grad_()
    seeds: list[Optional[Tensor]] = [torch.ones_like(x)]  # noqa: UP045
    found = torch.autograd.grad([a + 2 * b], [a, b], seeds)
    first, second = found[0], found[1]
    assert first is not None and second is not None
    first[0] = 5.0
    second.neg_()
    third, fourth = slope((a - a.mean()).sin(), a), slope(a + a * a, a)
    third[0] = 0.0
    fourth *= -1
    return first, second, third, fourth


def for_a_seed(x):
    seed = torch.zeros_like(x).requires_grad_()
    seeds: list[Optional[Tensor]] = [seed]  # noqa: UP045
    found = torch.autograd.grad([x.requires_grad_().sin()], [x], seeds, create_graph=True)[0]
    assert found is not None
    return slope(found * x, seed), torch.autograd.grad([x + x.sin()], [x], seeds)


def overwritten(x):
    root = (x.requires_grad_() * 0).sqrt()
    return [slope(y + x, x) for y in (root.clone().copy_(x), root.clone().fill_(1), root.clone().zero_())]


class Weights(nn.Module):
    def __init__(self):
        super().__init__()
        self.weight = nn.Parameter(f32(1))

    def forward(self, x):
        y = (x * self.weight).requires_grad_()
        return slope(y * y, self.weight), slope(y * y, y)


def check_plain_call(archive, runs=RUNS, spec="f32[n]"):
    converted = convert(archive, [spec])
    for args in runs:
        with torch.enable_grad(), torch.jit.optimized_execution(False):
            want = leaves(load(archive, "script")(*copy.deepcopy(args)))
        assert_same(run(converted, args), want)


@pytest.mark.parametrize(
    "model",
    [
        *(arguments, unused_inputs, higher_derivatives, before_the_flag, cut_off, cleared_and_set_again),
        *(intermediate_tensors, recorded_writes, unrecorded_writes, written_after_detach, descent_in_place),
        *(
            descent_by_new_tensors,
            detached_in_each_trip,
            unrecorded_in_regions,
            in_branches,
            flags,
            used_in_some_runs,
            *(written_gradients, for_a_seed, overwritten),
            Weights(),
        ),
    ],
)
def test_gradients_are_pytorchs(model):
    check_plain_call(save(model, via="script"))


def never_flagged(x):
    return slope(x * x.clone().requires_grad_(), x)


def all_under_no_grad(x):
    x.requires_grad_()
    with torch.no_grad():
        return slope(x * x, x)


def not_used(x):
    return slope(x.clone().requires_grad_(), x.requires_grad_())


@pytest.mark.parametrize(
    ("model", "message"),
    [(never_flagged, "input 0 .* does not require"), (all_under_no_grad, "output 0"), (not_used, "not used")],
)
def test_what_pytorch_rejects_is_refused(model, message):
    archive = save(model, via="script")
    with pytest.raises(RuntimeError, match="does not require grad|not have been used"), torch.enable_grad():
        load(archive, "script")(f32(2))
    with pytest.raises(CompileError, match=message):
        convert(archive, ["f32[n]"])


def needed_in_some_runs(x):
    y = x.detach().requires_grad_() * 2
    x.requires_grad_()
    if x.sum() > 0:
        y = y * x
    return slope(y, x)


def test_an_input_that_goes_unused_fails_the_run():
    archive = save(needed_in_some_runs, via="script")
    check_plain_call(archive, RUNS[:1])
    with pytest.raises(RuntimeError, match="not have been used"), torch.enable_grad():
        load(archive, "script")(*copy.deepcopy(RUNS[1]))
    with pytest.raises(Exception, match="was not used in the graph"):
        run(convert(archive, ["f32[n]"]), RUNS[1])


def by_backward(x):
    (x.requires_grad_() * x).sum().backward()
    return x.grad


def in_a_run_time_mode(x):
    x.requires_grad_()
    torch.set_grad_enabled(bool(x.sum() > 0))
    y = x * x
    torch.set_grad_enabled(True)
    return slope(y * x, x)


def perhaps_copied(x):
    y = x.requires_grad_() * 2
    with torch.no_grad():
        z = y.contiguous()
    return slope(z.sum() * x, x)


def behind_its_back(x):
    y = x.requires_grad_() * 2
    z = y * y
    y.data.add_(1)
    return slope(z + y, x)


def one_of_two(x):
    a, b = x.requires_grad_() * 2, x * 3
    chosen = a if x.sum() > 0 else b
    return slope(chosen * a, chosen)


def used_under_another_name(x):
    return is_unused(x.requires_grad_() * 2, x.contiguous())


def perhaps_the_same_under_no_grad(x):
    x.requires_grad_()
    with torch.no_grad():
        same = x.contiguous()
    return slope(x * same, same)


def perhaps_written_before_the_flag(x):
    y, z = x * 2, x.clone().requires_grad_()
    if x.sum() > 0:
        y[0] = z[0]
    return slope(y.requires_grad_() * z, z)


def unused_by_a_gradient(x):
    return is_unused(slope(x.requires_grad_() * x, x, True), x)


def through_earlier_trips(x):
    y = x.requires_grad_() * 2
    for _ in range(x.size(0)):
        y = y * x + slope(y * x, x)
    return y


def for_a_written_view(x):
    y = x.requires_grad_() * 2
    view = y[:1]
    y.add_(1)
    return slope(view * view, view)


def one_gradient_for_two(x):
    a, b = x.requires_grad_(), x.detach().requires_grad_()
    y = a.clone()
    y += b
    found = torch.autograd.grad([y.sin().sum()], [a, b])
    first = found[0]
    assert first is not None
    first.neg_()
    return found


def the_seed_itself(x):
    seed, found = x * 2, x
    for _ in range(x.size(0)):
        seed.add_(1)
        seeds: list[Optional[Tensor]] = [seed]  # noqa: UP045
        a = x.detach().requires_grad_()
        new = torch.autograd.grad([a + 1], [a], seeds, create_graph=True)[0]
        assert new is not None
        found = found + new if x.sum() > 0 else new
    return found


def a_known_seed(x):
    seed, y = torch.tensor(2.0), x.requires_grad_().sum()
    seeds: list[Optional[Tensor]] = [seed]  # noqa: UP045
    found = torch.autograd.grad([y + 1], [y], seeds)[0]
    assert found is not None
    found.mul_(3)
    return x * float(seed)


def a_seed_with_a_history(x):
    seeds: list[Optional[Tensor]] = [x.requires_grad_() * 2]  # noqa: UP045
    found = torch.autograd.grad([x + 1], [x], seeds)[0]
    assert found is not None
    return slope(found * x, x)


def part_of_an_expanded_gradient(x):
    found = slope(x.requires_grad_() + 1, x)
    found[0] = 2.0
    return found


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (one_gradient_for_two, "same memory as another"),
        (the_seed_itself, "same memory as another"),
        (a_known_seed, "same memory as another"),
        (a_seed_with_a_history, "keeps its history"),
        (part_of_an_expanded_gradient, "elements may share memory"),
        (by_backward, "write torch.autograd.grad"),
        (in_a_run_time_mode, "known only at run time"),
        (perhaps_copied, "may return its very operand"),
        (behind_its_back, "writes through .data"),
        (one_of_two, "may or may not be the same"),
        (used_under_another_name, "may or may not be the same"),
        (perhaps_the_same_under_no_grad, "may or may not be the same"),
        (perhaps_written_before_the_flag, "was read before this call"),
        (unused_by_a_gradient, "leave allow_unused out"),
        (through_earlier_trips, "through values that the loop carries"),
        (for_a_written_view, "written in place"),
    ],
)
def test_a_history_that_is_not_known_is_refused(model, message):
    with pytest.raises(CompileError, match=message):
        convert(save(model, via="script"), ["f32[n]"])


class PartlyFrozen(nn.Module):
    def forward(self, x):
        y = x * x
        with torch.no_grad():
            scale = y * 3
            y += 1
        apart = x * 2
        apart.detach_()
        return y * y * scale + apart * x


@pytest.mark.parametrize("via", ["script", "export"])
def test_an_added_gradient_stops_at_no_grad(via, tmp_path):
    x, path = f32(3), tmp_path / "model"
    with torch.enable_grad(), path.open("wb") as file:  # Under no_grad, export would not record the modes.
        if via == "export":
            torch.export.save(torch.export.export(PartlyFrozen(), (x,)), file)
        else:
            torch.jit.save(torch.jit.script(PartlyFrozen()), file)
        y = PartlyFrozen()(x.requires_grad_())
        want = leaves([y, slope(y, x)])
    assert_same(run(convert(path.read_bytes(), ["f32[3]"], grad=["output:x"]), [x]), want)
