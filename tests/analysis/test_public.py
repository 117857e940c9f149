"""The analyses that the package exports."""

import pytest

import torchdown
from torchdown import AtenBuilder, Liveness, Scope, may_alias, may_change

PROGRAM = b"""
func.func @main(%x: tensor<2x2xf32>, %z: tensor<2x2xf32>, %c: !prim.bool, %n: !prim.int) -> tensor<2x2xf32> {
  %view = aten.t(%x) : tensor<2x2xf32>
  %new = aten.sin(%x) : tensor<2x2xf32>
  %dead = aten.cos(%new) : tensor<2x2xf32>
  %written = aten.add_.Tensor(%view, %new) : tensor<2x2xf32>
  %kept = aten.exp(%z) : tensor<2x2xf32>
  %either = prim.if(%c) ({
    %inner = aten.abs(%kept) : tensor<2x2xf32>
    %outer = aten.neg(%inner) : tensor<2x2xf32>
    prim.yield(%outer)
  }, {
    prim.yield(%z)
  }) : tensor<2x2xf32>
  %step = aten.tanh(%z) : tensor<2x2xf32>
  %sum = prim.loop(%n, %c, %either) ({
  ^bb0(%i: !prim.int, %total: tensor<2x2xf32>):
    %more = aten.add.Tensor(%total, %step) : tensor<2x2xf32>
    prim.yield(%c, %more)
  }) : tensor<2x2xf32>
  return %sum : tensor<2x2xf32>
}
"""


def read(text):
    module = torchdown.load(text)
    arguments = [x for op in module.walk() for region in op.regions for x in region.block.args]
    return module, {x.name_hint: x for x in (*arguments, *(x for op in module.walk() for x in op.results))}


def test_aliases():
    _, values = read(PROGRAM)

    def aliases(name):
        return {other for other, value in values.items() if may_alias(values[name], value)}

    assert aliases("x") == {"x", "view", "written"}
    assert aliases("new") == {"new"}
    assert aliases("z") == {"z", "either", "total", "sum"}
    assert aliases("n") == set()
    assert {name for name, value in values.items() if may_change(value)} == {"x", "view", "written"}


@pytest.mark.parametrize(
    "unknown",
    [
        '%y = prim.custom(%z) {operator = "my::op"} : !prim.tensor',
        """%items = prim.list(%z) : !prim.list<!prim.tensor>
           %same = aten.append.t(%items, %x) : !prim.list<!prim.tensor>
           %one = prim.constant 1 : !prim.int
           %y = aten.__getitem__.t(%items, %one) : !prim.tensor""",
    ],
)
def test_what_is_not_known_may_alias(unknown):
    _, values = read(
        f"func.func @main(%x: !prim.tensor, %z: !prim.tensor) {{\n{unknown}\nreturn\n}}".encode()
    )
    assert may_alias(values["x"], values["y"]) and not may_alias(values["x"], values["z"])


def test_liveness():
    module, values = read(PROGRAM)
    liveness = Liveness(module)

    def live_after(name):
        return {value.name_hint for value in liveness.live_after(values[name].owner)}

    assert {name for name, value in values.items() if not liveness.is_needed(value)} == {
        "dead",
        "written",
        "i",
    }
    assert liveness.last_use(values["new"]) is values["written"].owner
    assert liveness.last_use(values["kept"]) is values["either"].owner
    assert liveness.last_use(values["dead"]) is None
    assert live_after("new") == {"z", "c", "n", "view", "new"}
    assert live_after("inner") == {"z", "c", "n", "inner"}
    assert live_after("more") == {"c", "step", "more"}
    assert live_after("sum") == {"sum"}


def test_a_builders_values_are_taken_too():
    module, values = read(PROGRAM)
    x, view, new = (AtenBuilder().wrap(values[name]) for name in ("x", "view", "new"))
    assert may_alias(x, view) and not may_alias(x, new) and may_change(x) and not may_change(new)
    assert Liveness(module).is_needed(new) and Liveness(module).last_use(new) is values["written"].owner


def test_scopes():
    scope = Scope("Bert/Encoder[encoder]/Layer[layer.10]/Linear[dense]")
    assert (scope.path, scope.class_name) == ("encoder.layer.10.dense", "Linear")
    for wanted in ("encoder", "encoder.layer", "*.dense", "encoder.layer.*.dense", "*/Layer[*]", "Bert", "*"):
        assert scope.is_within("decoder", wanted), wanted
    for wanted in ("encoder.layer.1", "dense", "*.dens", "*/Conv[*]", "*.layer.1?", "*/Linear[d]"):
        assert not scope.is_within(wanted), wanted
    assert scope.is_within(("decoder", "encoder")) and not scope.is_within([])
    assert Scope.of(read(PROGRAM)[0]) == Scope("").path == ""
