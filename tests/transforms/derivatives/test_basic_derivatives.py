import runpy
from pathlib import Path
from unittest import mock

import torch

from support import harness
from support.gradients import check_scripted, differentiated
from support.harness import f32, save
from torchdown.transforms.derivatives import table

test_basics = differentiated(
    add=(lambda x, y: torch.add(x, y, alpha=3) + 1, f32(5, 3), f32(7, 1, 3)),
    mul=(lambda x, y: x * y * x * 2, f32(5, 3).double(), f32(3)),
    sum=(lambda x: (x.sum(), x.sum([-1, 0]), x.sum(1, True)), f32(5, 2, 7)),
    matrices=(torch.matmul, f32(5, 1, 2, 7), f32(3, 7, 4)),
    vectors=(lambda x, y, z: (x @ y, y @ z, x @ x), f32(5), f32(2, 5, 7), f32(7)),
    cat=(lambda x, y: torch.cat([x, y, x], -1), f32(2, 5), f32(2, 7)),
    split=(lambda x: x.split([1, 2, 1], 1)[::2], f32(5, 4)),
    unbind=(lambda x: x.unbind(1)[1:], f32(5, 3)),
    detached=(lambda x, unused: x * x.detach(), f32(5), f32(7)),
    decomposed=(torch.addcmul, f32(5), f32(5), f32(7, 1)),
)


def test_a_symbolic_size_may_be_broadcast_at_run_time():
    archive = harness.save(lambda x, y: x * y, (f32(3), f32(3)))
    model = harness.convert(archive, ["x:f32[n]", "y:f32[m]"], grad=["output:x", "output:y"])
    for n, m in (3, 3), (1, 4), (4, 1), (1, 0), (0, 0):
        x, y = f32(n).requires_grad_(), f32(m).requires_grad_()
        wanted = [x * y, *torch.autograd.grad((x * y).sum(), [x, y])]
        harness.assert_same(harness.run(model, [x, y]), harness.leaves(wanted))


def squeezed(x, w):
    y = x.squeeze()
    return (y * w.squeeze() + y).sin().sum() + (y * w[0]).mean() + (w * y).cos().sum()


def test_a_rank_that_only_a_run_can_tell():
    runs = [(f32(n, 1), f32(m, 1)) for n, m in ((3, 3), (1, 3), (3, 1), (1, 1))]
    check_scripted(save(squeezed, via="script"), ["f32[n,1]", "f32[m,1]"], runs)


def test_no_operator_has_a_rule_in_two_families():
    known = set(table.derived_names())
    found = []
    for path in Path(table.__file__).with_name("families").glob("[!_]*.py"):
        with mock.patch.object(table, "_OURS", {}):
            runpy.run_path(str(path), run_name=f"{table.__package__}.families.{path.stem}")
            found += table.derived_names()
    assert sorted(found) == sorted(known)
