"""Writes to memory that overlaps itself or an operand, and writes that depend on how a tensor is laid out."""

import io

import pytest
import torch

import torchdown
from support.harness import assert_same, check, convert, f32, leaves, load, op_types, run, save, session
from support.streaming import names, stream
from torchdown import CompileError
from torchdown.ir.text import to_text

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def scripted(body):
    """`body` changes `y`, a copy of the argument, whose sizes are `n` and `m`."""
    lines = ["def forward(x):", "y, n, m = x.clone(), x.size(0), x.size(1)", *body.split("; "), "return y\n"]
    return torch.jit.CompilationUnit("\n    ".join(lines)).forward.save_to_buffer()


def require_same(archive, model, *shapes):
    for shape in shapes:
        x = f32(*shape)
        assert_same(run(model, [x]), leaves(load(archive)(x)))


PROVED = [
    "y.expand(3, n, m)[1, 0].add_(1)",
    "y = y[:1].expand(n, -1); y[0, 0] = 0.0",
    "y[0].expand(n, m)[-1, 1:].mul_(2)",
    "y[:1].expand(n, m).fill_(2)",
    "y[:1].expand(n, m).masked_fill_(x > 0.5, 7)",
    "y[:1].expand(n, m).index_fill_(0, torch.tensor([0]), 7)",
    "y[:1].expand(n, m)[x > 0.5] = 7",
    "y.expand_as(x).add_(1)",
    "y.unfold(1, 3, 1)[:, 0].zero_()",
    "y.unfold(1, 3, 1)[:, :, 1].add_(1)",
    "y.unfold(1, 3, 1).relu_()",
    "y.unfold(1, 2, 2).add_(1)",
    "y.unfold(1, 2, 1)[:, ::2].add_(1)",
    "y.as_strided([n, m - 1], [m, 1], 1).add_(1)",
    "y.as_strided([3, 3], [1, 1])[1].add_(1)",
    "z = y.as_strided([3, 3], [1, 1]); y.t().add_(1); y = z + 0",
    "y *= y",
    "y[:, 0] += y[:, 1]",
    "y[:, 1:] -= y[:, :1]",
    "y[:, :-1] /= y[:, -1:]",
    "y /= y[:, -1:]",
    "y[:, :2] += y[:, 2:4]",
    "y[:, 2:4] += y[:, :2]",
    "y[:, 1:4:2] = y[:, 0:4:2]",
    "y[:, m // 2 : 2 * (m // 2)] *= y[:, : m // 2]",
    "y[:, :-1] = y[:, 1:]",
    "y.fill_(y[1, 1])",
    "for i in range(1, m):;     y[:, i] += y[:, i - 1]",
    "for i in range(m - 1):;     y[:, i + 1 :] -= y[:, i : i + 1]",
    "a, b = y.split([2, m - 2], 1); b.mul_(a[:, :1])",
    "a, b = y.chunk(2, 1); b.mul_(a)",
    "y.view(-1)[m : 2 * m] += y[0]",
    "z = y.view(n, 2, -1); z[:, 1] += z[:, 0]",
    "z = y; for i in range(n):;     z = z * 2; z += y; y = z",
    "a, b = torch.broadcast_tensors(x * 2, x[:, :1] + 1); a *= b; y = a",
    "a, b = torch.atleast_2d([y, x + 1]); a += b; y = a",
    "y[:, torch.tensor([0, 1])] = y[:, 2:4]",
    "y[:, torch.tensor([4, 0])] = y[:, 2:4]",
    "y.t().index_add_(0, torch.tensor([3]), y[:, 1:2].t())",
    "h = y[:, 0]; for i in range(1, m):;     c = y[:, i];     c += h;     h = c",
    "h = torch.zeros(n); for i in range(m):;     y[:, i] += h;     h = y[:, i]",
    "torch.cumsum(y, 1, out=y)",
    "torch.add(y[:, 0], y[:, 1], out=y[:, 2])",
]


CHECKED = ["y[:, m - m // 2 :] = y[:, : m // 2]", "y[:, :2] = y[:, -2:]", "y.copy_(y[:, 1:2])"]
"""At symbolic sizes, the proof is left to the run."""


@pytest.mark.parametrize("body", PROVED + CHECKED)
def test_a_write_is_right_and_checked_only_if_it_is_not_proved(body):
    archive = scripted(body)
    require_same(archive, convert(archive, ["f32[3,6]"]), (3, 6))
    model = convert(archive, ["f32[n,m]"])
    require_same(archive, model, (3, 6), (2, 40))
    checks = torchdown.convert(io.BytesIO(archive), io.BytesIO(), ["f32[n,m]"]).checks
    assert any("write" in each for each in checks) == (body in CHECKED)
    require_same(archive, convert(archive, ["f32[?,?]"]), (3, 6))


@pytest.mark.parametrize("spec", ["f32[4,4]", "f32[n,n]", "f32[?,?]"])
@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("y -= y[:, :1]", "overwritten"),
        ("y[:, 1:] = y[:, :-1]", "overwritten"),
        ("y += y.t()", "overwritten"),
        ("y[1] = y[:, 2]", "overwritten"),
        ("torch.mm(y, x, out=y)", "overwritten"),
        ("y.addmm_(y, x)", "overwritten"),
        ("y[torch.tensor([1, 0])] = y[:2, :1]", "overwritten"),
        ("y[:, torch.tensor([0, -2])] = y[:, 2:4]", "overwritten"),
        ("i = torch.tensor([0, 1]); i[:1].add_(3); y[:, i] = y[:, 2:4]", "overwritten"),
        ("a, b = torch.broadcast_tensors(y, y[:, :1]); a *= b; y = a", "overwritten"),
        ("h = x[0]; for i in range(int(x[0, 0])):;     y[i] += h;     h = y[:, i]", "overwritten"),
        (
            "h = x[0, :2]; for i in range(int(x[0, 0])):;     z = y[0, i : i + 2];     z += h;     h = z",
            "overwritten",
        ),
        ("z = y.t() if bool(x.sum() > 0) else x; y += z", "overwritten"),
        ("z = y; for i in range(int(x[0, 0])):;     z = z.t(); y += z", "overwritten"),
        ("y.unfold(1, 2, 1).add_(1)", "may share memory"),
        ("y.as_strided([2, 2], [1, 1]).mul_(2)", "may share memory"),
        ("y[0].expand(n, m).tril_()", "may share memory"),
        ("y = torch.broadcast_tensors(y[0], x)[0]; y[0, 0] = 1.0", "may share memory"),
        ("y = (x[0] * 2).expand(n, m) if bool(x.sum() > 0) else y; y[0, 0] = 1.0", "may share memory"),
        ("for i in range(int(x[0, 0])):;     y = (y[0] * 2).expand(n, m); y[0, 0] = 1.0", "may share memory"),
        ("z = y.t().cumsum(0); z.add_(1); y = z.as_strided([2], [1])", "lies in memory"),
    ],
)
def test_a_write_whose_result_depends_on_the_kernel_is_refused(body, cause, spec):
    with pytest.raises(CompileError, match=cause):
        convert(scripted(body), [spec])


def test_such_a_write_converts_if_nothing_reads_it():
    archive = scripted("z = x * 2; z -= z[:, :1]")
    require_same(archive, convert(archive, ["f32[n,m]"]), (2, 3))


def test_slices_that_overlap_only_if_the_tensor_is_short_are_checked():
    archive = scripted("y[:, -3:] = y[:, :3]")
    model = convert(archive, ["f32[n,m]"])
    require_same(archive, model, (2, 6), (2, 9), (2, 3), (0, 4))
    with pytest.raises(Exception, match="before reading it"):
        run(model, [f32(2, 4)])
    with pytest.raises(CompileError, match="overwritten"):
        convert(archive, ["f32[2,4]"])


def test_blocks_at_indices_that_come_at_run_time_are_checked():
    archive = scripted("i = int(x[0, 0]); y[i : i + 2, 1:3] += y[:2, :2]")
    model = convert(archive, ["f32[n,m]"])
    x = f32(5, 4)
    x[0, 0] = 2
    assert_same(run(model, [x]), leaves(load(archive)(x)))
    x[0, 0] = 1
    with pytest.raises(Exception, match="before reading it"):
        run(model, [x])


def test_a_trace_proves_slices_apart():
    def model(x):
        y, half = x.clone(), x.size(1) // 2
        y[:, half : 2 * half] *= y[:, :half]
        return y

    assert "Range" not in op_types(check(model, [f32(2, 6)], [f32(3, 9)], inputs=["f32[n,m]"]))


@pytest.mark.parametrize(
    "made",
    [
        "x.t() * 2",
        "x.t().clone()",
        "torch.zeros_like(x.t())",
        "x.t().double().float()",
        "x.t().softmax(0)",
        "torch.cat([x.t(), x.t()])",
    ],
)
def test_the_layout_of_a_result_decides_whether_it_is_copied(made):
    archive = scripted(f"y = {made}; y.contiguous().add_(1); y.reshape(-1).mul_(2)")
    require_same(archive, convert(archive, ["f32[3,4]"]), (3, 4))


@pytest.mark.parametrize(
    "made",
    [
        "torch.quantile(x, torch.tensor([0.1, 0.5]), 1)",
        "torch.conv2d(x.view(1, 3, 4, 1).permute(0, 3, 1, 2).contiguous(), x.view(3, 1, 2, 2))",
    ],
)
def test_a_write_that_depends_on_an_unknown_layout_is_refused(made):
    with pytest.raises(CompileError, match="may or may not"):
        convert(scripted(f"y = {made}; y.contiguous().add_(1)"), ["f32[3,4]"])


@pytest.mark.parametrize(
    "made",
    [
        "y.t().contiguous()",
        "y[:, :2].contiguous()",
        "y[::2].ravel()",
        "y.t().reshape(-1)",
        "y[:, 1:].flatten()",
        "y.view(1, n, m, 1).contiguous(memory_format=torch.channels_last)",
        "y.view(1, n, m, 1).to(torch.float32, memory_format=torch.channels_last)",
    ],
)
def test_the_sizes_decide_at_run_time_whether_a_tensor_is_copied(made):
    archive = scripted(f"z = {made}; z.add_(1); y[:1].mul_(2); y = torch.cat([y.flatten(), z.flatten()])")
    require_same(archive, convert(archive, ["f32[n,m]"]), (3, 4), (1, 4), (3, 1), (2, 2), (1, 1), (0, 3))


@pytest.mark.parametrize("spec", ["f32[n,m]", "f32[1,m]"])
@pytest.mark.parametrize("write", ["z -= z.mean(-1, keepdim=True)", "z[:, 0].mul_(2)"])
def test_windows_that_were_made_contiguous_do_not_overlap(write, spec):
    archive = scripted(f"z = y.unfold(1, 4, 2).contiguous(); {write}; y = torch.cat([y, z.flatten(1)], 1)")
    shapes = [(1, 12), (1, 4), (1, 5), *([(2, 9), (2, 4)] if "n" in spec else [])]
    require_same(archive, convert(archive, [spec]), *shapes)


def test_reshaped_windows_are_checked_at_the_sizes_where_they_are_a_view():
    archive = scripted("y = y.unfold(1, 4, 2).reshape(-1, 4); y *= torch.arange(4)")
    model = convert(archive, ["f32[n,m]"])
    require_same(archive, model, (2, 12), (3, 4), (1, 5), (0, 8))
    with pytest.raises(Exception, match="must not share memory"):
        run(model, [f32(1, 12)])
    with pytest.raises(CompileError, match="may share memory"):
        convert(archive, ["f32[1,m]"])


@pytest.mark.parametrize(
    ("body", "shapes"),
    [
        ("y = y @ y.t(); y += y.t().contiguous()", [(3, 4), (1, 4), (0, 2)]),
        ("y += y.t().reshape(n, m)", [(3, 4), (1, 4), (3, 1), (4, 2)]),
        ("z = y.t().contiguous(); z *= y.t(); y = y + z.t()", [(3, 4), (1, 4), (3, 1)]),
        ("y -= y[:, :1].contiguous()", [(3, 4), (3, 1), (1, 1), (0, 3)]),
        ("y = y.t() * 2; y += y.contiguous()", [(3, 4), (1, 4), (3, 1)]),
        ("y = y.squeeze(0); y.squeeze().mul_(y); y = y.flatten()", [(3, 4), (1, 4)]),
    ],
)
def test_a_source_that_is_a_view_only_at_special_sizes(body, shapes):
    archive = scripted(body)
    require_same(archive, convert(archive, ["f32[n,m]"]), *shapes)


def test_such_a_source_is_checked_where_it_is_a_view():
    archive = scripted("y[:, ::2].sub_(y[:, :1].contiguous())")
    model = convert(archive, ["f32[n,m]"])
    require_same(archive, model, (2, 5), (3, 2))
    with pytest.raises(Exception, match="before reading it"):
        run(model, [f32(1, 5)])


def test_an_argument_is_written_only_if_it_was_not_copied():
    archive = scripted("y = x.t().contiguous().div_(2)")
    model = convert(archive, ["f32[n,m]"])
    for x in (f32(2, 3), f32(1, 3)):
        got = run(model, [x.clone()])
        assert_same(got, leaves([load(archive)(x), x]))


def test_merging_an_expanded_axis_is_certain_to_copy():
    archive = scripted("y.view(n, 2, 1, -1).expand(-1, -1, 3, -1).reshape(n, 6, -1)[:, 0].zero_()")
    require_same(archive, convert(archive, ["f32[n,8]"]), (1, 8), (3, 8))


@pytest.mark.parametrize(
    "body",
    [
        "assert x.is_contiguous() and (x * 2).is_contiguous(memory_format=torch.contiguous_format)",
        "assert x.stride(-1) == 1",
        "y = y * x[:, ::2].stride(1)",
        "y = y + 1 if x.view(n, 2, 3).transpose(1, 2).is_contiguous() else y - 1",
        "z = y[:, 1:3].t(); z.add_(1); y = y * int(z.contiguous().is_contiguous())",
    ],
)
def test_questions_about_known_strides_are_answered(body):
    archive = scripted(body)
    require_same(archive, convert(archive, ["f32[n,6]"]), (3, 6), (1, 6), (0, 6))


def test_a_question_about_unknown_strides_is_refused():
    with pytest.raises(CompileError, match="is_contiguous"):
        convert(scripted("assert x.t().cumsum(0).is_contiguous()"), ["f32[n,6]"])


class SavedTransposed(torch.nn.Module):
    def __init__(self, size):
        super().__init__()
        self.register_buffer("a", f32(size, size).t())

    def forward(self, x):
        copy = self.a.contiguous()
        copy.add_(x)
        self.a.mul_(0.5)
        return self.a + copy


@pytest.mark.parametrize("size", [3, 12])
def test_state_keeps_its_saved_strides(size):
    stream(SavedTransposed(size), [f"f32[{size},{size}]"], [f32(size, size)] * 3)


def test_saved_strides_survive_the_text(tmp_path):
    (tmp_path / "model.pt").write_bytes(archive := save(SavedTransposed(3), via="script"))
    for passes in ([], ["inline", "specialize"]):
        module = torchdown.load(tmp_path / "model.pt", ["f32[3,3]"])
        text = to_text(torchdown.run_passes(module, passes))
        x = f32(3, 3)
        assert_same(
            session(convert(text.encode())).run(["output"], {"x": x.numpy()}), leaves(load(archive)(x))
        )


def test_state_that_a_call_transposes_has_no_known_layout():
    class Model(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.a = f32(3, 3)

        def forward(self, x):
            self.a.contiguous().add_(x)
            self.a = self.a.t() * 2
            return self.a + 0

    with pytest.raises(CompileError, match="may or may not"):
        convert(save(Model(), via="script"), ["f32[3,3]"])


def test_a_write_to_a_buffer_that_was_saved_expanded_is_refused():
    class Model(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.a = f32(3).expand(2, 3)

        def forward(self, x):
            self.a[0] = x
            return self.a + 0

    with pytest.raises(CompileError, match="may share memory"):
        convert(save(Model(), via="script"), ["f32[3]"])


@pytest.mark.parametrize("specs", [["f32[n]", "f32[m]"], ["f32[?]", "f32[?]"]])
def test_out_takes_the_size_of_the_result(specs):
    def model(x, y):
        out, low, where = torch.empty_like(x), torch.empty_like(x), torch.empty_like(x).long()
        torch.add(y, 1, out=out)
        torch.sort(y, values=low, indices=where)
        out[1:].mul_(2)
        return out / out.size(0), low, where

    runs = [(f32(a), f32(b)) for a, b in [(3, 3), (3, 5), (4, 1), (0, 2), (2, 0)]]
    check(model, *runs, inputs=specs, via="script")


def test_an_out_that_grows_over_its_base_is_refused():
    with pytest.raises(CompileError, match="resizes"):
        convert(scripted("torch.add(x[0], 1, out=y.view(-1)[:0])"), ["f32[n,m]"])


def test_out_with_another_name_is_checked_to_keep_its_size():
    def model(x, y):
        rows = torch.zeros(2, x.size(0))
        torch.add(y, 1, out=rows[1])
        return rows

    converted = check(model, (f32(3), f32(3)), inputs=["f32[n]", "f32[m]"], via="script")
    with pytest.raises(Exception, match="out= tensor"):
        run(converted, (f32(3), f32(1)))


def test_the_check_of_an_out_that_covers_its_base_is_not_folded_away():
    archive = scripted("torch.neg(x[:, : int(x[0, 0])], out=y[:, :1])")
    model = convert(archive, ["f32[2,1]"])
    assert_same(run(model, [torch.ones(2, 1)]), leaves(-torch.ones(2, 1)))
    with pytest.raises(Exception, match="Non-zero status"):
        run(model, [torch.zeros(2, 1)])


class Norm(torch.nn.Module):
    def __init__(self, per_instance, reads):
        super().__init__()
        self.per_instance, self.reads = per_instance, reads
        self.register_buffer("mean", f32(3))
        self.register_buffer("var", f32(3).exp())

    def forward(self, x):
        if self.per_instance:
            y = torch.instance_norm(x, None, None, self.mean, self.var, True, 0.3, 1e-5, False)
        else:
            y = torch.batch_norm(x, None, None, self.mean, self.var, True, 0.3, 1e-5, False)
        return y * self.var[:, None] + self.mean[:, None] if self.reads else y


@pytest.mark.parametrize("reads", [True, False])
@pytest.mark.parametrize("per_instance", [True, False])
def test_running_statistics_are_state_if_a_result_reads_them(per_instance, reads):
    calls = [f32(2, 3, 4), f32(1, 3, 2), *([] if per_instance else [f32(0, 3, 2)]), f32(3, 3, 5)]
    model = stream(Norm(per_instance, reads), ["f32[n,3,t]"], calls)
    assert names(model.graph.input) == (["x", "mean", "var"] if reads else ["x"])


class ReadsItsStatistics(torch.nn.Module):
    def __init__(self, momentum):
        super().__init__()
        self.norm = torch.nn.BatchNorm1d(3, momentum=momentum)

    def forward(self, x):
        return self.norm(x) * self.norm.running_var + self.norm.running_mean


@pytest.mark.parametrize(("via", "momentum"), [("script", None), ("trace", 0.2), ("export", 0.2)])
def test_a_module_in_training_mode_updates_its_statistics(via, momentum):
    archive = save(ReadsItsStatistics(momentum), [f32(4, 3)], via)
    model, saved, state = convert(archive, ["f32[4,3]"], mode="saved"), load(archive, via), {}
    for x in (f32(4, 3), f32(4, 3), f32(4, 3)):
        result, *rest = session(model).run(None, {model.graph.input[0].name: x.numpy(), **state})
        state = dict(zip(names(model.graph.input)[1:], rest))
        assert_same([result], leaves(saved(x)))
