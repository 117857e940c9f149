"""A model in training mode: refused if the mode matters, unless the user picks one."""

import copy
import io

import pytest
import torch
import torch.nn.functional as F
from torch import nn

import torchdown
from support.harness import assert_same, convert, f32, leaves, load, op_types, run, save

every_format = pytest.mark.parametrize("via", ["script", "trace", "export"])
X, SPECS = f32(4, 3, 3), ["f32[4,3,3]"]
OFFER = "--mode eval.*--mode saved"


class FunctionalDropout(nn.Module):
    def forward(self, x):
        return F.dropout(x, 0.5, self.training) + 1


class DropoutInPlace(nn.Module):
    def forward(self, x):
        active = self.training
        return F.dropout(x + 1, 0.5, active, True)


class LongCalls(nn.BatchNorm1d):
    def forward(self, x):
        x = F.batch_norm(
            x,
            self.running_mean,
            self.running_var,
            training=True,
        )
        return F.instance_norm(x, self.running_mean, self.running_var)


class OwnNorm(nn.BatchNorm1d):
    def forward(self, x):
        return F.batch_norm(x, self.running_mean, self.running_var, None, None, self.training)


class AlwaysBatchStatistics(nn.BatchNorm1d):
    def forward(self, x):
        return F.batch_norm(x, self.running_mean, self.running_var, self.weight, self.bias, True)


class Attention(nn.Module):
    def __init__(self, dropout):
        super().__init__()
        self.attention = nn.MultiheadAttention(3, 1, dropout, batch_first=True)

    def forward(self, x):
        return self.attention(x, x, x, need_weights=False)[0]


class Recurrent(nn.Module):
    def __init__(self, dropout):
        super().__init__()
        self.gru = nn.GRU(3, 2, 2, dropout=dropout)

    def forward(self, x):
        return self.gru(x)[0]


class DropPath(nn.Module):
    def forward(self, x):
        return x * torch.bernoulli(torch.full_like(x, 0.5)) if self.training else x


MATTERING = {
    "dropout": lambda: nn.Dropout(),
    "functional": FunctionalDropout,
    "in_place": DropoutInPlace,
    "batch_norm": lambda: nn.BatchNorm1d(3),
    "instance_norm": lambda: nn.InstanceNorm1d(3, track_running_stats=True),
    "own_norm": lambda: OwnNorm(3),
    "attention": lambda: Attention(0.5),
    "recurrent": lambda: Recurrent(0.5),
    "rrelu": lambda: nn.RReLU(),
}
INDIFFERENT = {
    "no_rate": lambda: nn.Dropout(0.0),
    "no_statistics": lambda: nn.BatchNorm1d(3, track_running_stats=False),
    "instance_norm": lambda: nn.InstanceNorm1d(3),
    "attention": lambda: Attention(0.0),
    "recurrent": lambda: Recurrent(0.0),
}


def in_a_net(layer):
    return nn.Sequential(nn.Conv1d(3, 3, 1), layer)


def agrees(archive, via, **options):
    assert_same(run(convert(archive, SPECS, **options), [X]), leaves(load(archive, via)(X)))


@every_format
@pytest.mark.parametrize("make", MATTERING.values(), ids=list(MATTERING))
def test_a_mode_that_matters_must_be_chosen(make, via):
    module = in_a_net(make())
    archive = save(module, [X], via)
    with pytest.raises(torchdown.CompileError, match=OFFER):
        convert(archive, SPECS)
    converted = convert(archive, SPECS, mode="eval")
    module.load_state_dict(load(archive, via).state_dict())
    assert_same(run(converted, [X]), leaves(module.eval()(X)))
    assert len(converted.graph.output) == 1


@every_format
@pytest.mark.parametrize("name", ["batch_norm", "instance_norm", "own_norm"])
def test_the_saved_mode_is_kept_on_request(name, via):
    agrees(save(in_a_net(MATTERING[name]()), [X], via), via, mode="saved")


@pytest.mark.parametrize("mode", ["eval", "saved"])
def test_a_cumulative_average_computes_its_momentum(mode):
    module = nn.BatchNorm1d(3, momentum=None)
    converted = convert(save(module, via="script"), SPECS, mode=mode)
    assert_same(run(converted, [X])[:1], leaves(module.train(mode == "saved")(X)))


@every_format
def test_saved_dropout_drops(via):
    (y,) = run(convert(save(nn.Sequential(nn.Dropout()), [X], via), SPECS, mode="saved"), [X])
    assert set((y / X.numpy()).flat) == {0, 2}


@every_format
@pytest.mark.filterwarnings("error::torchdown.ConversionWarning")
@pytest.mark.parametrize("make", INDIFFERENT.values(), ids=list(INDIFFERENT))
def test_a_mode_that_makes_no_difference_needs_no_word(make, via):
    agrees(save(in_a_net(make()), [X], via), via)


@every_format
@pytest.mark.parametrize("mode", [None, "eval", "saved"])
def test_an_eval_module_may_ask_for_the_statistics_of_the_batch(mode, via):
    agrees(save(in_a_net(AlwaysBatchStatistics(3)).eval(), [X], via), via, mode=mode)


@every_format
def test_eval_mode_leaves_a_module_alone_that_was_in_it(via):
    module = nn.Sequential(AlwaysBatchStatistics(3).eval(), nn.Dropout())
    converted = convert(save(module, [X], via), SPECS, mode="eval")
    assert_same(run(converted, [X]), leaves(module.eval()(X)))


def test_the_refusal_names_the_module():
    with pytest.raises(torchdown.CompileError, match=r"in Sequential/BatchNorm1d\[1\]"):
        convert(save(in_a_net(nn.BatchNorm1d(3)), via="script"), SPECS)


@pytest.mark.parametrize("via", ["trace", "export"])
def test_eval_mode_cannot_undo_a_recorded_branch(via):
    with pytest.raises(torchdown.CompileError, match="bernoulli.*call eval"):
        convert(save(nn.Sequential(nn.Dropout(), DropPath()), [X], via), SPECS, mode="eval")


@pytest.mark.parametrize("via", ["trace", "export"])
def test_recorded_stochastic_depth_is_noticed(via):
    archive = save(nn.Sequential(DropPath()), [X], via)
    with pytest.raises(torchdown.CompileError, match=OFFER):
        convert(archive, SPECS)
    assert "RandomUniform" in op_types(convert(archive, SPECS, mode="saved"))


def test_an_eval_that_came_after_tracing_can_be_made_up_for():
    module = nn.Sequential(nn.BatchNorm1d(3))
    archive = torch.jit.trace(module, X, check_trace=False).eval().save_to_buffer()
    assert_same(run(convert(archive, mode="eval"), [X]), leaves(module.eval()(X)))
    agrees(archive, "trace")


def test_eval_mode_is_refused_where_an_export_does_not_show_the_flag():
    module = LongCalls(3).eval()
    agrees(archive := save(module, [X], "export"), "export")
    with pytest.raises(torchdown.CompileError, match="does not say what --mode eval"):
        convert(archive, mode="eval")
    torchdown.convert(module, output := io.BytesIO(), example_args=(X,), mode="eval")
    assert_same(run(convert(output.getvalue()), [X]), leaves(module(X)))


def test_a_decomposed_norm_without_statistics_shows_no_mode():
    program = torch.export.export(in_a_net(nn.InstanceNorm1d(3)).eval(), (X,)).run_decompositions()
    torch.export.save(program, stream := io.BytesIO())
    agrees(stream.getvalue(), "export")


def test_removing_dropout_settles_the_matter():
    archive = save(nn.Sequential(nn.Dropout(), nn.Tanh()), via="script")
    assert op_types(convert(archive, SPECS, remove_ops=["dropout"])) == ["Tanh"]


def test_a_live_module_is_exported_in_eval_mode_and_keeps_its_own():
    module = nn.Sequential(DropPath(), nn.BatchNorm1d(3).eval(), nn.Dropout())
    torchdown.convert(module, output := io.BytesIO(), example_args=(X,), mode="eval")
    assert [each.training for each in module] == [True, False, True]
    assert_same(run(convert(output.getvalue()), [X]), leaves(copy.deepcopy(module).eval()(X)))


def test_the_mode_is_one_of_two_and_is_set_once(tmp_path):
    archive = save(nn.Sequential(nn.Dropout()), via="script")
    with pytest.raises(torchdown.CompileError, match='"eval" or "saved"'):
        convert(archive, SPECS, mode="train")
    module = torchdown.load(io.BytesIO(archive), SPECS, mode="eval")
    torchdown.save(
        torchdown.run_passes(module, "substitute-functions,inline,specialize"), tmp_path / "m.mlir"
    )
    assert op_types(convert((tmp_path / "m.mlir").read_bytes())) == ["Identity"]
    with pytest.raises(torchdown.CompileError, match="set already"):
        torchdown.load(tmp_path / "m.mlir", mode="saved")
